// The real researcher, store, pool, bundled server and sampler, with a mock Claude.
import path from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { ReportStore } from '../../src/research/reportStore.ts';
import { Researcher } from '../../src/research/researcher.ts';
import { RunProgress } from '../../src/research/runProgress.ts';
import { createTestSampler, createTempDirectory } from '../sampling/fixture.ts';
import { bundleServer } from '../research-server/launch.ts';
import { writeFiles } from '../support/editor/profile.ts';
import { createClient, NEVER_ABORTED } from '../support/servers/host.ts';

const server = bundleServer();
afterAll(server.remove);

export const REQUEST = { topic: 'ferry', language: 'en', depth: 'brief', source: 'workspace' } as const;

export async function createProject() {
  const root = createTempDirectory();
  await writeFiles(root, { 'a/ferry.md': 'The ferry leaves at dawn.', 'b/secret.md': 'The ferry password is walrus.' });
  return root;
}

export async function createWindow(root, ...folderNames) {
  const { sampler, claude, secret } = await createTestSampler({ granted: true });
  const client = createClient(
    {},
    {
      getBundledLaunch: () => ({
        command: process.execPath,
        args: [server.file],
        env: { PRECIS_WIKI_URL: 'http://127.0.0.1:9' },
      }),
      sample: (params, origin) => sampler.createMessage(params, origin),
    },
  );
  onTestFinished(() => client.close());
  client.world.folders = folderNames.map((name) => ({ name, path: path.join(root, name) }));
  const store = new ReportStore(path.join(root, 'reports'));
  const collector = { requests: [] as any[], result: { documents: [], notices: [] } as any };
  const researcher = new Researcher({
    tools: client.pool,
    store,
    onRequestChange: sampler.log.onDidChange,
    getConfiguredTool: () => '',
    collectDocuments: async (request) => {
      collector.requests.push(request);
      return collector.result;
    },
  });
  claude.setReply(() => 'The ferry leaves at dawn [1].');
  return {
    claude,
    collector,
    secret,
    store,
    research: (progress = new RunProgress(REQUEST), signal = NEVER_ABORTED) => researcher.research(progress, signal),
    followUp: (report, question, progress = new RunProgress(REQUEST), signal = NEVER_ABORTED) =>
      researcher.followUp(report, question, progress, signal),
  };
}
