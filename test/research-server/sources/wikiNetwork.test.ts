import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { createSecureServer } from 'node:http2';
import { connect } from 'node:net';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { WikiHttpClient } from '../../../src/research-server/sources/wiki/httpClient.ts';
import { createRequestContext, WikiSource } from '../../../src/research-server/sources/wiki/wikiSource.ts';
import { findOnPath } from '../../support/tools.ts';
import { listen } from '../../support/wikiEngine.ts';
import { SMALL_PAGES } from '../../support/wikiPages.ts';
import { startMockWiki } from '../../support/wikiMock.ts';
import { bundleServer, launchServer, createTempDirectory } from '../launch.ts';

let wiki;
beforeAll(async () => void (wiki = await startMockWiki(SMALL_PAGES)));
afterAll(() => wiki.close());

const { signal } = new AbortController();
const retrieveFromWiki = (url, query = 'Phobos', language = 'en') =>
  new WikiSource(url, 'test').retrieve({ query, language, signal });
const relayRequest = (url, response) =>
  forward(url, (answer) => answer.pipe(response.writeHead(answer.statusCode!))).end();

async function startServer(handler, server: any = createServer()) {
  onTestFinished(() => {
    server.close();
    server.closeAllConnections?.();
  });
  return `127.0.0.1:${await listen(server.on('request', handler))}`;
}

test('the wiki is reached through a proxy that has its own certificate', async (context) => {
  if (!findOnPath('openssl')) context.skip('OpenSSL, which makes the certificate, was not found.');
  const { directory, remove } = createTempDirectory();
  const server = bundleServer();
  onTestFinished(remove);
  onTestFinished(server.remove);
  const [key, cert] = [path.join(directory, 'key.pem'), path.join(directory, 'cert.pem')];
  const options = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=proxy -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...options.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });

  const secure = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert), allowHTTP1: true });
  const httpVersions = new Set<string>();
  const inspector = await startServer((request, response) => {
    httpVersions.add(request.httpVersion);
    relayRequest(wiki.url + request.url, response);
  }, secure);
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url!);
    const inner = connect(Number(inspector.split(':')[1]), '127.0.0.1');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    for (const end of [socket, inner]) end.on('error', () => end.destroy());
    socket.pipe(inner).pipe(socket);
  });
  const forwarded: string[] = [];
  const proxyUrl = `http://${await startServer(({ url }, response) => {
    forwarded.push(url);
    relayRequest(url, response);
  }, proxy)}`;
  // Only the proxy serves HTTPS for this URL.
  const wikiUrl = wiki.url.replace('http:', 'https:');
  async function runResearch(env, url = wikiUrl) {
    const session = await launchServer(server.file, url, { env });
    return session.research('Phobos').finally(session.close);
  }

  expect((await runResearch({ https_proxy: proxyUrl, NODE_EXTRA_CA_CERTS: cert })).text).toContain('Stickney');
  expect(tunnels[0]).toBe(new URL(wiki.url).host);
  expect([...httpVersions]).toEqual(['1.1']);
  const untrusted = { code: 'wikiUnreachable', detail: expect.stringContaining('certificate') };
  expect((await runResearch({ HTTPS_PROXY: proxyUrl })).errorDetails).toMatchObject(untrusted);
  tunnels.length = 0;
  expect((await runResearch({ HTTPS_PROXY: proxyUrl, NO_PROXY: '127.0.0.1' })).isError).toBe(true);
  expect(tunnels).toEqual([]);
  expect((await runResearch({ HTTP_PROXY: proxyUrl }, wiki.url)).text).toContain('Stickney');
  expect(forwarded).toContainEqual(expect.stringContaining(`${wiki.url}/w/api.php`));
});

test('a network error, an invalid URL and a site without a wiki API have distinct errors', async () => {
  const cut = await startServer((request) => request.socket.destroy());
  await expect(retrieveFromWiki(`http://${cut}`)).rejects.toMatchObject({
    details: { code: 'wikiUnreachable', host: cut },
  });
  await expect(retrieveFromWiki('wikipedia')).rejects.toMatchObject({ details: { code: 'badWikiUrl' } });
  const portal = await startServer((_, response) => response.end('<h1>Log in</h1>'));
  await expect(retrieveFromWiki(`http://${portal}`)).rejects.toThrow(/no MediaWiki API/);
  const broken = await startServer((_, response) => response.end('{"error":{"code":"x","info":"Search is off"}}'));
  await expect(retrieveFromWiki(`http://${broken}`)).rejects.toThrow(/Search is off/);
});

