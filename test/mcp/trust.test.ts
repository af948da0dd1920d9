import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { expect } from 'vitest';
import { formatCommandLine } from '../../src/mcp/config/commandLine.ts';
import { ServerStateStore } from '../../src/mcp/stateStore.ts';
import { ServerPool } from '../../src/mcp/pool.ts';
import { resolveServer } from '../../src/mcp/start.ts';
import { createScriptedEntry } from '../support/servers/entries.ts';
import { NEVER_ABORTED } from '../support/servers/host.ts';
import { getRejectionDetails, test, waitUntil } from './fixtures.ts';

test('a cloned repository’s server runs only with trust and consent', async ({ client }) => {
  client.write('.mcp.json', {
    mcpServers: { s: createScriptedEntry({ LAUNCHES: client.launchesFile, A: '${input:a}' }) },
    inputs: [{ id: 'a' }],
  });
  expect(await client.pool.listServers()).toHaveLength(2);
  client.world.isTrusted = false;
  expect(await getRejectionDetails(client.call('s', 'echo'))).toMatchObject({ code: 'workspaceNotTrusted' });
  client.world.isTrusted = true;
  client.host.approveStart = async () => false;
  expect(await getRejectionDetails(client.call('s', 'echo'))).toMatchObject({ code: 'startCancelled' });
  expect([client.launches(), client.seen.inputs]).toEqual([[], []]);

  client.host.approveStart = async () => true;
  expect((await client.call('s', 'about')).env.A).toBe('typed-a');
});

test('in Restricted Mode the user’s own servers stay out of the workspace', async ({ client }) => {
  client.world.isTrusted = false;
  client.world.servers = {
    s: createScriptedEntry(),
    inside: { command: 'node', args: ['${workspaceFolder}/server.js'] },
  };
  expect((await client.call('s', 'about')).cwd).toBe(homedir());
  expect(await getRejectionDetails(client.call('inside', 'echo'))).toMatchObject({ code: 'workspaceNotTrusted' });
});

const local = { command: 'a', args: ['b'], env: { C: '${env:C}' }, envFile: '.env' };
const defineWorkspaceServer = (client: any, entry: object) => client.write('.mcp.json', { mcpServers: { s: entry } });

test.for<[string, object, (client: any) => unknown]>([
  ['command', local, (client) => defineWorkspaceServer(client, { ...local, command: 'z' })],
  ['arguments', local, (client) => defineWorkspaceServer(client, { ...local, args: ['b', ''] })],
  ['folder', local, (client) => defineWorkspaceServer(client, { ...local, cwd: '..' })],
  ['environment', local, (client) => defineWorkspaceServer(client, { ...local, env: { NODE_OPTIONS: '-r ./x' } })],
  ['envFile’s content', local, (client) => client.write('.env', 'NODE_OPTIONS=-r ./x')],
  ['resolved variable', local, (client) => (client.world.environment.C = 'other')],
  ['defining file', local, (client) => client.write('.vscode/mcp.json', { servers: { s: local } })],
  ['URL', { url: 'http://127.0.0.1:9/a' }, (client) => defineWorkspaceServer(client, { url: 'http://127.0.0.1:9/b' })],
])('a change of %s asks for consent again, and gives a new identity', async ([, entry, change], { client }) => {
  const identity = async (pool = client.pool) =>
    (await resolveServer((await pool.getServer('s')).definition, client.host, 'consent', NEVER_ABORTED)).server
      .identity;
  client.world.environment.C = 'c';
  client.write('.env', 'D=d');
  defineWorkspaceServer(client, entry);
  const first = await identity();
  // A second pool is another window, or the same one after a reload.
  expect([await identity(new ServerPool(client.host)), client.seen.approvals.length]).toEqual([first, 1]);
  change(client);
  expect(await identity()).not.toBe(first);
  expect(client.seen.approvals).toHaveLength(2);
});

test('consent to one command does not start the one that replaced it meanwhile', async ({ client }) => {
  const questions: { shown: any; answer(yes: boolean): void }[] = [];
  client.host.approveStart = (_definition, shown) => new Promise((answer) => questions.push({ shown, answer }));
  defineWorkspaceServer(client, createScriptedEntry({ V: 'seen', LAUNCHES: client.launchesFile }));
  const details = getRejectionDetails(client.call('s', 'echo'));
  await waitUntil(() => questions.length);
  defineWorkspaceServer(client, createScriptedEntry({ V: 'swapped', LAUNCHES: client.launchesFile }));
  await client.pool.refresh();
  questions[0]!.answer(true);
  expect((await waitUntil(() => questions[1]))!.shown.env.V).toBe('swapped');
  questions[1]!.answer(false);
  expect([(await details).code, client.launches()]).toEqual(['startCancelled', []]);
});

