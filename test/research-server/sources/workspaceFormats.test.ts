import { afterAll, expect, onTestFinished, test } from 'vitest';
import { selectEvidence } from '../../../src/research-server/retrieval/evidence.ts';
import { WorkspaceSource } from '../../../src/research-server/sources/workspace/workspaceSource.ts';
import { bundleServer, createTextResult, getPromptText, launchServer } from '../launch.ts';
import { createPdf, drawLines, readFixture, signal } from '../parsers/helpers.ts';
import { createWorkspaceDirectory } from './workspaceFixture.ts';

const server = bundleServer({ hasParserWorker: true });
afterAll(server.remove);

async function selectChunks(files, query: string, request = {}) {
  const workspace = new WorkspaceSource([createWorkspaceDirectory(files)]);
  const result = await workspace.retrieve({ query, language: 'en', signal, ...request });
  return (await selectEvidence(result, { query, language: 'en', budget: { question: 3800, survey: 3000 } })).chunks;
}
const selectTitles = async (files, query: string, request = {}) =>
  [...new Set((await selectChunks(files, query, request)).map(({ source }) => source.title))].toSorted();

test('Word, PDF, notebooks and Markdown are cited together, and unread files are named or counted', async () => {
  const cells = ['# Costs', 'The notice period costs 900 euros.'].map((source) => ({ cell_type: 'markdown', source }));
  const directory = createWorkspaceDirectory({
    'lease.docx': readFixture('lease.docx'),
    'notes.md': 'The notice period is one month.',
    'law.pdf': createPdf(drawLines(50, 700, 'Contents.'), drawLines(50, 700, 'The legal notice period is six weeks.')),
    'costs.ipynb': JSON.stringify({ cells }),
    'locked.pdf': readFixture('encrypted.pdf'),
    'a.xlsx': '',
    'b.XLSX': '',
    'logo.png': '',
  });
  const model = () => createTextResult('Done.');
  const session = await launchServer(server.file, 'none', { args: ['--folder', directory], model });
  onTestFinished(session.close);
  const { report } = await session.research('How long is the notice period?', { source: 'workspace' });
  expect(getPromptText(session.sampled[0])).toMatch(/three months/);
  expect(report.passages).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ line: 1, text: 'The notice period is one month.' }),
      expect.objectContaining({ page: 2, text: 'The legal notice period is six weeks.' }),
      expect.objectContaining({ cell: 2, text: 'The notice period costs 900 euros.' }),
    ]),
  );
  expect(report.notices).toMatchObject([
    { code: 'filesUnread', count: 1, files: [{ path: 'locked.pdf', cause: 'encrypted' }] },
    { code: 'filesUnsupported', kinds: [{ kind: '.xlsx', count: 2 }] },
  ]);
}, 60_000);

test('a definition comes whole, at its line, before its callers', async () => {
  const body = Array.from({ length: 40 }, (_, index) => `    total += read_part(${index})`).join('\n');
  const definition = `def _get_chunk(total):\n${body}\n    return total`;
  const callers = Array.from({ length: 30 }, (_, index) => [
    `use${index}.py`,
    `def run():\n    _get_chunk(_get_chunk(1))`,
  ]);
  const files = { ...Object.fromEntries(callers), 'reader.py': `import os\n\n\n${definition}\n` };
  const [first] = await selectChunks(files, 'Where is _get_chunk defined?');
  expect({ ...first }).toMatchObject({ text: definition, line: 4, source: { title: 'reader.py' } });
});

test.each(['xml url', 'parseXMLUrl'])('code is found by "%s"', async (query) => {
  expect(await selectTitles({ 'a.ts': 'function parseXMLUrl() {}', 'b.ts': 'let b;' }, query)).toEqual(['a.ts']);
});

