import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect } from 'vitest';
import { findConfigErrors } from '../../../src/mcp/config/validate.ts';
import { parseConfig } from '../../../src/mcp/config/parse.ts';
import { readConfigs } from '../../../src/mcp/config/sources.ts';
import { resolveServer } from '../../../src/mcp/start.ts';
import { NEVER_ABORTED } from '../../support/servers/host.ts';
import { getRejectionDetails, test } from '../fixtures.ts';

const resolve = async (client: any, name = 's'): Promise<any> =>
  resolveServer((await client.pool.getServer(name)).definition, client.host, 'inputs', NEVER_ABORTED);

async function listConfigErrors(client: any) {
  const configs = await readConfigs({ ...client.host.getConfigLocations(), folders: client.world.folders });
  const config = configs.find(({ source }) => source.label === '.mcp.json')!;
  const configErrors = await findConfigErrors(config, client.world);
  return configErrors.map(({ configError, span }) => [
    config.text.slice(0, span.offset).split('\n').length,
    configError.code,
  ]);
}

describe('a file as people save it', () => {
  test('comments, trailing commas, a BOM and CRLF change nothing', async ({ client }) => {
    client.write('.env', 'A=1\nB=two words\n');
    client.write('.mcp.json', { mcpServers: { s: { command: 'x', args: ['http://a//b'], envFile: '.env' } } });
    const clean = await resolve(client);
    client.write('.env', '\uFEFFA=1\r\n# Note\r\nexport B="two words"\r\n');
    client.write(
      '.mcp.json',
      '\uFEFF// Mine\r\n{"mcpServers": {/* one */"s": {"command": "x",\r\n"args": ["http://a//b",], "envFile": ".env",},},}\r\n',
    );
    expect(await resolve(client)).toEqual(clean);
    expect(clean.launch.env).toEqual({ A: '1', B: 'two words' });
  });

  test.for([
    ['notUtf8', Buffer.from('\uFEFF{"servers": {}}', 'utf16le')],
    ['fileTooLarge', ' '.repeat(3_000_000)],
    ['tooDeep', '['.repeat(1_000_000)],
    ['noServersKey', '{"mcpservers": {}}'],
    ['wrongType', '{"servers": []}'],
  ] as const)('%s is named', async ([code, content], { client }) => {
    client.write('.mcp.json', content);
    expect(await listConfigErrors(client)).toEqual([[1, code]]);
  });

  test.for([
    ['"args": "-y"', 'wrongType'],
    ['"env": {"A": {}}', 'wrongType'],
    ['"disabled": "yes"', 'wrongType'],
    ['"Args": []', 'misspeltKey'],
    ['"type": "websocket"', 'unknownValue'],
    ['"args": ["a" "b"]', 'notJson'],
    ['"cwd": "C:\\Users"', 'notJson'],
    ['"headersHelper": "get-token"', 'headersHelper'],
    ['"sandboxEnabled": true', 'sandbox'],
    ['"args": ["${env:MISSING}"]', 'unsetVariable'],
    ['"args": ["${MISSING}"]', 'unsetVariable'],
    ['"args": ["${command:pickFile}"]', 'unknownVariable'],
    ['"args": ["${workspaceFolder:other}"]', 'noFolder'],
    ['"args": ["${input:undeclared}"]', 'unknownInput'],
    ['"args": ["${input:run}"]', 'commandInput'],
    ['"envFile": "missing.env"', 'fileUnreadable'],
    ['"type": "http", "url": "example.invalid/mcp"', 'badUrl'],
    ['"type": "http", "url": "http://127.0.0.1:9", "headers": {"A": "b\\nC: d"}', 'badHeader'],
  ])('%s is %s at its line, and the other entries work', async ([invalidField, code], { client }) => {
    const inputs = '"inputs": [{"id": "run", "type": "command", "command": "x"}]';
    client.write(
      '.mcp.json',
      `{${inputs}, "servers": {\n"a": {"command": "a"},\n"s": {"command": "x",\n${invalidField}},\n"z": {"command": "z"}}}`,
    );
    expect(await listConfigErrors(client)).toEqual([[4, code]]);
    expect(await getRejectionDetails(client.call('s', 'echo'))).toMatchObject({
      code: 'badServerEntry',
      configError: { code },
    });
    expect([(await resolve(client, 'a')).launch.command, (await resolve(client, 'z')).launch.command]).toEqual([
      'a',
      'z',
    ]);
  });

  test('a whole command line is split, and a path with a space is not', async ({ client }) => {
    client.world.servers = { s: { command: 'npx -y "a b"' }, t: { command: 'C:\\Program Files\\x.exe' } };
    expect((await resolve(client)).launch).toMatchObject({ command: 'npx', args: ['-y', 'a b'] });
    expect((await resolve(client, 't')).launch).toMatchObject({ command: 'C:\\Program Files\\x.exe', args: [] });
  });
});

