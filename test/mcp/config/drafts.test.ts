import path from 'node:path';
import { describe, expect } from 'vitest';
import { extractSecrets, parseDrafts } from '../../../src/mcp/config/drafts.ts';
import { listClientConfigFiles, importClientConfig } from '../../../src/mcp/config/import.ts';
import { test } from '../fixtures.ts';

describe('what the user types or pastes', () => {
  const entry = { command: 'uvx', args: ['mcp-server-git'] };
  const json = JSON.stringify(entry);

  test.for<[string, string, object]>([
    ['localhost:3000/mcp', 'localhost', { url: 'http://localhost:3000/mcp' }],
    ['node /a/server-notes/dist/index.js', 'notes', { command: 'node', args: ['/a/server-notes/dist/index.js'] }],
    [
      'npx -y @modelcontextprotocol/server-everything@latest',
      'everything',
      { command: 'npx', args: ['-y', '@modelcontextprotocol/server-everything@latest'] },
    ],
    [
      String.raw`A=1 B="x y" python3 'my files/notes.py' a\ b ""`,
      'notes',
      { command: 'python3', args: ['my files/notes.py', 'a b', ''], env: { A: '1', B: 'x y' } },
    ],
    [
      String.raw`"C:\Program Files\nodejs\node.exe" C:\tools\wiki.js`,
      'wiki',
      { command: String.raw`C:\Program Files\nodejs\node.exe`, args: [String.raw`C:\tools\wiki.js`] },
    ],
    ['uvx \\ mcp-server-git', 'git', entry],
    [' https://mcp.example.test/mcp?a=1 ', 'example.test', { url: 'https://mcp.example.test/mcp?a=1' }],
    [json, 'git', entry],
    ['```sh $ uvx mcp-server-git ```', 'git', entry],
    [`\`\`\`json ${json} \`\`\``, 'git', entry],
    [`{"mcpServers": {"mine": ${json},}}`, 'mine', entry],
    [`{"mcp": {"servers": {"mine": ${json}}}}`, 'mine', entry],
    [`"mine": ${json},`, 'mine', entry],
  ])('%s', ([typed, name, expected]) => {
    expect(parseDrafts(typed).map((addition) => [addition.name, addition.entry])).toEqual([[name, expected]]);
  });

  test.for([
    ['{"mcpServers": {', 'notJson'],
    ['// In mcp.json { "command": "x" }', 'needsCommandOrUrl'],
    ['{}', 'needsCommandOrUrl'],
    ['{"a": {"command": "x", "args": "y"}}', 'wrongType'],
    ['ws://127.0.0.1:9', 'badUrl'],
  ])('%s is refused as %s', ([typed, code]) => {
    expect(() => parseDrafts(typed!)).toThrow(code);
  });
});

test('secrets are extracted from an entry, and nothing else changes', () => {
  const { entry, answers } = extractSecrets({
    command: 'x',
    args: ['--api-key', 'one', '--token=two', '--no-auth', 'file', '--key-file', 'k.pem'],
    env: { GITHUB_TOKEN: 'three', AUTH_MODE: 'fast', OTHER_KEY: '${env:K}', DB: 'pg://me:pw@db' },
    headers: { Authorization: 'Bearer four' },
  });
  expect(entry).toEqual({
    command: 'x',
    args: ['--api-key', '${input:api-key}', '--token=${input:token}', '--no-auth', 'file', '--key-file', 'k.pem'],
    env: {
      GITHUB_TOKEN: '${input:GITHUB_TOKEN}',
      AUTH_MODE: 'fast',
      OTHER_KEY: '${env:K}',
      DB: 'pg://me:${input:password}@db',
    },
    headers: { Authorization: '${input:Authorization}' },
  });
  expect([...answers.values()]).toEqual(['one', 'two', 'three', 'pw', 'Bearer four']);
});