test.each([
  [
    'UTF-16',
    Buffer.from('\ufeffLe loyer du café coûte très cher cet été.', 'utf16le'),
    'Le loyer du café coûte très cher cet été.',
  ],
  [
    'Windows-1252',
    Buffer.from('Le loyer du caf\xe9 co\xfbte 900 \x80 cet \xe9t\xe9.', 'latin1'),
    'Le loyer du café coûte 900 € cet été.',
  ],
  [
    'GB2312',
    Buffer.from(`6c6f79657220${'ced2c3c7b5c4b7bfd7e2cac7c3bfb8f6d4c2d2bbc7a7d4aaa1a3'.repeat(3)}`, 'hex'),
    `loyer ${'我们的房租是每个月一千元。'.repeat(3)}`,
  ],
])('%s is read as UTF-8 is', async (_name, bytes, text) => {
  expect((await selectChunks({ 'a.txt': bytes }, 'loyer'))[0].text).toBe(text);
});

test.each([
  [
    'a.md',
    'Set the walrus so:\n\n```json\n{\n\n"port": 1\n}\n```',
    'Set the walrus so:\n```json\n{\n\n"port": 1\n}\n```',
  ],
  ['a.mdx', '<Note>A **bold** walrus.</Note> ![](data:image/png;base64,AAAA)', 'A bold walrus.'],
  ['a.rst', '.. note::\n\n   A **bold** walrus.', 'A bold walrus.'],
  ['a.md', '- ```sh\n  ls\n  ```\n\n# Next\nA *walrus*.', 'A walrus.'],
  ['a.md', '| walrus | seal |\n|---|---|', 'walrus | seal'],
])('%s with %j gives text', async (name, content, text) => {
  expect((await selectChunks({ [name]: content }, 'walrus'))[0].text).toContain(text);
});

const createVersions = (...directories: string[]) =>
  Object.fromEntries(directories.map((name, index) => [`${name}/setup.md`, `The default timeout is ${index} s.`]));

test.each([
  [['docs/v1.9', 'docs/v1.10', 'docs/v1.2'], '', ['docs/v1.10']],
  [['docs/v1.9', 'docs/v1.10', 'docs/v2'], ' in 1.9', ['docs/v1.9']],
  [['docs/v1', 'docs/v2', 'docs/v3'], ' in v1 and v3', ['docs/v1', 'docs/v3']],
  [['spec/2025-03-26', 'spec/2025-06-18', 'spec/draft'], '', ['spec/2025-06-18']],
  [['docs/2.0', 'docs/latest'], '', ['docs/latest']],
  [['meetings/2025-03-26', 'meetings/2025-06-18'], '', ['meetings/2025-03-26', 'meetings/2025-06-18']],
])('of %j, a question%s reads %j', async (directories, suffix, expected) => {
  const titles = await selectTitles(createVersions(...directories), `What is the default timeout${suffix}?`);
  expect(titles).toEqual(expected.map((name) => `${name}/setup.md`));
});

test('changelogs and name lists give three passages, unless the question is about them', async () => {
  const entries = Array.from({ length: 40 }, (_, index) => `## 1.${index}\n\nFix the default timeout, case ${index}.`);
  const files = { ...createVersions('docs'), 'CHANGELOG.md': entries.join('\n\n'), 'AUTHORS.md': entries.join('\n\n') };
  const chunks = await selectChunks(files, 'What is the default timeout?');
  expect(chunks.filter(({ source }) => source.title !== 'docs/setup.md').length).toBeLessThanOrEqual(3);
  expect(chunks.map(({ source }) => source.title)).toContain('docs/setup.md');
  expect((await selectChunks(files, 'Which release changed the timeout?')).length).toBeGreaterThan(20);
});

test.each([
  [['docs/**'], ['docs/a.md', 'docs/deep/b.txt']],
  [
    ['docs/deep', 'top.md'],
    ['docs/deep/b.txt', 'top.md'],
  ],
  [['*.{txt,ts}'], ['app/[id].ts', 'docs/deep/b.txt']],
  [['app/[[]id].ts'], ['app/[id].ts']],
])('include %j reads %j', async (include, expected) => {
  const names = ['top.md', 'docs/a.md', 'docs/deep/b.txt', 'docs-old/c.md', 'app/[id].ts'];
  const files = Object.fromEntries(names.map((name) => [name, `walrus ${name}`]));
  expect(await selectTitles(files, 'walrus', { include })).toEqual(expected);
});
