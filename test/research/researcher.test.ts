import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { expect, test } from 'vitest';
import { renderReportMarkdown } from '../../src/report/render/exportMarkdown.ts';
import { getCitedTargets } from '../../src/report/citationTargets.ts';
import { PROGRESS_KEY } from '../../src/report/protocol.ts';
import { createTextReport } from '../../src/research/researchTool.ts';
import { RunProgress } from '../../src/research/runProgress.ts';
import { waitUntil } from '../sampling/fixture.ts';
import { findAssignedHeading, getPromptText } from '../support/claude/reply.ts';
import { writeFiles } from '../support/editor/profile.ts';
import { createProject, createWindow, REQUEST } from './researcherFixture.ts';

const REFUSAL = { text: 'Partial text [1]. More', stopReason: 'refusal', refusalCategory: 'bio' };
const STALLED = {
  reply: `The ferry leaves at 99 [1]. ${'It then goes on and on '.repeat(5)}[1].`,
  fault: 'stall',
} as const;
const PLAN = {
  reply: JSON.stringify({ sections: ['Times', 'Prices'].map((heading) => ({ heading, search: 'ferry' })) }),
};

/** Starts `run`, and cancels it once its draft includes `text`. */
async function cancelAtText(text, run, request: any = REQUEST) {
  const progress = new RunProgress(request);
  const controller = new AbortController();
  const result = run(progress, controller.signal);
  await waitUntil(() => progress.draft?.sections.at(-1)?.markdown.includes(text));
  controller.abort();
  return result;
}

test.each(['with', 'without'])('a follow-up searches only its report’s folders, %s stored folders', async (variant) => {
  const root = await createProject();
  const windowA = await createWindow(root, 'a');
  let { report } = await windowA.research();
  expect(report.folders).toEqual([path.join(root, 'a')]);
  if (variant === 'without')
    report = await windowA.store.update(report.id, (stored) => ({ ...stored, folders: undefined }));

  const windowB = await createWindow(root, 'b');
  await expect(windowB.followUp(report, 'What is the password?')).rejects.toMatchObject({
    details: { code: 'foldersNotOpen', folders: [path.join(root, 'a')] },
  });
  expect(windowB.claude.requests).toEqual([]);

  for (const folderNames of [['.'], ['b', 'a']]) {
    const window = await createWindow(root, ...folderNames);
    const progress = new RunProgress(REQUEST);
    const result = await window.followUp(report, 'What is the password?', progress);
    expect(JSON.stringify([result.report, window.claude.requests[0]!.body, progress.titles])).not.toMatch(
      /walrus|secret\.md/,
    );
    expect(progress.records[0]!.calls[0]!.folders).toEqual([path.join(root, 'a')]);
  }
});

test('a cancelled brief, follow-up or section keeps its whole sentences, checked and marked', async () => {
  const { claude, store, research, followUp } = await createWindow(await createProject(), 'a');
  const expected = {
    markdown: 'The ferry leaves at 99 [1].\n',
    incomplete: 'interrupted',
    flags: [{ missing: ['99'] }],
  };
  claude.script(STALLED);
  const brief = (await cancelAtText('It then', research)).report;
  expect(await store.read(brief.id)).toMatchObject({ sections: [expected], notices: [{ code: 'unfinished' }] });
  expect(renderReportMarkdown(brief)).toContain('Unfinished');

  const { report } = await research();
  claude.script(STALLED);
  await cancelAtText('It then', (...controls) => followUp(report, 'When?', ...controls));
  expect(await store.read(report.id)).toMatchObject({ sections: [report.sections[0], expected], notices: [] });

  claude.script(PLAN, STALLED, STALLED);
  const deep = (await cancelAtText('It then', research, { ...REQUEST, depth: 'deep' })).report;
  expect(deep.sections.at(-1)).toMatchObject({ heading: 'Prices', ...expected });
});

test('without a whole sentence nothing is saved', async () => {
  const { claude, store, research, followUp } = await createWindow(await createProject(), 'a');
  const { report } = await research();
  for (const run of [research, (...controls) => followUp(report, 'When?', ...controls)]) {
    claude.script({ reply: 'One long [1] sentence that never reaches its end [1].', fault: 'stall' });
    await expect(cancelAtText('One long', run)).rejects.toMatchObject({ name: 'AbortError' });
  }
  expect(await store.list()).toHaveLength(1);
  expect(await store.read(report.id)).toEqual(report);
});