test.for<[object, object, string[]]>([
  [
    { url: 'https://example.test/s/bWFkZS11cC1rZXktMDEyMzQ1Njc4OQ==/mcp?a=1' },
    { url: 'https://example.test/s/${input:key}/mcp?a=1' },
    ['bWFkZS11cC1rZXktMDEyMzQ1Njc4OQ=='],
  ],
  [
    { args: ['mcp-remote@latest', 'https://example.test/0b9c1f1e-7a55-4c1d-9d52-3f6a8e2b7c40/sse'] },
    { args: ['mcp-remote@latest', 'https://example.test/${input:key}/sse'] },
    ['0b9c1f1e-7a55-4c1d-9d52-3f6a8e2b7c40'],
  ],
  [
    { args: ['--sse', 'https://example.test/fc-0b9c1f1e-7a55-4c1d-9d52-3f6a8e2b7c40'], env: { A: '${input:key}' } },
    { args: ['--sse', 'https://example.test/${input:key_}'], env: { A: '${input:key}' } },
    ['fc-0b9c1f1e-7a55-4c1d-9d52-3f6a8e2b7c40'],
  ],
  [
    { args: ['run', 'https://example.test/raw/0b9c1f1e7a554c1d9d523f6a8e2b7c40/server.ts'] },
    { args: ['run', 'https://example.test/raw/0b9c1f1e7a554c1d9d523f6a8e2b7c40/server.ts'] },
    [],
  ],
  [
    { url: 'https://example.test/sk-Ab3dE6gH9jK2_mN5pQ8sT1-vW4/NjQ2YmQ5ZTctMzAxZi00YjE0Og%3D%3D' },
    { url: 'https://example.test/${input:key}/${input:key_}' },
    ['sk-Ab3dE6gH9jK2_mN5pQ8sT1-vW4', 'NjQ2YmQ5ZTctMzAxZi00YjE0Og%3D%3D'],
  ],
  [
    { url: 'https://example.test/v2/our-long-named-server-2-production/CustomerSupportAgentV2' },
    { url: 'https://example.test/v2/our-long-named-server-2-production/CustomerSupportAgentV2' },
    [],
  ],
  [
    { url: 'https://example.test/mcp?a=1&api_key=x%2By&code=z#top' },
    { url: 'https://example.test/mcp?a=1&api_key=${input:api_key}&code=${input:code}#top' },
    ['x%2By', 'z'],
  ],
  [
    { args: ['https://example.test/?token=one', '--header', 'X-Api-Key: two', 'auth-server:latest'] },
    {
      args: [
        'https://example.test/?token=${input:token}',
        '--header',
        'X-Api-Key: ${input:X-Api-Key}',
        'auth-server:latest',
      ],
    },
    ['one', 'two'],
  ],
  [
    { command: 'npx notes --api-key one' },
    { command: 'npx', args: ['notes', '--api-key', '${input:api-key}'] },
    ['one'],
  ],
  [
    { env: { USE_AUTH: 'true', DB: 'pg://${env:USER}@db' } },
    { env: { USE_AUTH: 'true', DB: 'pg://${env:USER}@db' } },
    [],
  ],
])('the secrets of %j are extracted', ([given, expected, secrets]) => {
  const { entry, answers } = extractSecrets({ ...given });
  expect([entry, [...answers.values()]]).toEqual([expected, secrets]);
});

test('two secrets under one name stay apart', () => {
  const { entry, answers } = extractSecrets({ args: ['--key', 'one', '--key', 'two'] });
  expect((entry.args as string[]).map((word) => answers.get(word.slice('${input:'.length, -1)) ?? word)).toEqual([
    '--key',
    'one',
    '--key',
    'two',
  ]);
});

test('other tools’ servers are found, with Claude Code’s for the open folders only', async ({ client }) => {
  const servers = (name: string) => ({ mcpServers: { [name]: { command: name } } });
  client.write('.claude.json', {
    ...servers('everywhere'),
    projects: { [client.workspace]: servers('here'), '/other': servers('there') },
  });
  client.write('.cursor/mcp.json', '{"mcpServers": {');
  client.write('.config/Claude/claude_desktop_config.json', `\uFEFF// Note\r\n${JSON.stringify(servers('desktop'))}`);
  const found = await Promise.all(
    listClientConfigFiles({}, client.workspace, 'linux').map((place) =>
      importClientConfig(place, client.world.folders),
    ),
  );
  expect(
    found.map(({ tool, drafts, configError }) => [tool, configError?.code ?? drafts.map(({ name }) => name)]),
  ).toEqual([
    ['Claude Code', ['everywhere', 'here']],
    ['Cursor', 'notJson'],
    ['Claude Desktop', ['desktop']],
  ]);
});

test('Claude Desktop’s file is looked for where each system keeps it', () => {
  const folders = (platform: NodeJS.Platform) =>
    listClientConfigFiles({ APPDATA: 'roaming', LOCALAPPDATA: 'local' }, 'home', platform)
      .slice(2)
      .map(({ file }) => path.dirname(file).replaceAll('\\', '/'));
  expect(folders('darwin')).toEqual(['home/Library/Application Support/Claude']);
  expect(folders('win32')).toEqual(['roaming/Claude', 'local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude']);
});