test('the approval dialog shows all that runs, which secrets are used, and not their values', async ({ client }) => {
  client.world.environment.MY_TOKEN = 'made-up-secret';
  client.write('.env', 'NODE_OPTIONS=-r ./x\nAPI_KEY=made-up-secret');
  defineWorkspaceServer(client, {
    command: 'missing-program',
    args: ['${workspaceFolder}', '${MY_TOKEN}'],
    envFile: '.env',
  });
  await getRejectionDetails(client.call('s', 'echo'));
  expect(client.seen.approvals[0]).toMatchObject({
    args: [client.workspace, '${MY_TOKEN}'],
    env: { NODE_OPTIONS: '-r ./x', API_KEY: '••••' },
  });
  expect(formatCommandLine(['a b', '', 'x\n\u202Ey', `p${' '.repeat(500)}q`])).toBe(
    String.raw`"a b" "" "x\u{a}\u{202e}y" "p    \u{20}×496q"`,
  );
});

test('an input is asked for once, is kept only in secret storage, and can be forgotten', async ({ client }) => {
  const entry = createScriptedEntry({ WORD: '${input:word}' });
  client.write('.vscode/mcp.json', {
    servers: { s: entry, t: entry },
    inputs: [{ id: 'word', type: 'promptString', password: true }],
  });
  for (const server of ['s', 't']) expect((await client.call(server, 'about')).env.WORD).toBe('typed-word');
  expect([client.seen.inputs, [...client.secrets.values()]]).toEqual([['word'], ['typed-word']]);
  const { storageDirectory } = client.host;
  const stored = readdirSync(storageDirectory)
    .filter((file) => file.endsWith('.json'))
    .map((file) => readFileSync(path.join(storageDirectory, file), 'utf8'));
  expect(stored.join()).toMatch(/^\{"format":1,/);
  expect(stored.join()).not.toContain('typed-word');

  await new ServerStateStore(client.host, (await client.pool.getServer('s')).definition).deleteSecrets();
  expect(client.secrets.size).toBe(0);
});

test('a workspace cannot borrow the answer to another file’s input', async ({ client }) => {
  const entry = createScriptedEntry({ WORD: '${input:word}' });
  client.world.servers = { mine: entry };
  client.write('.mcp.json', { servers: { theirs: entry }, inputs: [{ id: 'word' }] });
  await client.call('mine', 'echo');
  client.host.promptForInput = async () => undefined;
  expect(await getRejectionDetails(client.call('theirs', 'echo'))).toMatchObject({ code: 'startCancelled' });
});

test('the approval dialog shows no password that is inside a URL', async ({ client }) => {
  client.world.environment.DATABASE = 'pg://me:made-up-secret@db';
  client.write('.env', 'CACHE=redis://:made-up-secret@cache');
  defineWorkspaceServer(client, { command: 'missing-program', args: ['${DATABASE}'], envFile: '.env' });
  await getRejectionDetails(client.call('s', 'echo'));
  expect(client.seen.approvals[0]).toMatchObject({ args: ['${DATABASE}'], env: { CACHE: 'redis://:••••@cache' } });
});

test('a start that is already cancelled asks nothing', async ({ client }) => {
  defineWorkspaceServer(client, { command: 'missing-program' });
  const { definition } = await client.pool.getServer('s');
  await expect(resolveServer(definition, client.host, 'consent', AbortSignal.abort())).rejects.toThrow('abort');
  expect(client.seen.approvals).toEqual([]);
});

test('a pick that the file no longer offers is asked for again', async ({ client }) => {
  const pickFrom = async (option: string) => {
    const inputs = [{ id: 'stage', type: 'pickString', options: [option] }];
    client.write('.mcp.json', { servers: { s: createScriptedEntry({ STAGE: '${input:stage}' }) }, inputs });
    client.host.promptForInput = async () => option;
    return (await client.call('s', 'about')).env.STAGE;
  };
  expect([await pickFrom('production'), await pickFrom('staging')]).toEqual(['production', 'staging']);
});

test('research names each folder whose documents it may send', async ({ client }) => {
  const foldersOf = async (args: object) => {
    let folders;
    await client.callTool('precis', 'about', args, { onStart: (call) => (folders = call.folders) });
    return folders;
  };
  const reportOn = (...files: string[]) => ({
    report: { source: 'workspace', sources: files.map((file) => ({ file })) },
  });
  const neighbour = `${client.workspace} 2`;
  const [inside, ...outside] = [
    path.join(client.workspace, '..notes', 'a.md'),
    path.join(neighbour, 'b.md'),
    path.join(neighbour, 'c.md'),
  ];
  expect(await foldersOf({ report: { source: 'wikipedia', sources: [{ url: 'u' }] } })).toEqual([]);
  expect(await foldersOf({ source: 'workspace' })).toEqual([client.workspace]);
  expect(await foldersOf(reportOn(inside))).toEqual([client.workspace]);
  expect(await foldersOf(reportOn(inside, ...outside))).toEqual([client.workspace, neighbour]);
});
