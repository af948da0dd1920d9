import path from 'node:path';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { NEVER_ABORTED } from '../support/servers/host.ts';
import { listen, createLegacyHttpHandler } from '../support/servers/http.ts';
import { createNullableServer, FREE_FORM, PROPERTIES } from '../support/servers/nullable.ts';
import { startProtectedServer } from '../support/servers/oauth.ts';
import { createWireServer } from '../support/servers/wire.ts';
import { getRejectionDetails, test } from './fixtures.ts';

const TEXT = { type: 'text', text: 'Hello' };

async function createEntry(mode: string, era: string) {
  const file = path.join(import.meta.dirname, '../support/servers/nullable.ts');
  if (mode === 'stdio') return { command: process.execPath, args: [file, era] };
  const site = await listen(createWireServer(mode, createNullableServer(era)));
  onTestFinished(site.close);
  return { type: mode === 'sse' ? 'sse' : 'http', url: site.origin };
}

describe.for([
  ['stdio', 'legacy'],
  ['stdio', 'modern'],
  ['event-stream', 'legacy'],
  ['event-stream', 'modern'],
  ['get-stream', 'legacy'],
  ['json', 'modern'],
  ['sse', 'legacy'],
])('%s in the %s era', ([mode, era]) => {
  test('null is absent in protocol fields, and free-form data is unchanged', async ({ client }) => {
    client.world.servers = { s: await createEntry(mode, era) };
    const elicit = (client.host.elicit = vi.fn<any>(async () => ({ action: 'decline' })));
    const connection = await (await client.pool.getServer('s')).useConnection(NEVER_ABORTED, async (opened) => opened);
    const options = { signal: NEVER_ABORTED, call: { id: 'call', tool: 'test' } } as any;

    expect(await connection.list('tools', NEVER_ABORTED)).toEqual([
      { name: 'data', inputSchema: { type: 'object', properties: PROPERTIES } },
    ]);
    expect(await connection.list('prompts', NEVER_ABORTED)).toEqual([{ name: 'greet', arguments: [{ name: 'who' }] }]);
    expect(await connection.list('resources', NEVER_ABORTED)).toEqual([]);
    expect(await connection.getPrompt('greet', {}, options)).toEqual({ messages: [{ role: 'user', content: TEXT }] });
    expect((await connection.readResource('a://b', options)).contents).toEqual([{ uri: 'a://b', blob: 'AA==' }]);
    expect(await client.callTool('s', 'empty')).toEqual({ content: [] });
    expect(await client.callTool('s', 'ask')).toEqual({ content: [TEXT], structuredContent: FREE_FORM });
    expect(client.seen.samples[0].params).toEqual({
      messages: [
        { role: 'user', content: TEXT },
        { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'find', input: FREE_FORM }] },
        { role: 'user', content: [{ type: 'tool_result', toolUseId: 'a', content: [] }] },
      ],
      maxTokens: 20,
      modelPreferences: {},
      metadata: FREE_FORM,
      _meta: {},
    });
    expect(elicit.mock.calls[0][0]).toHaveProperty('params.requestedSchema', {
      type: 'object',
      properties: { input: { type: 'string' } },
    });
  });

  test('an invalid response fails its request with the cause', async ({ client }) => {
    client.world.servers = { s: await createEntry(mode, era) };
    const causes = { badContent: 'content', badMeta: '_meta', notJson: 'not JSON', noResult: 'neither a result' };
    for (const [tool, cause] of Object.entries(causes)) {
      expect((await getRejectionDetails(client.callTool('s', tool))).detail).toContain(cause);
    }
  });

  if (era === 'modern') return;
  test('a notification with nulls arrives, and an invalid request is answered', async ({ client }) => {
    client.world.servers = { s: await createEntry(mode, era) };
    const onProgress = vi.fn<any>();
    await client.callTool('s', 'progress', {}, { onProgress });
    expect(onProgress).toHaveBeenCalledWith({ progress: 1 });
    expect((await client.callTool('s', 'badRequest')).structuredContent).toMatchObject({
      error: { code: -32600, message: expect.stringContaining('_meta') },
    });
  });
});

test.for([
  ['{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Bad body"}}', 'Bad body'],
  ['{"jsonrpc":"2.0","id":999,"result":{}}', 'no JSON-RPC response with id'],
])('the HTTP body %s fails the request that it answers', async ([body, cause], { client }) => {
  const onMessage = createNullableServer('legacy');
  const site = await listen(
    createWireServer('json', (message, send) =>
      message.method === 'tools/call' ? send(body) : onMessage(message, send),
    ),
  );
  onTestFinished(site.close);
  client.world.servers = { s: { url: site.origin } };
  expect((await getRejectionDetails(client.callTool('s', 'data'))).detail).toContain(cause);
});

test('null is absent in OAuth metadata, registration and token responses', async ({ client }) => {
  const server = await startProtectedServer(createLegacyHttpHandler());
  onTestFinished(server.close);
  const keys = ['scopes_supported', 'client_secret', 'redirect_uris', 'scope', 'id_token', 'expires_in', 'error'];
  const nulls = Object.fromEntries(keys.map((key) => [key, null]));
  for (const site of [server.issuer, server.resource]) {
    const { handler } = site;
    site.handler = (request, response) => {
      const end = response.end.bind(response);
      if (request.url !== '/mcp')
        response.end = (body) => end(body && JSON.stringify({ ...JSON.parse(body), ...nulls }));
      handler(request, response);
    };
  }
  client.world.servers = { s: { url: server.url } };
  expect(await client.call('s', 'about')).toEqual({});
  server.valid.access = 'expired';
  expect(await client.call('s', 'about')).toEqual({});
  expect(server.state).toMatchObject({ signIns: 1, refreshes: 1 });
});