test('a redirect is followed on the same host only', async () => {
  const createRedirectHandler = (base) =>
    startServer(({ url }, response) =>
      url.startsWith('/moved')
        ? relayRequest(wiki.url + url.slice(6), response)
        : response.writeHead(301, { location: base + url }).end(),
    );
  expect((await retrieveFromWiki(`http://${await createRedirectHandler('/moved')}`)).subject?.source.title).toBe(
    'Phobos',
  );
  await expect(retrieveFromWiki(`http://${await createRedirectHandler(wiki.url)}`)).rejects.toThrow(
    /redirects to another host/,
  );
  await expect(retrieveFromWiki(`http://${await createRedirectHandler('')}`)).rejects.toThrow(/too many redirects/);
});

test('a permanent redirect applies to later requests', async () => {
  const asked: string[] = [];
  const host = await startServer(({ url }, response) => {
    asked.push(url);
    if (url.startsWith('/moved')) relayRequest(wiki.url + url.slice(6), response);
    else response.writeHead(301, { location: `/moved${url}` }).end();
  });
  // No page has this exact title, so the prefetch is unused and a title lookup is needed too.
  expect((await retrieveFromWiki(`http://${host}`, 'OLYMPUS MONS')).subject?.source.title).toBe('Olympus Mons');
  expect(asked.filter((url) => !url.startsWith('/moved'))).toHaveLength(2);
  expect(asked.length).toBeLessThanOrEqual(10);
});

test('a likely title is prefetched during the search, once, unless it is cached', async () => {
  const articles: string[] = [];
  const host = await startServer(async ({ url }, response) => {
    if (url.endsWith('/html')) articles.push(url);
    else await vi.waitUntil(() => articles.length > 0, 5000);
    relayRequest(wiki.url + url, response);
  });
  const own = new WikiSource(`http://${host}`, 'test');
  for (const query of ['phobos', 'Phobos']) {
    expect((await own.retrieve({ query, language: 'en', signal })).subject?.source.title).toBe('Phobos');
  }
  expect(articles.filter((url) => url.includes('/Phobos/'))).toHaveLength(1);
});

test('an unused prefetch can fail, stall or redirect without effect', async () => {
  const faults = [(r) => r.destroy(), () => {}, (r) => r.writeHead(302, { location: '/elsewhere' }).end()];
  for (const fault of faults) {
    const asked: string[] = [];
    const host = await startServer(({ url }, response) => {
      asked.push(url);
      if (url.includes('/PHOBOS/')) fault(response);
      else relayRequest(wiki.url + url, response);
    });
    expect(await retrieveFromWiki(`http://${host}`, 'PHOBOS')).toMatchObject({ subject: {}, notices: [] });
    expect(asked).toContain('/w/rest.php/v1/page/PHOBOS/html');
    expect(asked).not.toContain('/elsewhere');
  }
});

test('a temporary redirect is not remembered', async () => {
  let isDown = true;
  const host = await startServer(({ url }, response) => {
    if (url.startsWith('/maintenance')) response.end('{"error":{"code":"readonly"}}');
    else if (isDown) response.writeHead(302, { location: '/maintenance/index.php' }).end();
    else relayRequest(wiki.url + url, response);
  });
  const own = new WikiSource(`http://${host}`, 'test');
  await expect(own.retrieve({ query: 'Phobos', language: 'en', signal })).rejects.toThrow(/readonly/);
  isDown = false;
  expect((await own.retrieve({ query: 'Phobos', language: 'en', signal })).subject?.source.title).toBe('Phobos');
});

test('an unused prefetch that stalls is aborted', async () => {
  let isClosed = false;
  const host = await startServer(({ url }, response) =>
    url.includes('/PHOBOS/') ? response.on('close', () => (isClosed = true)) : relayRequest(wiki.url + url, response),
  );
  await retrieveFromWiki(`http://${host}`, 'PHOBOS');
  await expect.poll(() => isClosed, { timeout: 5000 }).toBe(true);
});

test('a prefetched article counts once against the request budget', async () => {
  let refusals = 2;
  const host = await startServer(({ url }, response) => {
    if (!url.includes('api.php') || refusals === 0) relayRequest(wiki.url + url, response);
    else if (refusals-- === 2) response.writeHead(503, { 'retry-after': '0' }).end();
    else response.end('{"error":{"code":"cirrussearch-too-busy-error"}}');
  });
  expect((await retrieveFromWiki(`http://${host}`, 'C')).documents).toHaveLength(3);
});

