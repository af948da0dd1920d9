// The real researcher, store and pool, with a third-party server process as the research tool.
import { rm, writeFile } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Emitter } from '../../src/common/emitter.ts';
import { Researcher } from '../../src/research/researcher.ts';
import { RunProgress } from '../../src/research/runProgress.ts';
import { createReport, createWorkspaceReport } from '../report/samples.ts';
import { createReportServerEntry } from '../support/servers/entries.ts';
import { createClient, NEVER_ABORTED } from '../support/servers/host.ts';
import { createTestStore } from './fixture.ts';

const REQUEST = { topic: 'tides', language: 'en', depth: 'brief', source: 'wikipedia' } as const;

async function createResearcher(report, configuredTool = 'reports/research') {
  const client = createClient({ reports: createReportServerEntry(report) });
  onTestFinished(() => client.close());
  const { store, directory } = await createTestStore();
  const researcher = new Researcher({
    tools: client.pool,
    store,
    onRequestChange: new Emitter<any>().listen,
    getConfiguredTool: () => configuredTool,
  });
  const calls: any[] = [];
  const progress = new RunProgress(REQUEST, (call) => calls.push(call));
  return { store, directory, calls, progress, research: () => researcher.research(progress, NEVER_ABORTED) };
}

test('a report that names only URLs is saved whole, and the call declares no local data', async () => {
  const { sections, passages, sources } = createReport();
  const { store, calls, research } = await createResearcher(createReport());
  const { report } = await research();
  expect(await store.read(report.id)).toMatchObject({ kind: 'summary', sections, passages, sources });
  expect(calls).toMatchObject([{ folders: [], keepsPartialResults: false }]);
});

test('a tool cannot put a URL in the topic, where a follow-up would fetch it', async () => {
  const { research } = await createResearcher(createReport({ topic: 'tides https://planted.test/' }));
  expect((await research()).report.topic).toBe('tides');
});

test.each([
  ['a source file', createWorkspaceReport()],
  ['folders', createReport({ folders: ['/project'] })],
])('a report that names %s is rejected, and only the result text is saved', async (_, namingReport) => {
  const { store, progress, research } = await createResearcher(namingReport);
  const saved = await store.read((await research()).report.id);
  expect(saved).toMatchObject({ kind: 'text', sections: [{ markdown: '{"query":"tides"}' }], sources: [] });
  expect(JSON.stringify(saved)).not.toContain('/project');
  expect(progress.draft).toBeUndefined();
});

test.each([
  ['reports', 'badResearchTool'],
  ['reports/missing', 'noSuchResearchTool'],
])('the configured tool %j fails with %s, and nothing is saved', async (configuredTool, code) => {
  const { store, research } = await createResearcher(createReport(), configuredTool);
  await expect(research()).rejects.toMatchObject({ details: { code } });
  expect(await store.list()).toEqual([]);
});

test('a report that cannot be written is returned with its error, and retrySave writes it', async () => {
  const { store, directory, research } = await createResearcher(createReport());
  await writeFile(directory, 'A file at the path of the store directory');
  const { report, saveError, retrySave } = await research();
  expect(saveError).toMatchObject({ details: { code: 'reportNotSaved' } });
  await rm(directory);
  await retrySave!();
  expect(await store.read(report.id)).toEqual(report);
});
