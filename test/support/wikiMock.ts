import { createServer } from 'node:http';
import { listen, type WikiEngine } from './wikiEngine.ts';

const splitWords = (text: string): string[] =>
  text
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];
const getRedirectTarget = (wikitext = ''): string | undefined => /^#REDIRECT \[\[(.+)\]\]/.exec(wikitext)?.[1];

function toHtml(wikitext: string): string {
  const blocks = wikitext
    .replace(/<\/?nowiki>|__DISAMBIG__/g, '')
    .replaceAll('<', '&lt;')
    .split(/\n+/)
    .map((line) => {
      const heading = /^== (.+) ==$/.exec(line)?.[1];
      return heading ? `<h2 id="${heading.replaceAll(' ', '_')}">${heading}</h2>` : `<p>${line}</p>`;
    });
  return `<html><body>${blocks.join('')}</body></html>`;
}

/** A mock of the MediaWiki API subset that the server uses, for machines without MediaWiki. */
export async function startMockWiki(pages: Record<string, string>): Promise<WikiEngine> {
  function search(query: string | null): string[] {
    const queryWords = splitWords(query?.replaceAll(' OR ', ' ') ?? '');
    const minMatchCount = query?.includes(' OR ') ? 1 : Math.max(1, queryWords.length);
    return Object.entries(pages)
      .filter(([, text]) => !getRedirectTarget(text))
      .map(([title, text]) => ({
        title,
        found: queryWords.filter((word) => splitWords(`${title} ${text}`).includes(word)).length,
        inTitle: queryWords.filter((word) => splitWords(title).includes(word)).length,
      }))
      .filter(({ found }) => found >= minMatchCount)
      .sort((a, b) => b.found + b.inTitle - a.found - a.inTitle)
      .map(({ title }) => title);
  }

  function describePage(title: string, index: number): object {
    const text = pages[title];
    if (text === undefined) return { title, missing: true };
    return { title, index, ...(text.includes('__DISAMBIG__') && { pageprops: { disambiguation: '' } }) };
  }

  function query(parameters: URLSearchParams): object {
    const prefix = parameters.get('gpssearch');
    const named = prefix
      ? Object.keys(pages).filter((title) => title.startsWith(prefix))
      : parameters.get('titles')?.split('|');
    const titles =
      named?.map((title) => getRedirectTarget(pages[title]) ?? title) ?? search(parameters.get('gsrsearch'));
    return {
      pages: titles.map(describePage),
      redirects: named?.map((from) => ({ from, to: getRedirectTarget(pages[from]) })).filter(({ to }) => to),
      search: search(parameters.get('srsearch')).map((title) => ({ title })),
      general: { articlepath: '/wiki/$1', scriptpath: '/w', lang: 'en' },
      rightsinfo: { text: 'CC BY-SA 4.0', url: 'https://creativecommons.org/licenses/by-sa/4.0/' },
    };
  }

  const server = createServer((request, response) => {
    const url = new URL(request.url ?? '/', 'http://127.0.0.1');
    const text = pages[decodeURIComponent(/\/page\/(.+)\/html$/.exec(url.pathname)?.[1] ?? '').replaceAll('_', ' ')];
    if (url.pathname === '/w/api.php') response.end(JSON.stringify({ query: query(url.searchParams) }));
    else if (text) response.writeHead(200, { etag: '"1/mock"' }).end(toHtml(text));
    else response.writeHead(404).end();
  });
  return { url: `http://127.0.0.1:${await listen(server)}`, close: async () => void server.close() };
}
