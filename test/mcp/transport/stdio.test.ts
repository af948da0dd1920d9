import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { buildChildEnvironment } from '../../../src/mcp/transport/stdio/environment.ts';
import { createModernEntry, createScriptedEntry } from '../../support/servers/entries.ts';
import { NEVER_ABORTED } from '../../support/servers/host.ts';
import { isAlive } from '../../support/servers/isAlive.ts';
import { getRejectionDetails, test, waitUntil } from '../fixtures.ts';

const posix = process.platform !== 'win32';

describe('a launch that fails', () => {
  test('a program that is not on the PATH is named, with the PATH', async ({ client }) => {
    client.world.environment.PATH = client.workspace;
    client.world.servers = { s: { command: 'npx', args: ['-y', 'anything'] } };
    expect(await getRejectionDetails(client.call('s', 'echo'))).toEqual({
      code: 'programNotFound',
      server: 's',
      command: 'npx',
      path: client.workspace,
    });
  });

  test('a missing working directory is not reported as a missing program', async ({ client }) => {
    client.world.servers = { s: { ...createScriptedEntry(), cwd: 'nowhere' } };
    expect(await getRejectionDetails(client.call('s', 'echo'))).toMatchObject({
      code: 'folderNotFound',
      folder: path.join(client.workspace, 'nowhere'),
    });
  });

  test.for(['./notes.txt', 'a\0b'])('%j cannot be run', async (command, { client, skip }) => {
    if (!posix) skip('Windows opens a text file in its editor.');
    client.write('notes.txt', 'Not a program');
    client.world.servers = { s: { command } };
    expect(await getRejectionDetails(client.call('s', 'echo'))).toMatchObject({ code: 'launchFailed' });
  });

  test('an exit at start gives the code and the last lines, and the fixed config is used next', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry({ LAUNCHES: client.launchesFile }, { start: 'die' }) };
    expect(await getRejectionDetails(client.call('s', 'echo'))).toMatchObject({
      code: 'serverExited',
      exit: '3',
      stderr: ['first line', 'fatal: out of cheese'],
    });
    expect((await client.getServerState('s')).kind).toBe('failed');

    client.world.servers = { s: createScriptedEntry() };
    expect(await client.call('s', 'echo', { a: 1 })).toEqual({ a: 1 });
    // The second is the try without the version probe.
    expect(client.launches().length).toBeLessThanOrEqual(2);
  });

  test('an unknown or disabled server is refused by name', async ({ client }) => {
    client.world.servers = { off: { ...createScriptedEntry(), disabled: true } };
    expect(await getRejectionDetails(client.call('off', 'echo'))).toEqual({ code: 'serverDisabled', server: 'off' });
    expect(await getRejectionDetails(client.call('constructor', 'echo'))).toEqual({
      code: 'unknownServer',
      server: 'constructor',
    });
  });
});

describe('the environment', () => {
  test('keeps paths, proxies and certificates, and leaves out the user’s secrets', async ({ client }) => {
    const kept = {
      PATHEXT: '.EXE',
      HTTPS_PROXY: 'http://127.0.0.1:9',
      no_proxy: 'a',
      SSL_CERT_FILE: '/c.pem',
      REQUESTS_CA_BUNDLE: '/c.pem',
    };
    Object.assign(client.world.environment, kept, { ANTHROPIC_API_KEY: 'made-up', GITHUB_TOKEN: 'made-up', LANG: 'C' });
    client.world.servers = { s: createScriptedEntry({ ONE: 1, LANG: null }) };
    const { env, cwd } = await client.call('s', 'about');
    expect(env).toMatchObject({ ...kept, ONE: '1', PATH: process.env.PATH });
    expect(Object.keys(env).filter((name) => /KEY|TOKEN|^LANG$/.test(name))).toEqual([]);
    expect(cwd).toBe(client.workspace);
  });

  test('an entry’s variable replaces its other spellings where they mean the same', () => {
    expect(buildChildEnvironment({ Path: 'a', PathExt: 'b' }, { PATH: 'c' }, 'win32')).toEqual({
      PathExt: 'b',
      PATH: 'c',
    });
    expect(buildChildEnvironment({ https_proxy: 'a' }, { HTTPS_PROXY: 'b' }, 'linux')).toEqual({ HTTPS_PROXY: 'b' });
  });
});