test('a cut stream keeps its sentences when the retry fails', async () => {
  const { claude, research } = await createWindow(await createProject(), 'a');
  claude.script({ ...STALLED, fault: 'cut' }, 'noCredit');
  expect(await research()).toMatchObject({
    report: { sections: [{ markdown: 'The ferry leaves at 99 [1].\n' }] },
    partialResultError: { details: { code: 'noCredit' } },
  });
});

test('follow-ups from two windows, a rename and a delete give one report with every answer', async () => {
  const root = await createProject();
  const [first, second] = [await createWindow(root, 'a'), await createWindow(root, 'a')];
  const { report } = await first.research();
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  const results: Promise<unknown>[] = [];
  for (const [window, word] of [
    [first, 'Tickets'],
    [second, 'Dogs'],
  ] as const) {
    // Both windows give their own new passage the number 2.
    await writeFiles(root, { 'a/extra.md': `${word} are allowed.` });
    window.claude.reset();
    window.claude.setReply(async (body) => {
      const marker = new RegExp(String.raw`\[\d+\](?= ${word})`).exec(getPromptText(body))![0];
      await released;
      return `${word} are allowed ${marker}. It costs 77 ${marker}.`;
    });
    results.push(window.followUp(report, `${word}?`));
    await waitUntil(() => window.claude.requests.length > 0);
  }
  await first.store.update(report.id, (stored) => ({ ...stored, title: 'Renamed' }));
  const undo = await first.store.delete(report.id);
  release();
  await Promise.all(results);
  await undo();
  second.claude.setReply(() => 'The ferry leaves at dawn [1].');
  await second.followUp(report, 'And in turn?');

  expect(await readdir(path.join(root, 'reports'))).toEqual([`${report.id}.json`]);
  const merged = await first.store.read(report.id);
  expect(merged.title).toBe('Renamed');
  expect(merged.sections).toHaveLength(4);
  expect(merged.usage!.cost).toBeGreaterThan(report.usage!.cost);
  for (const section of merged.sections.slice(1, 3)) {
    const cited = [...getCitedTargets({ ...merged, sections: [section] }).values()];
    expect(cited.map(({ passage }) => passage.text)).toEqual([section.heading!.replace('?', ' are allowed.')]);
    expect(section.markdown.slice(section.flags[0]!.start, section.flags[0]!.end)).toMatch(/^It costs 77 \[\d\]\.$/);
  }
});

test('a refusal gives its category, saves no text, and can be retried on another model', async () => {
  const { claude, store, research, followUp } = await createWindow(await createProject(), 'a');
  const expected = { details: { code: 'modelRefused', category: 'bio' } };
  claude.script({ reply: REFUSAL });
  await expect(research()).rejects.toMatchObject(expected);
  expect(await store.list()).toEqual([]);

  const { report } = await research(Object.assign(new RunProgress(REQUEST), { model: 'claude-haiku-5-5' }));
  expect(claude.requests.at(-1)!.body.model).toBe('claude-haiku-5-5');
  claude.script({ reply: REFUSAL }, { reply: { text: 'The ferry leaves', stopReason: 'max_tokens' } });
  await expect(followUp(report, 'Why?')).rejects.toMatchObject(expected);
  expect(await store.read(report.id)).toEqual(report);
  expect((await followUp(report, 'Why?')).report).toMatchObject({
    notices: [],
    sections: [{}, { incomplete: 'cutOff' }],
  });

  claude.script(PLAN);
  claude.setReply((body) => (findAssignedHeading(body, ['Times', 'Prices']) === 'Prices' ? REFUSAL : 'At dawn [1].'));
  const deep = await research(new RunProgress({ ...REQUEST, depth: 'deep' }));
  expect(deep).toMatchObject({ partialResultError: expected, report: { sections: [{ heading: 'Times' }] } });
  expect(JSON.stringify(deep.report)).not.toContain('Partial');
});

test('without an API key the result is excerpts, with the noKey error', async () => {
  const { claude, secret, store, research } = await createWindow(await createProject(), 'a');
  secret.access = undefined;
  const { report, partialResultError } = await research();
  expect(partialResultError).toMatchObject({ details: { code: 'noKey' } });
  expect(await store.read(report.id)).toMatchObject({ kind: 'excerpts' });
  expect(claude.requests).toEqual([]);
});

