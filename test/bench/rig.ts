// One editor with Precis and its peer installed, and the services that both talk to.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';
import { serveMockClaude } from '../support/claude.ts';
import { createUrlSettings, type Editor, startEditor } from '../support/editor.ts';
import { writeFiles } from '../support/editor/profile.ts';
import { startWiki } from '../support/wiki.ts';
import { grantAlways } from './measure.ts';

const PEER_MANIFEST = {
  name: 'peer',
  publisher: 'precis-tests',
  version: '1.0.0',
  engines: { vscode: '^1.105.0' },
  main: 'peer.js',
  activationEvents: ['onCommand:peer.callTool', 'onCommand:peer.research'],
  contributes: {
    languageModelChatProviders: [{ vendor: 'peer', displayName: 'Peer' }],
    mcpServerDefinitionProviders: [{ id: 'peer', label: 'Peer' }],
  },
};

export const PEER_SERVER = 'precis-tests.peer/bench';

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** The milliseconds that each round took, as the server saw them. */
export async function sampleWithPrecis(editor: Editor, load: object): Promise<number[]> {
  const result = await editor.execute('precis.runTool', { server: 'bench', tool: 'sample', arguments: load });
  return JSON.parse(result.content[0].text);
}

export async function startRig() {
  const folder = await mkdtemp(path.join(tmpdir(), 'precis-bench-'));
  const peer = path.join(folder, 'peer');
  await writeFiles(peer, { 'package.json': PEER_MANIFEST });
  const entryPoints = ['peer.ts', 'server.ts'].map((name) => path.join(import.meta.dirname, name));
  await build({ entryPoints, outdir: peer, bundle: true, minify: true, platform: 'node', external: ['vscode'] });

  const listedAtFile = path.join(folder, 'listed-at');
  const serverWith = (tools: number) => ({
    command: process.execPath,
    args: [path.join(peer, 'server.js'), listedAtFile, String(tools)],
  });
  const [claude, wiki] = await Promise.all([serveMockClaude(), startWiki()]);
  const editor = await startEditor({
    extensions: [peer],
    env: { PRECIS_BENCH_KEY: claude.apiKey },
    settings: {
      ...createUrlSettings(claude, wiki),
      'precis.servers': { bench: serverWith(1), thousand: serverWith(1000), tenThousand: serverWith(10_000) },
      // The limits are still counted against, but never reached.
      'precis.sampling.dailyBudget': 100_000,
      'precis.sampling.requestsPerMinute': 1_000_000,
      'chat.disableAIFeatures': false,
      'chat.mcp.autostart': 'never',
      'chat.mcp.serverSampling': {
        'Peer: bench': { allowedOutsideChat: true, allowedDuringChat: true, allowedModels: ['peer/claude-sonnet-5-6'] },
      },
    },
  });

  await editor.enterApiKey(claude.apiKey);
  await grantAlways(editor, sampleWithPrecis(editor, {}));

  return {
    editor,
    claude,
    wiki,
    /** When a bench server was last asked for its tools, in milliseconds since the epoch. */
    listedAt: async () => Number(await readFile(listedAtFile, 'utf8').catch(() => 0)),
    async close() {
      await editor.close();
      await Promise.all([claude.close(), wiki.close(), rm(folder, { recursive: true })]);
    },
  };
}
