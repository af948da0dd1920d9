import type { RequestListener } from 'node:http';
import { describe, expect, onTestFinished } from 'vitest';
import { extractSecrets } from '../../../src/mcp/config/drafts.ts';
import { createSamplingResult, NEVER_ABORTED } from '../../support/servers/host.ts';
import {
  listen,
  createModernHttpHandler,
  createLegacyHttpHandler,
  createLegacySseHandler,
} from '../../support/servers/http.ts';
import { holdSamples, getRejectionDetails, test, waitUntil } from '../fixtures.ts';

async function serveHandler(client: any, handler: RequestListener, entry = {}) {
  const site = await listen(handler);
  onTestFinished(site.close);
  client.world.servers = { s: { url: `${site.origin}/mcp`, ...entry } };
  return site;
}

describe('transports', () => {
  test.for([
    ['streamableHttp', createModernHttpHandler, '2026-07-28'],
    [undefined, createModernHttpHandler, '2026-07-28'],
    ['streamable-http', createLegacyHttpHandler, '2025-11-25'],
    [undefined, createLegacyHttpHandler, '2025-11-25'],
    ['sse', createLegacySseHandler, '2025-11-25'],
    [undefined, createLegacySseHandler, '2025-11-25'],
  ] as const)('type %s connects and samples (%$)', async ([type, handler, version], { client }) => {
    const site = await serveHandler(client, handler(), { type, headers: { 'X-Team': '${input:team}' } });
    expect(await client.call('s', 'sample', { texts: ['a'] })).toEqual({ a: createSamplingResult('An answer') });
    expect((await client.getServerState('s')).connection.protocolVersion).toBe(version);
    expect(new Set(site.requests.map(({ headers }) => headers['x-team']))).toEqual(new Set(['typed-team']));
  });

  test('a server that fails on the probe connects with the legacy handshake', async ({ client }) => {
    const older = createLegacyHttpHandler();
    await serveHandler(client, (request, response) =>
      request.headers['mcp-method'] ? response.writeHead(500).end() : older(request, response),
    );
    expect(await client.call('s', 'about')).toEqual({});
  });

  test('an expired session is replaced, and a stop ends it', async ({ client }) => {
    const site = await serveHandler(client, createLegacyHttpHandler());
    await client.call('s', 'about');
    site.handler = createLegacyHttpHandler();
    expect(await client.call('s', 'about')).toEqual({});
    site.requests.length = 0;
    await client.stop('s');
    expect(site.requests.map(({ method }) => method)).toContain('DELETE');
  });

  test('a list that changed while its subscription was closed is read again, and followed again', async ({
    client,
  }) => {
    const site = await serveHandler(client, createModernHttpHandler());
    const asked = (method) => site.requests.filter(({ headers }) => headers['mcp-method'] === method).length;
    const names = async () => (await client.pool.listTools('s', NEVER_ABORTED)).map(({ name }) => name);
    await names();
    await waitUntil(() => asked('subscriptions/listen') === 1);
    site.handler = createModernHttpHandler((server) => server.registerTool('added', {}, () => ({ content: [] })));
    expect(await names()).not.toContain('added');
    site.cut();
    await waitUntil(async () => (await names()).includes('added'));
    await waitUntil(() => asked('subscriptions/listen') === 2);
    await names();
    expect(asked('tools/list')).toBe(2);
  });

  test('a server that refuses the subscription is not asked again for each call', async ({ client }) => {
    const newer = createModernHttpHandler();
    const site = await serveHandler(client, (request, response) =>
      request.headers['mcp-method'] === 'subscriptions/listen'
        ? response.writeHead(405).end()
        : newer(request, response),
    );
    for (let calls = 0; calls < 3; calls++) await client.call('s', 'log');
    const methods = site.requests.map(({ headers }) => headers['mcp-method']);
    expect(methods.filter((method) => /^(subscriptions.listen|tools.list)$/.test(String(method)))).toHaveLength(2);
  });

  test.for([createLegacyHttpHandler, createLegacySseHandler])(
    'an interrupted stream fails its call and withdraws its question (%$)',
    async (handler, { client }) => {
      const site = await serveHandler(client, handler());
      const held = holdSamples(client);
      const details = getRejectionDetails(client.call('s', 'sample'));
      await waitUntil(() => held.length);
      site.cut();
      expect(await details).toMatchObject({ code: 'connectionLost' });
      expect(held[0]!.origin.signal.aborted).toBe(true);
      expect(await client.call('s', 'about')).toEqual({});
    },
  );

  test('a call that is already running is not sent again when another finds the session gone', async ({ client }) => {
    const site = await serveHandler(client, createLegacyHttpHandler());
    const held = holdSamples(client);
    const running = client.call('s', 'sample');
    await waitUntil(() => held.length);
    const { handler } = site;
    site.handler = (_request, response) => {
      site.handler = handler;
      response.writeHead(400).end();
    };
    await client.call('s', 'about');
    held[0]!.answer('Once');
    expect([await running, held.length]).toEqual([{ a: createSamplingResult('Once') }, 1]);
  });

  test.for([undefined, 'sse'])('a closed port is named (type %s)', async (type, { client }) => {
    (await serveHandler(client, () => {}, { type })).close();
    expect(await getRejectionDetails(client.call('s', 'about'))).toMatchObject({
      code: 'serverUnreachable',
      detail: expect.stringContaining('ECONNREFUSED'),
    });
  });

  const answering =
    (status: number, type: string, body: string): RequestListener =>
    (_request, response) =>
      response.writeHead(status, { 'content-type': type }).end(body);

  test.for<[object, RequestListener]>([
    [{ code: 'httpRefused', status: 404 }, answering(404, 'text/html', 'No')],
    [{ code: 'httpRefused', status: 503 }, answering(503, 'text/html', 'No')],
    [{ code: 'httpRefused', status: 401 }, answering(401, 'text/html', 'No')],
    [{ code: 'serverError' }, answering(200, 'text/html', '<h1>Welcome</h1>')],
    [{ code: 'messageTooDeep' }, answering(200, 'application/json', '['.repeat(100_000))],
    [{ code: 'messageTooLarge' }, answering(200, 'text/event-stream', `data: ${'x'.repeat(34_000_000)}`)],
  ])('%j', async ([details, handler], { client }) => {
    await serveHandler(client, handler, { headers: { Authorization: 'Bearer made-up' } });
    expect(await getRejectionDetails(client.call('s', 'about'))).toMatchObject(details);
  });

  test('a key extracted from the URL arrives as it was written', async ({ client }) => {
    const site = await serveHandler(client, createModernHttpHandler());
    const { entry, answers } = extractSecrets({ url: `${site.origin}/mcp?api_key=made%2Bup=&a=1` });
    client.world.servers = { s: entry };
    client.host.promptForInput = async (_server, { id }) => answers.get(id);
    await client.call('s', 'about');
    expect(site.requests[0]!.url).toBe('/mcp?api_key=made%2Bup=&a=1');
    expect(JSON.stringify([entry, client.seen.log])).not.toContain('made');
  });

  test('a redirect to another origin is not followed', async ({ client }) => {
    const other = await serveHandler(client, createModernHttpHandler());
    await serveHandler(client, (_request, response) => response.writeHead(307, { location: other.origin }).end(), {
      headers: { 'X-Key': 'made-up' },
    });
    expect(await getRejectionDetails(client.call('s', 'about'))).toMatchObject({ code: 'httpRefused', status: 307 });
    expect(other.requests).toEqual([]);
  });
});