describe('output that is not protocol', () => {
  test('banners and log lines on stdout are logged and skipped', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry({ BANNER: 'Welcome!\r\n{"level":30,"msg":"up"}\n\nLoading… ' }) };
    expect(await client.call('s', 'echo', { a: 1 })).toEqual({ a: 1 });
    expect(client.seen.log).toEqual(expect.arrayContaining(['[stdout] Welcome!', '[stdout] {"level":30,"msg":"up"}']));
  });

  test('a log line that quotes a message is not taken for one', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry({ TRACE: '1' }) };
    expect(await client.call('s', 'sample')).toMatchObject([{ content: { text: 'An answer' } }]);
    expect(client.seen.samples).toHaveLength(1);
    expect(client.seen.log.join()).toContain('[stdout] Received: {');
  });

  test.for([
    ['stderr', 'noise'],
    ['stdout', 'noise'],
    ['stdout', '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"noise"}}'],
  ])('a flood on %s of %s is rate-limited in the log, and calls still work', async ([stream, line], { client }) => {
    client.world.servers = { s: createScriptedEntry() };
    const start = performance.now();
    await client.call('s', 'flood', { stream, line });
    await waitUntil(() => client.seen.log.some((logged) => logged.includes('rate limit exceeded')));
    expect(await client.call('s', 'echo', { a: 1 })).toEqual({ a: 1 });
    expect(client.seen.log.length).toBeLessThan(1010 * Math.ceil((performance.now() - start) / 1000));
  });

  test('secrets are masked in the log and in errors, however they arrived', async ({ client }) => {
    client.write('.env', 'DATABASE=a-long-value-from-the-file');
    const entry = createScriptedEntry({ API_TOKEN: 'tok"en/123', OTHER: '${input:word}' }, { 'tools/list': 'error' });
    client.world.servers = { s: { ...entry, args: [...entry.args, '--api-key', 'in-argument'], envFile: '.env' } };
    const text = 'tok"en/123 tok%22en%2F123 typed-word a-long-value-from-the-file in-argument http://me:hunter2@host\n';
    await client.call('s', 'say', { stream: 'stderr', text });
    await client.call('s', 'notify', {
      method: 'notifications/message',
      params: { level: 'info', data: { a: 'tok"en/123' } },
    });
    await waitUntil(() => client.seen.log.includes('[stderr] •••• •••• •••• •••• •••• http://me:••••@host'));
    expect(client.seen.log).toContain('[info] {"a":"••••"}');
    expect(client.seen.log.join()).not.toContain('in-argument');
    expect((await getRejectionDetails(client.pool.listTools('s', NEVER_ABORTED))).detail).toBe(
      'It went wrong with ••••',
    );
  });

  test.for([
    ['-e', 'GITHUB_TOKEN=made-up-secret'],
    ['--env=GITHUB_TOKEN=made-up-secret'],
    ['--header', 'Authorization: Bearer made-up-secret'],
    ['http://127.0.0.1:9/mcp?a=1&api_key=made%2Dup-secret'],
    ['postgres://me:made-up-secret@127.0.0.1/db'],
  ])('the secret in the arguments %s %s is masked', async (args, { client }) => {
    const entry = createScriptedEntry();
    client.world.servers = { s: { ...entry, args: [...entry.args, ...args] } };
    await client.call('s', 'say', { stream: 'stderr', text: 'Using made-up-secret and /x?token=other-secret&a=1\n' });
    await waitUntil(() => client.seen.log.some((line) => line.includes('Using')));
    expect(client.seen.log).toContain('[stderr] Using •••• and /x?token=••••&a=1');
    expect(client.seen.log.join()).not.toContain('up-secret');
  });
});

