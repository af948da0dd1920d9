// Servers at fixed paths. `stored/` has the files that format version 1 wrote for them.
import type { ServerDefinition, ConfigSource } from '../../src/mcp/config/definition.ts';
import { parseConfig } from '../../src/mcp/config/parse.ts';
import { prepareConfig } from '../../src/mcp/config/resolve.ts';
import { defineServers, SETTINGS_SOURCE } from '../../src/mcp/config/sources.ts';

export const FOLDER_A = { name: 'a', path: '/projects/a' };
export const FOLDER_B = { name: 'b', path: '/projects/b' };

const USER_SOURCE: ConfigSource = { kind: 'user', id: '/profile/mcp.json', label: 'mcp.json' };
export const WORKSPACE_SOURCE: ConfigSource = {
  kind: 'workspace',
  id: '/projects/a/.mcp.json',
  label: '.mcp.json',
  folder: FOLDER_A,
};

export function defineServer(key: string, entry: object, source = SETTINGS_SOURCE, inputs: object[] = []) {
  const text = JSON.stringify({ servers: { [key]: entry }, inputs });
  return defineServers([{ ...parseConfig(text), source, text }])[0]!;
}

export function prepareInFolder(definition: ServerDefinition, folder?: { name: string; path: string }) {
  return prepareConfig(definition, { environment: { REGION: 'eu' }, folders: folder ? [folder] : [], isTrusted: true });
}

export const ANSWERS = new Map([['token', 'made-up-token']]);

const TOKEN_INPUT = { id: 'token', type: 'promptString', description: 'Token', password: true };

export const SERVERS = {
  stdio: defineServer('mine', { command: 'python', args: ['/abs/mine.py'] }),
  npx: defineServer('notes', { command: 'npx', args: ['notes-server', '${workspaceFolder}'] }),
  http: defineServer('tracker', { url: 'https://example.com/mcp', headers: { 'X-Region': '${env:REGION}' } }),
  inputs: defineServer('keyed', { command: '/abs/keyed', env: { TOKEN: '${input:token}', HOME: null } }, USER_SOURCE, [
    TOKEN_INPUT,
  ]),
  envFile: defineServer('cloned', { command: 'node', args: ['s.js'], cwd: 'sub', envFile: '.env' }, WORKSPACE_SOURCE),
  workspaceHttp: defineServer(
    'hosted',
    { type: 'sse', url: 'https://example.com/${input:token}', oauth: { clientId: 'id' } },
    WORKSPACE_SOURCE,
    [TOKEN_INPUT],
  ),
  bundled: {
    ...defineServer('research', { command: '/abs/node', args: ['/abs/server.js'] }),
    name: 'precis',
    key: 'precis',
    source: { kind: 'bundled', id: 'bundled', label: 'precis' },
  } as ServerDefinition,
};
