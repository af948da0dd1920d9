import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startWiki, type TestWiki } from '../../support/wiki.ts';
import { bundleServer, createTextResult, ERAS, getPromptText, launchServer } from '../launch.ts';
import { createWorkspaceDirectory } from './workspaceFixture.ts';

let wiki: TestWiki;
const server = bundleServer({ hasParserWorker: true });
beforeAll(async () => void (wiki = await startWiki()));
afterEach(() => {
  wiki.injectError(undefined);
  wiki.requests.length = 0;
});
afterAll(async () => {
  server.remove();
  await wiki.close();
});

const NOTES = {
  'zorblax.md': '# Zorblax\n\nOur Quillon probe reaches Phobos in May, says the Zorblax plan.',
  'other/phobos-budget.md': 'The Phobos budget is 12 credits.',
};
const PAGE_URL = 'https://example.org/ferry-page';
const PAGE = {
  title: PAGE_URL,
  url: PAGE_URL,
  mimeType: 'text/html; charset=windows-1252',
  text: '<title>Island crossing</title><article><p>The café boat leaves at dawn.</p><p>Tickets cost 4 euros.</p></article>',
};

async function startSession(options = {}, files: Record<string, string> = NOTES) {
  const session = await launchServer(server.file, wiki.url, {
    args: ['--folder', createWorkspaceDirectory(files)],
    ...options,
  });
  onTestFinished(session.close);
  return session;
}
const readBlob = (name: string) => readFileSync(new URL(`../parsers/fixtures/${name}`, import.meta.url), 'base64');
const getTitles = (report) => report.sources.map(({ title }) => title);
const getPassageText = (report) => report.passages.map(({ text }) => text).join('\n');

