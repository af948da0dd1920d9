// Every host name resolves to this file's loopback server. The injected classifier decides which lookups are private.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { fetchPage, type PageFetchOptions } from '../../../src/research/collection/pageFetcher.ts';

const requests: { url: string; headers: IncomingHttpHeaders }[] = [];
const lookups: string[] = [];
const server = createServer(({ url = '', headers }, response) => {
  requests.push({ url, headers });
  const { pathname, search } = new URL(url, 'http://127.0.0.1');
  const routes: Record<string, () => unknown> = {
    '/page': () => response.writeHead(200, { 'content-type': 'text/html; charset=gbk' }).end('text'),
    '/redirect': () => response.writeHead(302, { location: search.slice(1), 'set-cookie': 'id=1' }).end(),
    '/loop': () => response.writeHead(307, { location: '/loop' }).end(),
    '/brotli': () => response.writeHead(200, { 'content-encoding': 'br' }).end(brotliCompressSync('%PDF-1.7')),
    '/bomb': () => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(2e6))),
    '/corrupt': () => response.writeHead(200, { 'content-encoding': 'gzip' }).end('not gzip'),
    '/truncated': () => response.writeHead(200, { 'content-length': 99 }).write('part', () => response.destroy()),
    '/video': () => response.writeHead(200, { 'content-type': 'video/mp4' }).write('frame'),
    '/stalled': () => response.writeHead(200).write('part'),
  };
  (routes[pathname] ?? (() => response.writeHead(404).end()))();
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = server.address() as AddressInfo;
afterAll(() => void server.close().closeAllConnections());
beforeEach(() => void (requests.length = lookups.length = 0));

const createUrl = (host: string, path: string) => `http://${host}:${port}${path}`;
const createRedirectUrl = (host: string, target: string) => createUrl(host, `/redirect?${target}`);
const decodeBlob = (blob = '') => Buffer.from(blob, 'base64').toString();

function fetchFromLoopback(
  url: string,
  options: Partial<PageFetchOptions> = {},
  signal = new AbortController().signal,
) {
  return fetchPage(url, signal, {
    resolveHost: async (hostname) => {
      lookups.push(hostname);
      if (hostname === 'unknown.localhost') throw new Error('ENOTFOUND');
      return [{ address: '127.0.0.1', family: 4 }];
    },
    isPrivateAddress: () => lookups.at(-1) === 'private.localhost',
    ...options,
  });
}

test('follows a redirect with one lookup for each hop, sends no cookie, and keeps the charset', async () => {
  const url = createUrl('other.localhost', '/page');
  const page = await fetchFromLoopback(createRedirectUrl('public.localhost', url));
  expect(page).toMatchObject({ url, mimeType: 'text/html; charset=gbk' });
  expect(decodeBlob(page.blob)).toBe('text');
  expect(lookups).toEqual(['public.localhost', 'other.localhost']);
  expect(requests[1]!.headers).not.toHaveProperty('cookie');
});

test('decompresses a body, and recognizes an unlabelled PDF', async () => {
  const page = await fetchFromLoopback(createUrl('public.localhost', '/brotli'));
  expect([page.mimeType, decodeBlob(page.blob)]).toEqual(['application/pdf', '%PDF-1.7']);
});

test('a private host may redirect to a private host, but not through a public one', async () => {
  const target = createUrl('private.localhost', '/page');
  const indirect = createRedirectUrl('private.localhost', createRedirectUrl('public.localhost', target));
  await expect(fetchFromLoopback(indirect)).rejects.toMatchObject({ details: { code: 'pageRedirectPrivate', target } });
  expect(requests).toHaveLength(2);
  expect(await fetchFromLoopback(createRedirectUrl('private.localhost', target))).toMatchObject({ url: target });
});

test('refuses a host that resolves to a private address on the second hop', async () => {
  const page = fetchFromLoopback(createRedirectUrl('public.localhost', '/page'), {
    isPrivateAddress: () => lookups.length > 1,
  });
  await expect(page).rejects.toMatchObject({ details: { code: 'pageRedirectPrivate' } });
  expect(requests).toHaveLength(1);
});

test.each(['127.0.0.1', '2130706433', '[::ffff:127.0.0.1]'])('classifies the redirect target %s', async (host) => {
  let checkCount = 0;
  const page = fetchFromLoopback(createRedirectUrl('public.localhost', createUrl(host, '/page')), {
    isPrivateAddress: (address) => ++checkCount > 1 && ['127.0.0.1', '::ffff:7f00:1'].includes(address),
  });
  await expect(page).rejects.toMatchObject({ details: { code: 'pageRedirectPrivate' } });
  expect(requests).toHaveLength(1);
});

test.each([
  ['/missing', { code: 'pageHttpError', status: 404 }],
  ['/loop', { code: 'pageRedirectLimit' }],
  ['/bomb', { code: 'pageTooLarge', megabytes: 1 }],
  ['/corrupt', { code: 'pageUnreachable', detail: 'incorrect header check' }],
  ['/truncated', { code: 'pageUnreachable' }],
  ['/video', { code: 'pageTypeUnsupported', type: 'video/mp4' }],
  ['/redirect?data:text/plain,x', { code: 'pageRedirectInvalid' }],
  [`/redirect?${createUrl('user:key@public.localhost', '/page')}`, { code: 'pageRedirectInvalid' }],
  [`/redirect?${createUrl('unknown.localhost', '/page')}`, { code: 'pageRedirectUnresolved' }],
])('names the cause of error %#', async (path, details) => {
  const page = fetchFromLoopback(createUrl('public.localhost', path), { maxBytes: 1e6 });
  await expect(page).rejects.toMatchObject({ details });
});

test('sends nothing for a URL with credentials or an unknown host', async () => {
  await expect(fetchFromLoopback(createUrl('user:key@public.localhost', '/page'))).rejects.toMatchObject({
    details: { code: 'pageUrlHasCredentials' },
  });
  await expect(fetchFromLoopback(createUrl('unknown.localhost', '/page'))).rejects.toMatchObject({
    details: { code: 'pageUnreachable', detail: 'ENOTFOUND' },
  });
  expect(requests).toEqual([]);
});

test('a stalled body ends with the timeout or with the abort reason', async () => {
  const url = createUrl('public.localhost', '/stalled');
  await expect(fetchFromLoopback(url, { timeoutMs: 100 })).rejects.toMatchObject({ details: { code: 'pageTimeout' } });
  const controller = new AbortController();
  server.once('request', () => controller.abort('cancelled'));
  await expect(fetchFromLoopback(url, {}, controller.signal)).rejects.toBe('cancelled');
});
