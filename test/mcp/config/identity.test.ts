import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { ConfigSource } from '../../../src/mcp/config/definition.ts';
import { prepareConfig } from '../../../src/mcp/config/resolve.ts';
import { getServerIdentity } from '../../../src/mcp/serverIdentity.ts';
import { GrantStore } from '../../../src/sampling/approval/grantStore.ts';
import { PermissionPolicy } from '../../../src/sampling/approval/permissions.ts';
import { createTempDirectory } from '../../sampling/fixture.ts';
import { test as testWithClient } from '../fixtures.ts';
import { ANSWERS, defineServer, prepareInFolder } from '../storedServers.ts';

/** Two folders with different `.env` files, and the grant storage that their windows share. */
function createFolders() {
  const root = createTempDirectory();
  const [a, b] = ['a', 'b'].map((name) => {
    const folder = { name, path: path.join(root, name) };
    mkdirSync(folder.path);
    writeFileSync(path.join(folder.path, '.env'), `NAME=${name}`);
    return folder;
  });
  const openPermissions = () => new PermissionPolicy(new GrantStore(root));
  return {
    a,
    b,
    root,
    openPermissions,
    getState: (server) => openPermissions().getPermissionState({ server, calls: [] }),
  };
}

async function identify(entry: object, folder?: { name: string; path: string }, source?: ConfigSource) {
  return (await prepareInFolder(defineServer('s', entry, source), folder)).complete(ANSWERS).server;
}

const INDEPENDENT = [
  { command: 'python /abs/mine.py' },
  { command: 'python3.13 -u /abs/mine.py --port 3 stdio' },
  { command: 'python ~/mine.py', env: { TOKEN: '${input:token}', PYTHONPATH: '/abs/lib' } },
  { command: '/abs/venv/bin/python', args: ['${userHome}/mine.py', 'https://example.com/a'] },
  { command: 'node --no-warnings /abs/index.js' },
  { command: 'java -jar /abs/server.jar' },
  { command: '/abs/server', args: ['--stdio', '/abs/data'] },
  { command: 'uv run server.py', cwd: '/abs/project' },
  { url: 'https://example.com/mcp', headers: { Project: '${workspaceFolderBasename:-none}' } },
];

const DEPENDENT = [
  { command: './server' },
  { command: 'bin/server' },
  { command: 'python mine.py' },
  { command: 'python -m mine' },
  { command: 'python -um mine /abs/data' },
  { command: 'python', args: ['-c', 'import mine'] },
  { command: 'python /abs/mine.py --plugin=extra.py' },
  { command: 'python /abs/mine.py', env: { PYTHONPATH: 'src' } },
  { command: 'python /abs/mine.py', envFile: '.env' },
  { command: 'python', args: ['${workspaceFolder}/mine.py'] },
  { command: 'python', args: ['/abs/mine.py', '${workspaceFolder}'] },
  { command: 'python /abs/mine.py', env: { ROOT: '${workspaceFolder}' } },
  { command: 'node index.js', cwd: '${workspaceFolder}/server' },
  { command: 'node index.js', cwd: 'server' },
  { command: 'node --import tsx /abs/index.ts' },
  { command: 'node /abs/index.js', env: { NODE_OPTIONS: '-r dotenv/config' } },
  { command: 'node /abs/npm/bin/npx-cli.js notes' },
  { command: 'npx -y notes' },
  { command: '/abs/bin/npx', args: ['/abs/notes'] },
  { command: 'uv run /abs/mine.py' },
  { command: 'bun /abs/index.ts' },
  { command: 'dotnet run' },
  { command: 'sh', args: ['-c', 'server'] },
  { command: '/abs/start.sh' },
  { command: 'unknown-launcher run notes' },
  { url: 'https://example.com/${workspaceFolderBasename}' },
];

test.for(INDEPENDENT)('Always holds in every folder, and with none, for %j', async (entry) => {
  const { a, b, openPermissions, getState } = createFolders();
  const server = await identify(entry, a);
  await openPermissions().grant({ server, calls: [] }, 'always');
  expect(server.directory).toBeUndefined();
  expect([getState(await identify(entry, b)), getState(await identify(entry))]).toEqual(['granted', 'granted']);
});