test('a wiki is found under another script path', async () => {
  const host = await startServer(({ url }, response) =>
    relayRequest(wiki.url + url.replace('/mediawiki', '/w'), response),
  );
  for (const wikiPath of ['/mediawiki', '/mediawiki/', '/mediawiki/api.php', '/mediawiki/index.php/Main_Page']) {
    expect((await retrieveFromWiki(`http://${host}${wikiPath}`)).subject?.source.title).toBe('Phobos');
  }
});

test('the search falls back to English, with a notice, when the requested language has no results', async () => {
  const french = await startMockWiki({ Chat: 'Le chat est un petit félin.' });
  onTestFinished(french.close);
  let requests = 0;
  const host = await startServer(({ url }, response) => {
    requests++;
    relayRequest((url.startsWith('/fr') ? french : wiki).url + url.slice(3), response);
  });
  const fallback = await retrieveFromWiki(`http://${host}/{lang}`, 'moon of Mars', 'fr');
  expect(fallback.notices).toEqual([{ code: 'englishSources', language: 'fr' }]);
  expect(fallback.documents[0].source).toMatchObject({ language: 'en', url: expect.stringContaining('/en/wiki/') });
  expect(requests).toBeLessThanOrEqual(10);
  expect((await retrieveFromWiki(`http://${host}/{lang}`, 'chat', 'fr')).notices).toEqual([]);
});

test('six requests reach English sources even when the API has to be found in both languages', async () => {
  const french = await startMockWiki({ Chat: 'Le chat est un petit félin.' });
  onTestFinished(french.close);
  const host = await startServer(({ url }, response) =>
    relayRequest(`${(url.startsWith('/fr') ? french : wiki).url}/w${url.slice(3)}`, response),
  );
  expect((await retrieveFromWiki(`http://${host}/{lang}`, 'Phobos', 'fr')).subject?.source.title).toBe('Phobos');
});

test('a topic that redirects to a section is not surveyed as the whole article', async () => {
  const query = { pages: [{ title: 'Phobos' }], redirects: [{ from: 'Limtoc', to: 'Phobos', tofragment: 'Craters' }] };
  const host = await startServer(({ url }, response) =>
    url.includes('titles=') ? response.end(JSON.stringify({ query })) : relayRequest(wiki.url + url, response),
  );
  const { subject, documents } = await retrieveFromWiki(`http://${host}`, 'Limtoc');
  expect([subject, documents[0].source.title]).toEqual([undefined, 'Phobos']);
});

test.each([
  ['ru', 'Кто открыл спутники Марса?', 'Марс', 'Планета.'],
  ['ko', '화성의 위성은 몇 개인가?', '화성', '행성.'],
  ['ar', 'أين يقع المريخ؟', 'مريخ', 'كوكب.'],
])('a question in %s finds an article that has its word in another form', async (language, question, title, text) => {
  const own = await startMockWiki({ [title]: text });
  onTestFinished(own.close);
  expect((await retrieveFromWiki(own.url, question, language)).documents[0].source.title).toBe(title);
});

test('a request is retried once after a short Retry-After', async () => {
  let refusals = 1;
  const host = await startServer(({ url }, response) =>
    refusals-- > 0 ? response.writeHead(429, { 'retry-after': '0' }).end() : relayRequest(wiki.url + url, response),
  );
  const retrieveAnswer = () => retrieveFromWiki(`http://${host}`, 'Where is Phobos?');
  expect((await retrieveAnswer()).documents).not.toEqual([]);
  refusals = 2;
  await expect(retrieveAnswer()).rejects.toMatchObject({ details: { code: 'wikiRateLimited' } });
});

test('a page past the size limit is refused, however well it compresses', async () => {
  const huge = gzipSync(Buffer.alloc(21e6, 'a'));
  const host = await startServer((_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(huge));
  await expect(retrieveFromWiki(`http://${host}`)).rejects.toThrow(/larger than 20 MB/);
});

test("Wikimedia's rate limits are kept: one search at a time, under five requests a second, and backoff after a 429", async () => {
  let [open, most, count, status] = [0, 0, 0, 200];
  const host = await startServer((_, response) => {
    count++;
    most = Math.max(most, ++open);
    setTimeout(() => response.writeHead(status, { 'retry-after': '60' }).end(String(open--)), 10);
  });
  const wikimedia = new WikiHttpClient('test', true);
  const sendRequest = () => wikimedia.get(new URL(`http://${host}/w/api.php`), createRequestContext(signal));
  const began = Date.now();
  await Promise.all(Array.from({ length: 5 }, sendRequest));
  expect(Date.now() - began).toBeGreaterThanOrEqual(990);
  expect(most).toBe(1);

  status = 429;
  await expect(sendRequest()).rejects.toThrow(/429/);
  await expect(sendRequest()).rejects.toThrow(/429/);
  expect(count).toBe(6);
});