describe('the process tree', () => {
  const wrapped = () => {
    const { command, args, env } = createScriptedEntry();
    return posix ? { command: 'sh', args: ['-c', '"$0" "$1"; exit', command, ...args], env } : createScriptedEntry();
  };

  test.for([
    ['stop', false],
    ['stop', true],
    ['dispose', false],
  ] as const)(
    'is gone after %s, though a child ignores input and SIGTERM (in its own group: %s)',
    async ([how, detached], { client }) => {
      client.world.servers = { s: wrapped() };
      const pids = [(await client.call('s', 'about')).pid, await client.call('s', 'breed', { detached })];
      expect(pids.map(isAlive)).toEqual([true, true]);
      await (how === 'stop' ? client.stop('s') : client.pool.dispose());
      expect(pids.map(isAlive)).toEqual([false, false]);
    },
  );

  test('a crash leaves no child, and the server comes back on its next use', async ({ client, skip }) => {
    if (!posix) skip('Windows cannot find the children of a process that has ended.');
    client.world.servers = { s: createScriptedEntry() };
    const { pid } = await client.call('s', 'about');
    const child = await client.call('s', 'breed', {});
    process.kill(pid, 'SIGKILL');
    await waitUntil(async () => (await client.getServerState('s')).kind === 'failed');
    expect((await client.call('s', 'about')).pid).not.toBe(pid);
    expect(isAlive(child)).toBe(false);
  });

  test('is gone after the editor itself is killed', async ({ client, skip }) => {
    if (!posix) skip('The guard is a POSIX shell.');
    const program = path.join(import.meta.dirname, '../../support/servers/window.ts');
    const env = { ...process.env, TMPDIR: client.root };
    const editor = spawn(process.execPath, [program], { env, stdio: ['ignore', 'pipe', 'inherit'] });
    const pids = JSON.parse(String(await once(editor.stdout, 'data')));
    expect(pids.map(isAlive)).toEqual([true, true]);
    editor.kill('SIGKILL');
    await waitUntil(() => !pids.some(isAlive));
  });
});

describe('the version probe', () => {
  test('parallel first calls share one launch, in either era', async ({ client }) => {
    const env = { LAUNCHES: client.launchesFile };
    client.world.servers = { old: createScriptedEntry(env), new: createModernEntry(env) };
    await Promise.all(['old', 'old', 'new', 'new'].map((server) => client.call(server, 'about')));
    expect(client.launches()).toHaveLength(2);
    expect((await client.getServerState('old')).connection.protocolVersion).toBe('2025-11-25');
    expect((await client.getServerState('new')).connection.protocolVersion).toBe('2026-07-28');
  });

  test.for([
    ['hang', 1],
    ['die', 2],
  ] as const)(
    'a server that will %s on it connects, and is not probed again',
    async ([fault, launches], { client }) => {
      client.world.servers = {
        s: createScriptedEntry({ LAUNCHES: client.launchesFile }, { 'server/discover': fault }),
      };
      await client.call('s', 'echo');
      expect(client.launches()).toHaveLength(launches);
      await client.stop('s');
      expect((await client.call('s', 'about')).received).not.toContain('server/discover');
    },
  );

  test('a slow server of the modern era alone still connects, in one launch', async ({ client }) => {
    client.world.servers = { s: createModernEntry({ LAUNCHES: client.launchesFile, START_DELAY_MS: 3200 }) };
    await client.call('s', 'about');
    expect(client.launches()).toHaveLength(1);
  });

  test('a slow start shows progress and can be cancelled', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry({ LAUNCHES: client.launchesFile }, { start: 'hang' }) };
    const call = getRejectionDetails(client.call('s', 'echo'));
    const pid = await waitUntil(() => client.launches()[0]);
    expect((await client.getServerState('s')).kind).toBe('starting');
    client.seen.starts[0].cancel();
    expect(await call).toMatchObject({ code: 'startCancelled' });
    await client.seen.starts[0].settled;
    await waitUntil(() => !isAlive(pid!));
    expect((await client.getServerState('s')).kind).toBe('stopped');
  });

  test('a start that nobody waits for any more is ended', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry({ LAUNCHES: client.launchesFile }, { start: 'hang' }) };
    const controller = new AbortController();
    const call = client.call('s', 'echo', {}, { signal: controller.signal });
    const pid = await waitUntil(() => client.launches()[0]);
    controller.abort();
    await expect(call).rejects.toBe(controller.signal.reason);
    await waitUntil(() => !isAlive(pid!));
  });
});
