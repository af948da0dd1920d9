import { describe, expect } from 'vitest';
import { createScriptedEntry } from '../support/servers/entries.ts';
import { isAlive } from '../support/servers/isAlive.ts';
import { getRejectionDetails, test, waitUntil } from './fixtures.ts';

describe('a config that changes', () => {
  test('saved unchanged, reordered or with another entry added, nothing restarts', async ({ client }) => {
    const { command, args } = createScriptedEntry();
    client.write('.mcp.json', { mcpServers: { s: { command, args, env: { A: '1', B: '2' } } } });
    const { pid } = await client.call('s', 'about');
    client.write(
      '.mcp.json',
      `// Saved again\n${JSON.stringify({ mcpServers: { t: {}, s: { env: { B: '2', A: '1' }, args, command } } })}`,
    );
    expect((await client.call('s', 'about')).pid).toBe(pid);
  });

  test('open calls finish in the old process, and new ones get the new', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry({ V: 'old' }) };
    const { pid } = await client.call('s', 'about');
    let ticks = 0;
    const open = client.call('s', 'tick', { times: 20, everyMs: 20 }, { onProgress: () => ticks++ });
    await waitUntil(() => ticks);
    client.world.servers = { s: createScriptedEntry({ V: 'new' }) };
    expect((await client.call('s', 'about')).env.V).toBe('new');
    await open;
    await waitUntil(() => !isAlive(pid));
  });

  test('a server that is removed while it starts is not started again', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry({ LAUNCHES: client.launchesFile }, { start: 'hang' }) };
    const details = getRejectionDetails(client.call('s', 'echo'));
    await waitUntil(() => client.launches().length);
    client.world.servers = {};
    await client.pool.refresh();
    expect(await details).toMatchObject({ code: 'serverStopped' });
  });

  test('a removed server is ended', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry() };
    const { pid } = await client.call('s', 'about');
    client.world.servers = {};
    await client.pool.refresh();
    await waitUntil(() => !isAlive(pid));
  });
});

test('the bundled server keeps its identity, follows the folders and works in Restricted Mode', async ({ client }) => {
  client.world.isTrusted = false;
  expect((await client.call('precis', 'about')).args).toEqual(['--folder', client.workspace]);
  client.world.folders = [{ name: 'root', path: client.root }];
  expect((await client.call('precis', 'about')).args).toEqual(['--folder', client.root]);

  for (const extra of [{}, { source: 'workspace' }, { report: { source: 'workspace' } }]) {
    await client.call('precis', 'sample', { texts: ['a'], ...extra });
  }
  expect(client.seen.samples.map(({ origin }) => origin.calls[0].folders)).toEqual([[], [client.root], [client.root]]);
  expect(client.seen.samples[0].origin.server).toEqual({ name: 'precis', identity: 'bundled' });
});
