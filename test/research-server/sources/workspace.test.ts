import { rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseMarkdown } from '../../../src/research-server/parsers/markdown.ts';
import { parseRestructuredText } from '../../../src/research-server/parsers/restructuredText.ts';
import { WorkspaceSource } from '../../../src/research-server/sources/workspace/workspaceSource.ts';
import { bundleServer, launchServer, getPromptText, createTextResult } from '../launch.ts';
import { createWorkspaceDirectory, retrieveDocuments, listDocumentTitles } from './workspaceFixture.ts';

test('a report cites the file and line, with no wiki', async () => {
  const directory = createWorkspaceDirectory({
    'docs/deploy.md': '# Deploying\n\nWe ship weekly.\n\n## Rollback\n\nA rollback takes 12 minutes.\n',
    'notes.txt': 'Lunch is at noon.',
  });
  const server = bundleServer();
  onTestFinished(server.remove);
  const model = (request) =>
    createTextResult(`It takes 12 minutes ${/^(\[\d+\]) A rollback/m.exec(getPromptText(request))?.[1]}.`);
  const session = await launchServer(server.file, 'none', { args: ['--folder', directory], model });
  onTestFinished(session.close);
  const { report } = await session.research('How long is a rollback?', { source: 'workspace' });

  expect(report.sections[0].flags).toEqual([]);
  expect(report.sources).toMatchObject([{ title: 'docs/deploy.md', file: path.join(directory, 'docs/deploy.md') }]);
  expect(report.passages).toContainEqual(expect.objectContaining({ line: 7, section: ['Deploying', 'Rollback'] }));
  const deep = await session.research('deploy', { source: 'workspace', depth: 'deep' });
  expect(deep.report.sections.length).toBeGreaterThan(1);
  const followUp = await session.call('follow_up', { report, question: 'When is lunch?' });
  expect(followUp.report.sources.map(({ title }) => title)).toContain('notes.txt');
});

test('what git ignores, hidden files, other file types and symbolic links are not read', async () => {
  const names = `a.md b.RST c.txt sheet.xlsx .hidden.md .notes/d.md out/e.md secret.md sub/secret.md sub/f.md sub/local.md
    private.md node_modules/x/readme.md`;
  const directory = createWorkspaceDirectory({
    ...Object.fromEntries(names.split(/\s+/).map((name) => [name, 'walrus'])),
    '.gitignore': '\ufeffout/\r\nsecret.md\r\n',
    'sub/.gitignore': '!secret.md\n/local.md',
    '.git/info/exclude': 'private.md',
  });
  const outside = createWorkspaceDirectory({ 'far.md': 'walrus' });
  symlinkSync(outside, path.join(directory, 'linked'), 'junction');
  if (process.platform !== 'win32') symlinkSync(path.join(outside, 'far.md'), path.join(directory, 'far.md'));
  expect(await listDocumentTitles(new WorkspaceSource([directory]))).toEqual([
    'a.md',
    'b.RST',
    'c.txt',
    'sub/f.md',
    'sub/secret.md',
  ]);
});

test("a repository's rules apply in a subdirectory that is opened alone", async () => {
  const directory = createWorkspaceDirectory({
    '.git/HEAD': '',
    '.gitignore': 'docs/draft.md',
    'docs/draft.md': 'walrus',
    'docs/a.md': 'walrus',
  });
  expect(await listDocumentTitles(new WorkspaceSource([path.join(directory, 'docs')]))).toEqual(['a.md']);
});

test('changed, new and deleted files are detected, and the rest are not read again', async () => {
  const directory = createWorkspaceDirectory({ 'same.md': 'walrus tusks', 'changed.md': 'seal', 'gone.md': 'walrus' });
  const workspace = new WorkspaceSource([directory]);
  const [before] = (await retrieveDocuments(workspace, 'tusks')).documents;
  writeFileSync(path.join(directory, 'changed.md'), 'walrus');
  writeFileSync(path.join(directory, 'new.md'), 'walrus');
  rmSync(path.join(directory, 'gone.md'));
  expect(await listDocumentTitles(workspace)).toEqual(['changed.md', 'new.md', 'same.md']);
  expect((await retrieveDocuments(workspace, 'tusks')).documents[0].source.readAt).toBe(before.source.readAt);
});

