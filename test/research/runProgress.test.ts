import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PROGRESS_KEY, SECTION_KEY } from '../../src/report/protocol.ts';
import { RunProgress } from '../../src/research/runProgress.ts';
import { createReport, createSection, createWorkspaceReport } from '../report/samples.ts';

const CALL = { tool: 'research', folders: [] };

function startRun(outline?, server = 'precis') {
  const progress = new RunProgress({ topic: 'tides', language: 'en', depth: 'deep', source: 'wikipedia' });
  progress.server = server;
  progress.trackCall(CALL);
  if (outline) sendProgress(progress, { stage: 'writing', report: outline });
  return progress;
}

function sendProgress(progress, details) {
  progress.trackProgress({ progress: 1, _meta: { [PROGRESS_KEY]: details } });
}

function createOutline(...headings: string[]) {
  return createReport({ sections: headings.map((heading) => createSection('', {}, { role: 'body', heading })) });
}

function addRequest(progress, sectionIndex: number | undefined, draft: string, changes = {}) {
  const record = {
    calls: [CALL],
    meta: { [SECTION_KEY]: sectionIndex },
    status: 'answered',
    content: { draft },
    times: { ended: 1 },
    plan: { model: { id: 'model' } },
    usage: { inputTokens: 10, outputTokens: 2, cost: 0.25, isEstimate: false },
    ...changes,
  };
  progress.trackRequest(record);
  return record;
}

const getDraftTexts = (progress) => progress.draft.sections.map(({ markdown }) => markdown);

test('titles accumulate without duplicates, and a notification without a stage sets the message', () => {
  const progress = startRun();
  sendProgress(progress, { stage: 'reading', titles: ['A', 'B'] });
  sendProgress(progress, { stage: 'reading', titles: ['B', 'C'] });
  progress.trackProgress({ progress: 2, message: 'Working' });
  expect(progress).toMatchObject({ stage: 'reading', titles: ['A', 'B', 'C'], message: 'Working' });
});

test('requests fill sections by index, and requests of other calls count for neither text nor usage', () => {
  const progress = startRun(createOutline('A', 'B'));
  addRequest(progress, 1, 'Second.');
  addRequest(progress, 0, 'First.');
  addRequest(progress, 0, 'Foreign.', { calls: [{ ...CALL }] });
  expect(getDraftTexts(progress)).toEqual(['First.', 'Second.']);
  expect(progress.usage).toMatchObject({ models: ['model'], inputTokens: 20, cost: 0.5 });
  expect(progress.partialReport!.notices).toEqual([{ code: 'unchecked' }]);
});

test('the partial report marks truncated and interrupted sections, and lists the unwritten ones', () => {
  const progress = startRun({ ...createOutline('A', 'B', 'C'), notices: [{ code: 'unfinished', headings: ['Z'] }] });
  addRequest(progress, 0, 'First', { stopReason: 'maxTokens' });
  addRequest(progress, 1, 'Second', { status: 'cancelled' });
  expect(progress.partialReport).toMatchObject({
    sections: [{ heading: 'A' }, { heading: 'B', incomplete: 'interrupted' }],
    notices: [{ code: 'unchecked' }, { code: 'cutOff' }, { code: 'unfinished', headings: ['Z', 'C'] }],
  });
  expect(progress.draft!.sections[1]).not.toHaveProperty('incomplete');
});

test('a plan is not report text, and its refusal is not the run’s refusal', () => {
  const progress = startRun(createOutline('A'));
  addRequest(progress, undefined, '{"sections":[]}');
  addRequest(progress, undefined, '', { stopReason: 'refusal' });
  expect(progress).toMatchObject({ partialReport: undefined, refusal: undefined });
});

test.each([
  ['is kept during a retry', { status: 'retrying', content: { draft: '' } }, 'Text.'],
  ['is kept after the log evicts the content', { status: 'answered', content: undefined }, 'Text.'],
  ['is discarded after a refusal', { status: 'answered', stopReason: 'refusal' }, ''],
  ['is discarded if the user withholds it', { status: 'denied', error: { code: 'answerWithheld' } }, ''],
])('streamed text %s', (_, update, expected) => {
  const progress = startRun(createOutline('A'));
  const record: any = addRequest(progress, 0, 'Text.', { status: 'writing' });
  progress.trackRequest(Object.assign(record, update));
  expect(getDraftTexts(progress)).toEqual([expected]);
});

test('an outline that names local files is accepted from the bundled server only', () => {
  expect(startRun(createWorkspaceReport()).draft!.sources).toHaveLength(1);
  const progress = startRun(createWorkspaceReport(), 'third-party');
  addRequest(progress, undefined, 'An answer.');
  expect(progress.draft).toMatchObject({ kind: 'text', sections: [{ markdown: 'An answer.' }], sources: [] });
});

test('waitUntilSettled waits for the run’s own requests, not for one shared with another call', async () => {
  const progress = startRun();
  const own = addRequest(progress, 0, '', { times: {} });
  addRequest(progress, 1, '', { times: {}, calls: [CALL, { ...CALL }] });
  const settled = progress.waitUntilSettled().then(() => 'settled');
  expect(await Promise.race([settled, setImmediate('pending')])).toBe('pending');
  own.times.ended = 1;
  expect(await settled).toBe('settled');
});