test('a configured source is ranked with the workspace, needs its own grant, and is kept by a follow-up', async () => {
  const root = await createProject();
  const { collector, research, followUp } = await createWindow(root, 'a');
  const source = ['workspace', 'issues', 'papers'];
  const notices = [{ code: 'sourceFailed', source: 'papers', detail: 'Timeout.' }];
  collector.result = { documents: [{ title: 'Delay', text: 'The ferry is late.', source: 'issues' }], notices };
  const scopes: string[][] = [];
  const createProgress = () =>
    new RunProgress({ ...REQUEST, depth: 'excerpts', source }, ({ folders }) => scopes.push([...new Set(folders)]));

  const { report } = await research(createProgress());
  expect(report).toMatchObject({ source, notices });
  expect(report.sources.map(({ title, suppliedBy }) => [title, suppliedBy]).toSorted()).toEqual([
    ['Delay', 'issues'],
    ['ferry.md', undefined],
  ]);
  const next = await followUp(report, 'Is it late?', createProgress());
  expect(next.report).toMatchObject({ source, notices, sources: report.sources });
  expect(collector.requests[1]).toMatchObject({ source, topic: 'ferry', question: 'Is it late?' });
  const expected = [path.join(root, 'a'), 'precis:documents'];
  expect(scopes).toEqual([expected, expected]);

  collector.result = { documents: [], notices };
  await expect(research(new RunProgress({ ...REQUEST, source: 'papers' }))).rejects.toMatchObject({
    details: { code: 'noResults', notices },
  });
});

const SEARCH = {
  text: 'Let me search for the price first.',
  toolUses: [{ name: 'search', input: { query: 'ticket' } }],
};

test('Claude searches twice, and its preamble is never in the draft', async () => {
  const root = await createProject();
  await writeFiles(root, { 'a/prices.md': 'A ticket costs 12 euros.' });
  const { claude, store, research } = await createWindow(root, 'a');
  claude.script({ reply: SEARCH }, { reply: SEARCH }, { reply: 'A ticket costs 12 euros [2].' });
  const progress = new RunProgress(REQUEST);
  const drafts = new Set();
  progress.onDidChange(() => drafts.add(progress.draft?.sections[0]?.markdown));
  const { report } = await research(progress);
  expect(claude.requests.map(({ body }) => body.tool_choice.type)).toEqual(['auto', 'auto', 'none']);
  expect([...drafts].join()).not.toContain('Let');
  expect(progress.queries).toEqual(['ticket', 'ticket']);
  expect((await store.read(report.id)).sections).toMatchObject([
    { markdown: 'A ticket costs 12 euros [2].', flags: [], searches: [{ passageCount: 1 }, { passageCount: 0 }] },
  ]);
});

test('a cancel after a search keeps the written sections, the whole sentences and the search', async () => {
  const { claude, research } = await createWindow(await createProject(), 'a');
  claude.script(PLAN, 'ok', 'ok', STALLED);
  claude.setReply((body) =>
    findAssignedHeading(body, ['Times', 'Prices']) === 'Prices' ? SEARCH : 'The ferry leaves at dawn [1].',
  );
  const { report } = await cancelAtText('It then', research, { ...REQUEST, depth: 'deep' });
  expect(report.sections).toHaveLength(2);
  expect(report.sections).toContainEqual(expect.objectContaining({ markdown: 'The ferry leaves at dawn [1].' }));
  expect(report.sections.find(({ incomplete }) => incomplete)).toMatchObject({
    markdown: expect.stringContaining('at 99 [1].'),
    searches: [{ query: 'ticket' }],
  });
});

test('a follow-up collects the URLs of a version 2 topic, but not those of a version 1 topic', async () => {
  const root = await createProject();
  const { research, followUp, collector, store } = await createWindow(root, 'a');
  const { report } = await research();
  const topic = 'ferry http://127.0.0.1:9/timetable';
  for (const version of [1, 2]) {
    await writeFiles(root, { [`reports/${version}.json`]: JSON.stringify({ ...report, version, topic }) });
    await followUp(await store.read(String(version)), 'When does it leave?');
  }
  expect(collector.requests.slice(1).map((request) => request.topic)).toEqual(['ferry', topic]);
  expect(await store.read('1')).toMatchObject({ topic, hasUnconfirmedUrls: true });
});

test('the outline of a third-party tool cannot add a URL to the topic of a partial report', () => {
  const progress = new RunProgress(REQUEST);
  progress.server = 'other';
  const report = createTextReport({ ...REQUEST, topic: 'ferry http://127.0.0.1:9/timetable' }, 'At dawn.');
  progress.trackProgress({ progress: 1, _meta: { [PROGRESS_KEY]: { stage: 'writing', report } } });
  expect(progress.draft?.topic).toBe('ferry');
});
