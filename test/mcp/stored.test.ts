// Stored grants, approvals, eras and secrets are found by these digests, so a change to one loses user data.
import { cpSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { ServerStateStore } from '../../src/mcp/stateStore.ts';
import { GrantStore } from '../../src/sampling/approval/grantStore.ts';
import { PermissionPolicy } from '../../src/sampling/approval/permissions.ts';
import { createTempDirectory } from '../sampling/fixture.ts';
import {
  ANSWERS,
  defineServer,
  FOLDER_A,
  FOLDER_B,
  prepareInFolder,
  SERVERS,
  WORKSPACE_SOURCE,
} from './storedServers.ts';

// The path of an envFile is part of the digests, so it cannot be a temporary file.
vi.mock('../../src/mcp/config/textFile.ts', () => ({ readTextFile: async () => 'LEVEL=debug\n' }));

type ServerKind = keyof typeof SERVERS;

const STORED = path.join(import.meta.dirname, 'stored');

/** Reading a secret returns its key. */
function openMemory(kind: ServerKind) {
  const secrets: any = { get: async (key: string) => key };
  return new ServerStateStore({ storageDirectory: path.join(STORED, 'servers'), secrets }, SERVERS[kind]);
}

async function resolveInFolder(kind: ServerKind, folder = FOLDER_A) {
  return (await prepareInFolder(SERVERS[kind], folder)).complete(ANSWERS).server;
}

function openStoredGrants() {
  const directory = createTempDirectory();
  cpSync(path.join(STORED, 'sampling'), directory, { recursive: true });
  const store = new GrantStore(directory);
  const permissions = new PermissionPolicy(store);
  const getState = async (kind: ServerKind, folder: typeof FOLDER_A) =>
    permissions.getPermissionState({ server: await resolveInFolder(kind, folder), calls: [] });
  return { store, permissions, getState };
}

// Skipped on Windows: the digests are of POSIX paths.
describe.skipIf(process.platform === 'win32')('format version 1', () => {
  test.for<[ServerKind, string, string, string[]]>([
    [
      'stdio',
      'e3268860b0963d1fbb8c8b980b739831',
      '6b6e072f05c56ea212345aff5ede6b43',
      [
        'mcp/1/e656bb82aabe96ab9da537c043a60ea0/input/token',
        'mcp/1/e656bb82aabe96ab9da537c043a60ea0/tokens/cf8b5200441ddc29933583a8f71f3a4d',
        'mcp/1/e656bb82aabe96ab9da537c043a60ea0/arguments/search',
      ],
    ],
    [
      'npx',
      '7af8054ea20d01851bedf1e0c6b40f73',
      'a9595c8ac4e8e5a651e0dbf9dd84d4ff',
      [
        'mcp/1/c69a43a6078f0cd556e713799c762941/input/token',
        'mcp/1/c69a43a6078f0cd556e713799c762941/tokens/cf8b5200441ddc29933583a8f71f3a4d',
        'mcp/1/c69a43a6078f0cd556e713799c762941/arguments/search',
      ],
    ],
    [
      'http',
      'cf8b5200441ddc29933583a8f71f3a4d',
      '7b9a3b4c3ff738d3686533c560aae3e2',
      [
        'mcp/1/f1c2f2a593d1aa2a7d6af93e33de90be/input/token',
        'mcp/1/f1c2f2a593d1aa2a7d6af93e33de90be/tokens/cf8b5200441ddc29933583a8f71f3a4d',
        'mcp/1/f1c2f2a593d1aa2a7d6af93e33de90be/arguments/search',
      ],
    ],
    [
      'inputs',
      'e3bbec080f894d427a0f6f3d3673ebab',
      '1aed82e5c5b0878a8671694ea9844e14',
      [
        'mcp/1/34331a7e343256f5c8b967519c85c6bc/input/token',
        'mcp/1/64a26c8a5880bce4d7689343e235b349/tokens/cf8b5200441ddc29933583a8f71f3a4d',
        'mcp/1/64a26c8a5880bce4d7689343e235b349/arguments/search',
      ],
    ],
    [
      'envFile',
      '74784a1bbe7436cecf3c0b6cb83eeeec',
      '75e61914426bce70e89b24592e617109',
      [
        'mcp/1/61c793ace59c23d2bac4b9fd9f5e984b/input/token',
        'mcp/1/a9effd6c5872f346d61c053499ed4ddf/tokens/cf8b5200441ddc29933583a8f71f3a4d',
        'mcp/1/a9effd6c5872f346d61c053499ed4ddf/arguments/search',
      ],
    ],
    [
      'workspaceHttp',
      '586a6db6efb0a3f75fd88cdbe239c944',
      'ae4de17f483d29ea28c10a021194a040',
      [
        'mcp/1/61c793ace59c23d2bac4b9fd9f5e984b/input/token',
        'mcp/1/c6f2517c34495bbd2e7617b6b22c4325/tokens/cf8b5200441ddc29933583a8f71f3a4d',
        'mcp/1/c6f2517c34495bbd2e7617b6b22c4325/arguments/search',
      ],
    ],
    [
      'bundled',
      'bundled',
      'bundled',
      [
        'mcp/1/087187f0d8f7c44c6a6f557e1dd9e2fe/input/token',
        'mcp/1/bb6ee68ad302bb923877d01dcd29206c/tokens/cf8b5200441ddc29933583a8f71f3a4d',
        'mcp/1/bb6ee68ad302bb923877d01dcd29206c/arguments/search',
      ],
    ],
  ])('the digests of the %s server are unchanged', async ([kind, identity, approval, secretKeys]) => {
    const memory = openMemory(kind);
    const slots = [
      memory.openInput('token'),
      memory.openOAuthValue('https://example.com/mcp', 'tokens'),
      memory.openLastArguments('search'),
    ];
    expect((await resolveInFolder(kind)).identity).toBe(identity);
    expect((await prepareInFolder(SERVERS[kind], FOLDER_A)).approvalDigest).toBe(approval);
    expect(await Promise.all(slots.map((slot) => slot.read()))).toEqual(secretKeys);
  });

  test.for<ServerKind>(['envFile', 'workspaceHttp'])('the approval of the %s server holds', async (kind) => {
    expect(await openMemory(kind).openApproval().read()).toBe(
      (await prepareInFolder(SERVERS[kind], FOLDER_A)).approvalDigest,
    );
  });

  test.for<[ServerKind, string]>([
    ['stdio', 'legacy'],
    ['inputs', 'modern'],
  ])('the era of the %s server is read', async ([kind, era]) => {
    expect(
      await openMemory(kind)
        .openEra((await resolveInFolder(kind)).identity)
        .read(),
    ).toBe(era);
  });

  test.for<[ServerKind, typeof FOLDER_A, string[], string]>([
    ['stdio', FOLDER_A, [], 'granted'],
    ['npx', FOLDER_A, [], 'granted'],
    ['npx', FOLDER_B, [], 'undecided'],
    ['inputs', FOLDER_B, [], 'blocked'],
    ['inputs', FOLDER_A, [], 'blocked'],
    ['http', FOLDER_B, [], 'blocked'],
    ['bundled', FOLDER_B, [FOLDER_B.path], 'undecided'],
    ['bundled', FOLDER_A, [], 'undecided'],
  ])('the %s server in %j, with documents of %j, is %s', async ([kind, folder, folders, expected]) => {
    const { permissions } = openStoredGrants();
    const server = await resolveInFolder(kind, folder);
    expect(permissions.getPermissionState({ server, calls: [{ tool: 'tool', folders }] })).toBe(expected);
  });

  test('a folder grant from before code was read is listed, and asks once more', async () => {
    const { permissions } = openStoredGrants();
    const server = await resolveInFolder('bundled');
    const subject = { server, calls: [{ tool: 'tool', folders: [FOLDER_A.path] }] };
    expect(await permissions.listForServer(server)).toMatchObject([{ folder: FOLDER_A.path, excludesCode: true }]);
    expect(permissions.getPermissionState(subject)).toBe('undecided');
    await permissions.grant(subject, 'always');
    expect(permissions.getPermissionState(subject)).toBe('granted');
    expect(await permissions.listForServer(server)).toHaveLength(1);
  });

  test('a grant is migrated when its server is seen in its folder, and no other file is lost', async () => {
    const { store, permissions, getState } = openStoredGrants();
    expect(await getState('stdio', FOLDER_B)).toBe('undecided');
    for (const kind of ['stdio', 'npx'] as const) await permissions.migrateLegacyGrants(await resolveInFolder(kind));
    expect([await getState('stdio', FOLDER_A), await getState('stdio', FOLDER_B)]).toEqual(['granted', 'granted']);
    expect([await getState('npx', FOLDER_A), await getState('npx', FOLDER_B)]).toEqual(['granted', 'undecided']);
    const grants = await store.list();
    expect(grants).toHaveLength(6);
    expect(grants.find(({ server }) => server.name === 'notes')!.server.directory).toBe(FOLDER_A.path);
  });

  test('a migrated block replaces the server’s legacy files, and can be lifted', async () => {
    const { store, permissions, getState } = openStoredGrants();
    for (const kind of ['inputs', 'http'] as const)
      await permissions.migrateLegacyGrants(await resolveInFolder(kind, FOLDER_B));
    expect([await getState('inputs', FOLDER_A), await getState('http', FOLDER_A)]).toEqual(['blocked', 'blocked']);
    const grants = (await store.list()).filter(({ server }) => server.name === 'keyed');
    expect(grants.map(({ kind }) => kind)).toEqual(['blocked']);
    await store.remove(grants[0]!);
    expect([await getState('inputs', FOLDER_A), await getState('inputs', FOLDER_B)]).toEqual([
      'undecided',
      'undecided',
    ]);
  });

  test('a legacy block does not reach a workspace’s server of the same name', async () => {
    const namesake = defineServer('keyed', { command: '/abs/other' }, WORKSPACE_SOURCE);
    const { server } = (await prepareInFolder(namesake, FOLDER_A)).complete(ANSWERS);
    expect(openStoredGrants().permissions.getPermissionState({ server, calls: [] })).toBe('undecided');
  });
});