test('supplied text and blobs are parsed, masked and cited, and unread ones are named with their cause', async () => {
  const { call } = await startSession();
  const key = `ghp_${'a1B2'.repeat(9)}`;
  const licence = { name: 'CC0', url: 'https://example.org/cc0' };
  const { report, text } = await call('find_passages', {
    query: 'What is the notice period?',
    documents: [
      { title: 'lease.pdf', blob: readBlob('lease.pdf') },
      { title: `Memo ${key}`, text: `The notice period is one month. Use ${key}.`, source: 'issues', licence },
      { title: 'Second memo', text: 'Nobody agreed on a notice period.', source: 'issues' },
      { title: 'locked.pdf', blob: readBlob('encrypted.pdf') },
      { title: 'broken.docx', blob: '%%%' },
      { title: 'huge.txt', text: 'a '.repeat(5_100_000) },
    ],
  });
  expect(report.source).toBe('documents');
  expect(getTitles(report).toSorted()).toEqual(['Memo [REDACTED]', 'Second memo', 'lease.pdf']);
  expect(report.sources.filter((source) => source.licence)).toMatchObject([{ licence, suppliedBy: 'issues' }]);
  expect(JSON.stringify(report)).not.toContain(key);
  expect(text).toContain('lease.pdf, page 1');
  expect(text).toMatch(/locked\.pdf \(encrypted.*broken\.docx \(damaged.*huge\.txt \(too large: more than 10 MB/);
  expect(wiki.requests).toEqual([]);
});

test.each([
  [{ documents: [{ title: 'a' }] }, 'either text or blob'],
  [{ documents: [{ title: 'a', text: 'b', url: 'file:///a' }] }, 'url'],
  [{ documents: [{ title: 'locked.pdf', blob: readBlob('encrypted.pdf') }] }, 'locked.pdf (encrypted'],
  [{ source: 'documents' }, 'No document was supplied'],
  [{ source: ['wikipedia', 'arxiv'] }, 'source'],
  [{ topic: PAGE_URL }, `does not fetch ${PAGE_URL}`],
  [{ topic: `Summarize ${PAGE_URL}.` }, `does not fetch ${PAGE_URL},`],
])('the arguments %# are an error that names the cause', async (args, expected) => {
  const { text, isError } = await (await startSession()).research('Phobos', args);
  expect({ isError, text }).toEqual({ isError: true, text: expect.stringContaining(expected) });
  expect(wiki.requests).toEqual([]);
});

test.each([PAGE_URL, `Summarize ${PAGE_URL}`, `When does the boat on ${PAGE_URL} leave?`])(
  'the topic “%s” reads the supplied page alone, and a follow-up keeps it',
  async (topic) => {
    const { research, call } = await startSession();
    const { report } = await research(topic, { source: 'wikipedia', documents: [PAGE] });
    expect(report).toMatchObject({ topic, sources: [{ title: 'Island crossing', url: PAGE_URL }] });
    expect(getPassageText(report)).toContain('The café boat leaves at dawn');
    for (const documents of [[PAGE], undefined]) {
      const next = await call('follow_up', { report, question: 'What do tickets cost?', documents });
      expect(next.report.sections.at(-1).markdown).toContain('4 euros');
      expect(next.report.sources).toHaveLength(1);
    }
    expect(wiki.requests).toEqual([]);
  },
);

test.each(['Phobos', 'When does the Quillon probe reach Phobos?'])(
  'three sources share the report on “%s”, each with its own licence or none',
  async (topic) => {
    const documents = [{ title: 'Launch memo', text: 'The Quillon probe to Phobos is delayed.' }];
    const { report, text } = await (
      await startSession()
    ).research(topic, { source: ['wikipedia', 'workspace'], documents });
    expect(report.source).toEqual(['wikipedia', 'workspace', 'documents']);
    expect(getTitles(report)).toEqual(
      expect.arrayContaining(['zorblax.md', 'Launch memo', expect.stringMatching(/^Phobos/)]),
    );
    for (const { url, licence } of report.sources) expect(licence !== undefined).toBe(url !== undefined);
    expect(text).toContain('Each licence applies only to the source that names it');
  },
);

test.each(['file:///project/.env', 'secrets.yaml'])(
  'the resource %s of a research source is not read',
  async (title) => {
    const documents = [
      { title, text: 'FERRY_LOGIN=swordfish', source: 'files' },
      { title: 'How to load a .env', text: 'The ferry login is loaded at the start.', source: 'files' },
    ];
    const { report } = await (await startSession()).call('find_passages', { query: 'ferry login', documents });
    expect(getTitles(report)).toEqual(['How to load a .env']);
    expect(report.notices).toMatchObject([{ code: 'filesUnread', files: [{ path: title }] }]);
  },
);

test('a failing source is a notice, unless no other has a result', async () => {
  const { research } = await startSession();
  const source = ['wikipedia', 'workspace'];
  wiki.injectError({ kind: 'forbidden' });
  const notices = [{ code: 'sourceFailed', source: 'wikipedia', detail: expect.stringContaining('403') }];
  expect((await research('Quillon', { source })).report).toMatchObject({
    notices,
    sources: { 0: { title: 'zorblax.md' } },
  });
  expect((await research('Xyzzy', { source })).errorDetails).toMatchObject({ code: 'noResults', notices });
});

test('the sections of a deep report do not retry a wiki that failed', async () => {
  const plan = JSON.stringify({ sections: ['Probe', 'Plan'].map((heading) => ({ heading })) });
  const requestCounts: number[] = [];
  const model = (request) => {
    requestCounts.push(wiki.requests.length);
    return createTextResult(request._meta?.['precis/section'] === undefined ? plan : 'It is in May [1].');
  };
  const { research } = await startSession({ model });
  wiki.injectError({ kind: 'forbidden' });
  const { report } = await research('Quillon probe', { source: ['wikipedia', 'workspace'], depth: 'deep' });
  expect(report.sections).toHaveLength(3);
  expect(wiki.requests).toHaveLength(requestCounts[0]!);
});

test('a follow-up searches a workspace that had no match for the topic', async () => {
  const { research, call } = await startSession();
  const { report } = await research('Cat', { source: ['wikipedia', 'workspace'] });
  expect(getTitles(report)).not.toContain('zorblax.md');
  const next = await call('follow_up', { report, question: 'When does the Quillon probe arrive?' });
  expect(getTitles(next.report)).toContain('zorblax.md');
});

test.each(ERAS)('the wiki gets no workspace text from a plan, a hop or a follow-up (%s)', async (era) => {
  const plan = JSON.stringify({ sections: [{ heading: 'Zorblax', search: 'Quillon probe' }] });
  const model = (request) =>
    createTextResult(request._meta?.['precis/section'] === undefined ? plan : 'It is in May [1].');
  const { research, call, sampled } = await startSession({ era, model });
  const { report } = await research('What reaches Phobos in May?', {
    source: ['workspace', 'wikipedia'],
    depth: 'deep',
  });
  expect(getPromptText(sampled[1])).toContain('Our Quillon probe');
  expect((await call('follow_up', { report, question: 'Who says so?' })).isError).toBeFalsy();
  expect(wiki.requests.length).toBeGreaterThan(0);
  expect(wiki.requests.map(({ url }) => url).join('\n')).not.toMatch(/zorblax|quillon|budget/i);
});

test('follow_up and check_citations take a report of format version 1', async () => {
  const { call } = await startSession();
  const report = JSON.parse(readFileSync(new URL('../../research/stored/version-1.json', import.meta.url), 'utf8'));
  expect((await call('check_citations', { report })).report.sources).toEqual(report.sources);
  const next = await call('follow_up', { report, question: 'How large is Phobos?' });
  expect(next.report).toMatchObject({ source: 'wikipedia', sections: { length: report.sections.length + 1 } });
});
