import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { parseArticle } from '../../../src/research-server/parsers/mediawiki/article.ts';
import { WikiHttpClient } from '../../../src/research-server/sources/wiki/httpClient.ts';
import { WikiSite } from '../../../src/research-server/sources/wiki/site.ts';
import { parseArticleUrl } from '../../../src/research-server/sources/wiki/titles.ts';
import { createRequestContext, WikiSource } from '../../../src/research-server/sources/wiki/wikiSource.ts';
import { listen } from '../../support/wikiEngine.ts';
import { startMockWiki } from '../../support/wikiMock.ts';

// What Wikipedia does and a plain MediaWiki does not.

const { signal } = new AbortController();

async function startServer(handler) {
  const server = createServer(handler);
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${await listen(server)}`;
}

async function startWikiWithPages(pages) {
  const wiki = await startMockWiki(pages);
  onTestFinished(wiki.close);
  return wiki.url;
}

test.each([301, 302, 307])("an article comes from Wikimedia's own path, through a %i", async (status) => {
  const paths: string[] = [];
  const baseUrl = await startServer(({ url }, response) => {
    if (paths.push(url) === 1) return response.writeHead(status, { location: 'AC%2FDC?redirect=no' }).end();
    const headers = { 'content-encoding': 'gzip', etag: 'W/"1234/0a1b-2c3d/view/html"' };
    return response.writeHead(200, headers).end(gzipSync('<section><p>A band.</p></section>'));
  });
  const site = new WikiSite(new WikiHttpClient('test', true), new URL(baseUrl), 'en');
  const document = await site.fetchArticle('AC/DC é?', createRequestContext(signal));
  expect(paths).toEqual(['/api/rest_v1/page/html/AC%2FDC_%C3%A9%3F', '/api/rest_v1/page/html/AC%2FDC?redirect=no']);
  expect(document).toMatchObject({ source: { revision: '1234' }, chunks: [{ text: 'A band.' }] });
});

test('a 429 for an unused prefetch still starts the backoff', async () => {
  let requests = 0;
  const baseUrl = await startServer((_, response) =>
    response.writeHead(429, { 'retry-after': `${60 * ++requests}` }).end(),
  );
  const host = new WikiHttpClient('test', true);
  const requestContext = createRequestContext(signal);
  host.prefetch(new URL(`${baseUrl}/guess`), requestContext);
  await requestContext.prefetched!.result;
  await expect(host.get(new URL(`${baseUrl}/other`), requestContext)).rejects.toThrow(/429/);
  expect(requests).toBe(1);
});

test('an acronym follows its redirect, and does not match the word with the same letters', async () => {
  const baseUrl = await startWikiWithPages({
    Ram: 'A ram is a male sheep.',
    RAM: '#REDIRECT [[Random-access memory]]',
    'Random-access memory': 'RAM holds working data.',
  });
  const findSubject = async (query) =>
    (await new WikiSource(baseUrl, 'test').retrieve({ query, language: 'en', signal })).subject?.source.title;
  expect(await findSubject('RAM')).toBe('Random-access memory');
  expect(await findSubject('ram')).toBe('Ram');
});

test('a broad topic leaves out articles that share only a word with it', async () => {
  const baseUrl = await startWikiWithPages({
    'Mercury (element)': 'Mercury is a liquid element.',
    Cat: 'Pouncing is an element of the hunt.',
    Thermometer: 'A thermometer may hold mercury.',
  });
  const { documents } = await new WikiSource(baseUrl, 'test').retrieve({
    query: 'Mercury (element)',
    language: 'en',
    signal,
  });
  expect(documents.map(({ source }) => source.title)).toEqual(['Mercury (element)', 'Thermometer']);
});

test('a meaning that was offered from English sources is read there', async () => {
  const wikis = {
    fr: await startWikiWithPages({ Fer: 'Le fer est un élément.' }),
    en: await startWikiWithPages({ 'Mercury (element)': 'Mercury is a liquid metal.' }),
  };
  const baseUrl = await startServer(async ({ url }, response) => {
    const answer = await fetch(wikis[url.slice(1, 3)] + url.slice(3));
    response.writeHead(answer.status).end(await answer.text());
  });
  const choice = {
    meaning: 'Mercury (element)',
    meanings: ['Mercury (element)', 'Mercury (planet)'],
    continuation: JSON.stringify({ language: 'en', requestsLeft: 2 }),
  };
  const retrieved = await new WikiSource(`${baseUrl}/{lang}`, 'test').retrieve({
    query: 'Mercury',
    language: 'fr',
    choice,
    signal,
  });
  expect(retrieved.subject?.source).toMatchObject({ title: 'Mercury (element)', language: 'en' });
  expect(retrieved.notices).toEqual([{ code: 'englishSources', language: 'fr' }]);
});

test('text that Parsoid keeps in an attribute, on wikis with several scripts, is read', async () => {
  const renderVariant = (data, tag = 'span') =>
    `<${tag} typeof="mw:LanguageVariant" data-mw-variant='${JSON.stringify(data).replaceAll('<', '&lt;')}'></${tag}>`;
  const twoway = [
    { l: 'zh-cn', t: '激光' },
    { l: 'zh-tw', t: '雷射' },
  ];
  const hidden = renderVariant({ add: true, twoway }, 'meta');
  const html = `<p>${hidden}${renderVariant({ twoway })}（${renderVariant({ disabled: { t: '<i>laser</i>' } })}）是光。</p>`;
  expect(await parseArticle(html)).toMatchObject([{ text: '激光（laser）是光。' }]);
});

test('the URL of a script variant resolves to its article', async () => {
  expect(parseArticleUrl('https://zh.wikipedia.org/zh-tw/%E7%81%AB%E6%98%9F')).toEqual({
    title: '火星',
    language: 'zh',
  });
  expect(parseArticleUrl('https://docs.example/zh-cn/guide')).toBeUndefined();
});
