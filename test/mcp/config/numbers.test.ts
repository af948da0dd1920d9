import path from 'node:path';
import { expect } from 'vitest';
import { parseDrafts } from '../../../src/mcp/config/drafts.ts';
import { quoteNumbers } from '../../../src/mcp/config/numbers.ts';
import { importClientConfig } from '../../../src/mcp/config/import.ts';
import { parseConfig } from '../../../src/mcp/config/parse.ts';
import { writeFiles } from '../../support/editor/profile.ts';
import { createScriptedEntry } from '../../support/servers/entries.ts';
import { getRejectionDetails, test } from '../fixtures.ts';

const LITERALS = ['3.10', '1.0', '1e3', '-0', '8080', '0.1000000000000000055', '1234567890123456789'];
const { command, args } = createScriptedEntry();
const ENTRY = `{"command": ${JSON.stringify(command)}, "args": [${JSON.stringify(args[0])}, ${LITERALS.join(', ')}],
  "env": {"FAULTS": "{}", "ID": 1234567890123456789}}`;
const EXPECTED = { args: LITERALS, env: { ID: '1234567890123456789' } };

/** Gives `client` the parsed `entry` as its setting, and an editor data directory that holds `files`. */
async function configureSettings(client: any, entry: string, files: Record<string, string>) {
  await writeFiles(client.root, files);
  const userFile = path.join(client.root, 'User/mcp.json');
  client.host.getConfigLocations = () => ({
    settings: { s: JSON.parse(entry), other: createScriptedEntry() },
    userFile,
  });
}

test('numbers in a config file reach the server as typed', async ({ client }) => {
  client.write('.mcp.json', `{"mcpServers": {"s": ${ENTRY}}}`);
  expect(await client.call('s', 'about')).toMatchObject(EXPECTED);
});

test('numbers in headers, OAuth options and inputs are read as typed', () => {
  const { servers, inputs } = parseConfig(`{"inputs": [{"id": "v", "default": 3.10, "options": [3.10, 3.20]}],
    "servers": {"s": {"url": "http://127.0.0.1:9", "headers": {"V": 2.0}, "oauth": {"clientId": 1234567890123.4567890}}}}`);
  expect(servers[0]!.entry).toMatchObject({
    launch: { headers: { V: '2.0' }, oauth: { clientId: '1234567890123.4567890' } },
  });
  expect(inputs).toMatchObject([{ default: '3.10', options: [{ value: '3.10' }, { value: '3.20' }] }]);
});

test('numbers in pasted and imported JSON are saved as the strings that were typed', async ({ client }) => {
  const text = `{"mcpServers": {"s": ${ENTRY}}}`;
  client.write('claude.json', text);
  const imported = await importClientConfig(
    { tool: 'Claude Code', file: path.join(client.workspace, 'claude.json') },
    [],
  );
  for (const [addition] of [parseDrafts(text), imported.drafts]) {
    expect(quoteNumbers(addition!.entry)).toMatchObject({ ...EXPECTED, args: [...args, ...LITERALS] });
  }
});

test.for(['User', 'Machine', 'User/profiles/-5a1f'])(
  'numbers in %s/settings.json reach the server as typed',
  async (directory, { client }) => {
    const text = `\uFEFF{// Mine\r\n"precis.servers": {"s": ${ENTRY},}}`;
    await configureSettings(client, ENTRY, { [`${directory}/settings.json`]: text });
    expect(await client.call('s', 'about')).toMatchObject(EXPECTED);
  },
);

const formatSettings = (literal: string) => `{"precis.servers": {"s": {"command": "x", "env": {"V": ${literal}}}}}`;

test.for([
  ['no settings file is readable', {}],
  ['the settings file has another value', { 'User/settings.json': formatSettings('3.2') }],
  [
    'two profiles spell it differently',
    { 'User/settings.json': formatSettings('3.1'), 'User/profiles/a/settings.json': formatSettings('3.10') },
  ],
] as const)('a parsed number is refused when %s', async ([, files], { client }) => {
  await configureSettings(client, '{"command": "x", "env": {"V": 3.10}}', files);
  expect(await getRejectionDetails(client.call('s', 'about'))).toMatchObject({
    configError: { code: 'wrongType', key: 'V' },
  });
  expect(await client.call('other', 'echo', { a: 1 })).toEqual({ a: 1 });
});
