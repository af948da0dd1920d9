import path from 'node:path';
import { onTestFinished } from 'vitest';
import type { ServerHost } from '../../src/mcp/host.ts';
import { ServerPool } from '../../src/mcp/pool.ts';
import type { SamplingService } from '../../src/sampling/service.ts';
import { bundleProgram } from '../support/crash.ts';
import { createTempDirectory } from './fixture.ts';

export type TestEra = 'legacy' | 'modern';

export function bundleTestProgram(program: string, directory: string): Promise<string> {
  return bundleProgram(path.join(import.meta.dirname, 'programs', `${program}.ts`), directory);
}

function throwUnexpectedCall(): never {
  throw new Error('These servers only sample.');
}

/** Real server processes, by name and era, connected to a sampler as the extension connects them. */
export function connectServers(
  sampler: SamplingService,
  program: string,
  eras: Record<string, TestEra>,
  elicit: ServerHost['elicit'] = throwUnexpectedCall,
) {
  const storageDirectory = createTempDirectory();
  const entries = Object.entries(eras).map(([name, era]) => [
    name,
    { command: process.execPath, args: [program, era, name] },
  ]);
  const pids = new Map<string, number>();
  const pool = new ServerPool({
    clientVersion: '0.0.0',
    storageDirectory,
    secrets: {
      keys: async () => [],
      get: async () => undefined,
      store: throwUnexpectedCall,
      delete: throwUnexpectedCall,
    },
    getConfigLocations: () => ({
      settings: Object.fromEntries(entries),
      userFile: path.join(storageDirectory, 'mcp.json'),
    }),
    getBundledLaunch: () => ({ command: process.execPath, args: [program], env: {} }),
    getEnvironment: () => ({ environment: process.env, folders: [], isTrusted: true }),
    log(server, line) {
      const pid = /pid (\d+)$/.exec(line)?.[1];
      if (pid) pids.set(server, Number(pid));
    },
    sample: (params, context) => sampler.createMessage(params, context),
    formatError: String,
    elicit,
    approveStart: throwUnexpectedCall,
    promptForInput: throwUnexpectedCall,
    openAuthorizationUrl: throwUnexpectedCall,
    showStartProgress: () => undefined,
  });
  onTestFinished(() => pool.dispose());
  return {
    pids,
    /** Resolves to what the server got for each request: a result or, in the legacy era, an error. */
    async sample(server: string, requests: object[], { repeat = 1, signal = new AbortController().signal } = {}) {
      const { content } = await pool.callTool({
        declareLocalData: () => [],
        server,
        tool: 'sample',
        arguments: { requests, repeat },
        signal,
      });
      return JSON.parse((content[0] as { text: string }).text);
    },
  };
}
