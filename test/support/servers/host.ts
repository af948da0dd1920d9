// The real server pool, with a scripted user where the editor would be.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type PoolHost, ServerPool } from '../../../src/mcp/pool.ts';
import type { ToolRequest } from '../../../src/mcp/toolCaller.ts';
import { declareManualCallData } from '../../../src/research/localData.ts';
import { createModernEntry } from './entries.ts';

export const NEVER_ABORTED = new AbortController().signal;

export function createSamplingResult(text: string) {
  return { role: 'assistant', model: 'mock', content: { type: 'text', text } } as const;
}

/** Plays the user's browser, and refuses to leave this machine. */
export async function followAuthorizationUrl(page: URL): Promise<boolean> {
  if (!['localhost', '127.0.0.1'].includes(page.hostname)) throw new Error(`${page.host} is not on loopback.`);
  const response = await fetch(page, { redirect: 'manual' });
  await response.text();
  const next = response.headers.get('location');
  return next ? followAuthorizationUrl(new URL(next, page)) : true;
}

export function createClient(servers: Record<string, unknown> = {}, overrides: Partial<PoolHost> = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'precis-mcp-')));
  const workspace = path.join(root, 'my project');
  mkdirSync(workspace);
  const secrets = new Map<string, string>();
  const world = {
    servers,
    environment: { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot } as Record<string, string | undefined>,
    folders: [{ name: 'my project', path: workspace }],
    isTrusted: true,
  };
  const seen = {
    log: [] as string[],
    samples: [] as any[],
    approvals: [] as any[],
    inputs: [] as string[],
    starts: [] as any[],
  };
  const host: { -readonly [Key in keyof PoolHost]: PoolHost[Key] } = {
    clientVersion: '1.0.0',
    storageDirectory: path.join(root, 'storage'),
    secrets: {
      keys: async () => [...secrets.keys()],
      get: async (key) => secrets.get(key),
      store: async (key, value) => void secrets.set(key, value),
      delete: async (key) => void secrets.delete(key),
    },
    getEnvironment: () => world,
    getConfigLocations: () => ({ settings: world.servers, userFile: path.join(root, 'mcp.json') }),
    getBundledLaunch: () => createModernEntry({ ERAS: 'both' }) as any,
    log: (_server, line) => void seen.log.push(line),
    formatError: String,
    async sample(params, origin) {
      seen.samples.push({ params, origin });
      return createSamplingResult('An answer');
    },
    elicit: async () => ({ action: 'accept', content: {} }),
    approveStart: async (_definition, shown) => seen.approvals.push(shown) > 0,
    async promptForInput(_server, { id }) {
      seen.inputs.push(id);
      return `typed-${id}`;
    },
    openAuthorizationUrl: (_server, page) => followAuthorizationUrl(page),
    showStartProgress: (server, settled, cancel) => void seen.starts.push({ server, settled, cancel }),
    ...overrides,
  };
  const pool = new ServerPool(host);
  const callTool = (server: string, tool: string, args = {}, options: Partial<ToolRequest> = {}) =>
    pool.callTool({
      server,
      tool,
      arguments: args,
      signal: NEVER_ABORTED,
      declareLocalData: declareManualCallData(server, args),
      ...options,
    });
  return {
    root,
    workspace,
    world,
    seen,
    host,
    secrets,
    pool,
    callTool,
    /** For the test servers, whose result is JSON in one text block. */
    call: async (...args: Parameters<typeof callTool>) =>
      JSON.parse(((await callTool(...args)).content[0] as any).text),
    getServerState: async (server: string): Promise<any> => (await pool.getServer(server)).state,
    stop: async (server: string) => (await pool.getServer(server)).stop(),
    /** Give this to a test server as `LAUNCHES`, and `launches` lists the id of each process. */
    launchesFile: path.join(root, 'launches'),
    launches: () =>
      readFileSync(path.join(root, 'launches'), { encoding: 'utf8', flag: 'a+' })
        .split('\n')
        .filter(Boolean)
        .map(Number),
    write(file: string, content: unknown) {
      const target = path.join(workspace, file);
      mkdirSync(path.dirname(target), { recursive: true });
      writeFileSync(
        target,
        typeof content === 'string' || content instanceof Buffer ? content : JSON.stringify(content, null, 2),
      );
    },
    async close() {
      await pool.dispose();
      await rm(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