test.for(DEPENDENT)('Always holds in one named folder for %j', async (entry) => {
  const { a, b, root, openPermissions, getState } = createFolders();
  await openPermissions().grant({ server: await identify(entry, a), calls: [] }, 'always');
  expect([getState(await identify(entry, a)), getState(await identify(entry, b))]).toEqual(['granted', 'undecided']);
  expect((await new GrantStore(root).list()).map(({ server }) => server.directory)).toEqual([a.path]);
});

test.for([...INDEPENDENT, ...DEPENDENT])(
  'a block in folder B holds in A and revokes its grant, for %j',
  async (entry) => {
    const { a, b, root, openPermissions, getState } = createFolders();
    const [inA, inB] = [await identify(entry, a), await identify(entry, b)];
    await openPermissions().grant({ server: inA, calls: [] }, 'always');
    await openPermissions().block(inB);
    expect(getState(inA)).toBe('blocked');
    expect(await openPermissions().listForServer(inA)).toMatchObject([{ kind: 'blocked' }]);
    await new GrantStore(root).remove({ server: inA, kind: 'blocked' });
    expect([getState(inA), getState(inB)]).toEqual(['undecided', 'undecided']);
  },
);

test('a workspace’s server is granted in its folder, and blocked in every clone', async () => {
  const { a, b, openPermissions, getState } = createFolders();
  const [inA, inB] = await Promise.all(
    [a, b].map((folder) => {
      const source: ConfigSource = { kind: 'workspace', id: path.join(folder.path, '.mcp.json'), label: '', folder };
      return identify(INDEPENDENT[0], folder, source);
    }),
  );
  await openPermissions().grant({ server: inA, calls: [] }, 'always');
  expect([inA.directory, getState(inA), getState(inB)]).toEqual([a.path, 'granted', 'undecided']);
  await openPermissions().block(inB);
  expect(getState(inA)).toBe('blocked');
});

test('a block ignores a cwd that does not select the program, and spares other programs', async () => {
  const { a, openPermissions, getState } = createFolders();
  await openPermissions().block(await identify({ command: 'python /abs/mine.py' }, a));
  await openPermissions().block(await identify({ command: 'node index.js', cwd: '/abs/one' }, a));
  expect(getState(await identify({ command: 'python /abs/mine.py', cwd: '/abs/two' }, a))).toBe('blocked');
  expect(getState(await identify({ command: 'python /abs/other.py' }, a))).toBe('undecided');
  expect(getState(await identify({ command: 'node index.js', cwd: '/abs/two' }, a))).toBe('undecided');
});

test('with no folder open, a launcher’s grant names the home directory', async () => {
  expect((await identify({ command: 'npx notes' })).directory).toBe(homedir());
});

test('a folder that supplies the command through a relative PATH entry needs its own grant', async () => {
  const { a, b, openPermissions, getState } = createFolders();
  writeFileSync(path.join(b.path, 'python'), '');
  const [inA, inB] = await Promise.all(
    [a, b].map(async (folder) => {
      const surroundings = { environment: { PATH: `.${path.delimiter}/bin` }, folders: [folder], isTrusted: true };
      return (await prepareConfig(defineServer('s', INDEPENDENT[0]), surroundings)).complete(ANSWERS).server;
    }),
  );
  await openPermissions().grant({ server: inA, calls: [] }, 'always');
  expect([getState(inA), getState(inB), inB.directory]).toEqual(['granted', 'undecided', b.path]);
});

testWithClient('a server that needs a folder and an input is blocked with neither', async ({ client }) => {
  const { a, openPermissions, getState } = createFolders();
  const entry = { command: 'npx', args: ['notes', '${workspaceFolder}'], env: { TOKEN: '${input:token}' } };
  Object.assign(client.world, { servers: { s: entry }, folders: [] });
  await openPermissions().block(await getServerIdentity(await client.pool.getServer('s'), client.host, 'inputs'));
  expect([getState(await identify(entry, a)), client.seen.inputs]).toEqual(['blocked', []]);
});

test('a grant that is still being written is listed, so that a block revokes it', async () => {
  const store = new GrantStore(createTempDirectory());
  const grant = { server: await identify(INDEPENDENT[0]), kind: 'always' } as const;
  const [, listed] = await Promise.all([store.add(grant), store.list()]);
  expect(listed).toMatchObject([{ kind: 'always' }]);
});