describe('variables', () => {
  test.for(['.vscode/mcp.json', '.mcp.json', '.cursor/mcp.json'])(
    'every tool’s syntax works in %s',
    async (file, { client }) => {
      Object.assign(client.world.environment, { X: 'x', EMPTY: '', TRICK: '${X}$&' });
      const expected = {
        '${env:X}-${X}': 'x-x',
        '${NO:-a b}${EMPTY:-c}${X:-d}${env:NO:-e}${NO:-${X}}': 'a bcxex',
        '${workspaceFolder}${/}a${pathSeparator}b': path.join(client.workspace, 'a', 'b'),
        '${workspaceFolder:my project}': client.workspace,
        '${workspaceFolderBasename}': 'my project',
        '${userHome}': homedir(),
        '~/notes': `${homedir()}/notes`,
        '${OWN}': 'own x',
        '${TRICK}': '${X}$&',
        '$X ${1} ${a + b}': '$X ${1} ${a + b}',
      };
      client.write(file, {
        mcpServers: { s: { command: 'x', args: Object.keys(expected), env: { OWN: 'own ${X}' } } },
      });
      expect((await resolve(client)).launch.args).toEqual(Object.values(expected));
    },
  );

  test('${workspaceFolder} with no folder is an error that names it', async ({ client }) => {
    client.world.folders = [];
    client.world.servers = { s: { command: 'x', args: ['${workspaceFolder}/a'] } };
    expect((await getRejectionDetails(resolve(client))).configError).toEqual({
      code: 'noFolder',
      variable: '${workspaceFolder}',
    });
  });

  test('an entry’s variables win over its envFile, and may use it', async ({ client }) => {
    client.write('.env', 'A=file\nB=file');
    client.world.servers = { s: { command: 'x', envFile: '${workspaceFolder}/.env', env: { A: 'entry', C: '${B}!' } } };
    expect((await resolve(client)).launch.env).toEqual({ A: 'entry', B: 'file', C: 'file!' });
  });
});

test('servers of one name are all listed, and the user’s and the bundled one keep theirs', async ({ client }) => {
  const entry = { command: 'x' };
  client.world.servers = { s: entry };
  writeFileSync(client.host.getConfigLocations().userFile, JSON.stringify({ servers: { s: entry, mine: entry } }));
  client.write('.vscode/mcp.json', { servers: { s: entry, precis: entry, mine: entry, 's (mcp.json)': entry } });
  expect((await client.pool.listServers()).map(({ definition }) => [definition.name, definition.source.kind])).toEqual([
    ['precis', 'bundled'],
    ['s', 'settings'],
    ['s (mcp.json)', 'user'],
    ['mine', 'user'],
    ['s (.vscode/mcp.json)', 'workspace'],
    ['precis (.vscode/mcp.json)', 'workspace'],
    ['mine (.vscode/mcp.json)', 'workspace'],
    ['s (mcp.json) (.vscode/mcp.json)', 'workspace'],
  ]);
});

describe('the parser, on generated files', () => {
  const word = fc.string({ unit: 'grapheme' });
  const name = fc.oneof(word, fc.constantFrom('__proto__', 'constructor', 'servers'));
  const entry = fc.record({
    command: fc.stringMatching(/^[a-z/]{1,9}$/),
    args: fc.array(word),
    env: fc.dictionary(name, word),
  });
  const servers = fc.uniqueArray(fc.tuple(name, entry), { selector: ([key]) => key, minLength: 1, maxLength: 4 });
  const write = (list: [string, unknown][], gap = '') =>
    `${gap}{"servers":${gap}{${list.map(([key, value]) => `${JSON.stringify(key)}${gap}:${JSON.stringify(value)},${gap}`).join('')}}}`;
  const launches = (text: string) =>
    parseConfig(text).servers.flatMap(({ key, entry: read }) => ('launch' in read ? [[key, read.launch]] : []));
  const expected = (list: [string, object][]) => list.map(([key, value]) => [key, { type: 'stdio', ...value }]);

  test('round-trips entries with any comments and whitespace between tokens', async () => {
    const gap = fc.constantFrom('', '\r\n\t', '/* "{ */', '// }\n');
    await fc.assert(
      fc.property(servers, gap, (list, between) => {
        expect(launches(write(list, between))).toEqual(expected(list));
      }),
      { seed: 7 },
    );
  });

  test('never accepts a truncated entry', async () => {
    const property = fc.property(servers, fc.nat(), (list, at) => {
      const text = write(list);
      const half = text.slice(0, 1 + (at % (text.length - 1)));
      expect(parseConfig(half).configErrors).not.toEqual([]);
      expect(launches(half)).toEqual(expected(list).slice(0, launches(half).length));
    });
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });

  test('survives any value under any key, and points inside the text', async () => {
    const key = fc.constantFrom(
      'type',
      'command',
      'args',
      'env',
      'url',
      'headers',
      'oauth',
      'disabled',
      'cwd',
      'id',
      'options',
    );
    const odd = fc.oneof(fc.jsonValue(), fc.dictionary(key, fc.jsonValue()));
    const property = fc.property(odd, odd, (value, input) => {
      const text = JSON.stringify({ servers: { good: { command: 'x' }, odd: value }, inputs: [input] });
      const { servers: read, configErrors } = parseConfig(text);
      expect(read.map(({ entry: each }) => 'launch' in each)).toEqual([true, configErrors.length === 0]);
      for (const { span } of configErrors) expect(span.offset).toBeGreaterThanOrEqual(text.indexOf('"odd"'));
    });
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });
});