test('a BOM and CRLF change nothing, and files that cannot be read are counted', async () => {
  const text = '# Title\n\nA walrus\nswims.\n';
  const directory = createWorkspaceDirectory({
    'a.md': text,
    'b.md': `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'image.txt': Buffer.from([0x89, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0x90]),
    'huge.txt': 'walrus '.repeat(1.5e6),
  });
  const { documents, notices } = await retrieveDocuments(new WorkspaceSource([directory]));
  const expected = { chunks: [{ text: 'A walrus\nswims.', line: 3, section: ['Title'] }] };
  expect(documents.map(({ chunks }) => ({ chunks }))).toMatchObject([expected, expected]);
  const files = [
    { path: 'huge.txt', cause: 'oversized', detail: 'more than 10 MB' },
    { path: 'image.txt', cause: 'binary' },
  ];
  expect(notices).toEqual([{ code: 'filesUnread', count: 2, files }]);
  await expect(retrieveDocuments(new WorkspaceSource([directory]), 'narwhal')).rejects.toThrow(
    /Nothing was found.*huge\.txt.*image\.txt/,
  );
});

test('Markdown and reStructuredText keep their sections, code and table headers', () => {
  const markdown =
    'Top\n===\n\n```sh\n# not a heading\n```\n## Ports\n| Name | Port |\n|---|---|\n| web | 80 |\n\n- one\n- two';
  expect(parseMarkdown(markdown, false).blocks).toMatchObject([
    { kind: 'code', text: '```sh\n# not a heading\n```', section: ['Top'], line: 4 },
    { kind: 'row', text: 'Name: web | Port: 80', section: ['Top', 'Ports'], line: 10 },
    { kind: 'item', text: '- one' },
    { kind: 'item', text: '- two' },
  ]);
  expect(parseRestructuredText('=====\nGuide\n=====\n\nIntro.\n\nSetup\n~~~~~\nRun it.').blocks).toMatchObject([
    { text: 'Intro.', section: ['Guide'] },
    { text: 'Run it.', section: ['Guide', 'Setup'], line: 9 },
  ]);
});

test('text is not lost for looking like a heading or a fence', async () => {
  const directory = createWorkspaceDirectory({
    'ruled.txt': 'Feed the walrus\n-----\nCall the vet\n-----\n',
    'long.txt': `${'Very '.repeat(50)}large walrus.\n-----\nNext note.`,
    'outline.md': '# Plans\n## Buy a walrus\n## Build a pool\nIn May.',
    'inline.md': '```walrus``` is the command.',
  });
  expect(await listDocumentTitles(new WorkspaceSource([directory]))).toEqual([
    'inline.md',
    'long.txt',
    'outline.md',
    'ruled.txt',
  ]);
});

test.each(['', '---\ntags: sea\n---\n', '--- \r\ntags: sea\r\n--- \r\n', '+++\ntags = "sea"\n+++\n'])(
  'a document is known by its title after the front matter %j',
  async (frontMatter) => {
    const { subject } = await retrieveDocuments(
      new WorkspaceSource([createWorkspaceDirectory({ 'a.md': `${frontMatter}# Walrus\n\nIt swims.` })]),
    );
    expect(subject?.chunks.at(-1)).toMatchObject({ text: 'It swims.', section: ['Walrus'] });
  },
);

const createEmptyFiles = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${index}.md`, '']));

test('more than 750 MB of text is refused', async () => {
  const files = createEmptyFiles(76);
  const directory = createWorkspaceDirectory(files);
  for (const name of Object.keys(files)) truncateSync(path.join(directory, name), 10e6);
  const errorDetails = { code: 'workspaceTooLarge', detail: 'more than 750 MB of text' };
  await expect(retrieveDocuments(new WorkspaceSource([directory]))).rejects.toMatchObject({ details: errorDetails });
});

test('more than 100,000 documents are refused', async () => {
  // One directory, opened under many names, simulates many files.
  const [directory, links] = [createWorkspaceDirectory(createEmptyFiles(500)), createWorkspaceDirectory({})];
  const roots = Array.from({ length: 201 }, (_, index) => path.join(links, String(index)));
  for (const root of roots) symlinkSync(directory, root, 'junction');
  const errorDetails = { code: 'workspaceTooLarge', detail: 'more than 100000 documents' };
  await expect(retrieveDocuments(new WorkspaceSource(roots))).rejects.toMatchObject({ details: errorDetails });
}, 60_000);

test("a worktree follows its repository's excludes", async () => {
  const directory = createWorkspaceDirectory({
    'main/.git/info/exclude': 'private.md',
    'main/.git/worktrees/tree/commondir': '../..\n',
    'tree/.git': 'gitdir: ../main/.git/worktrees/tree\n',
    'tree/private.md': 'walrus',
    'tree/a.md': 'walrus',
  });
  expect(await listDocumentTitles(new WorkspaceSource([path.join(directory, 'tree')]))).toEqual(['a.md']);
});
