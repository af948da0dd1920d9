import { createServer, request as forward, type IncomingHttpHeaders } from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { mediaWiki, sharedWikipedia } from './tools.ts';
import { listen, startMediaWiki, type WikiEngine } from './wikiEngine.ts';
import { MAIN_PAGES, SMALL_PAGES } from './wikiPages.ts';
import { startMockWiki } from './wikiMock.ts';

export type InjectedWikiError =
  | { kind: 'forbidden' }
  | { kind: 'rateLimited'; retryAfterSeconds?: number }
  /** Accepts requests and never responds. */
  | { kind: 'stall' }
  | { kind: 'failArticle'; title: string };

export interface WikiRequest {
  /** The path and the query. */
  url: string;
  headers: IncomingHttpHeaders;
  /** The client disconnected before the response ended. */
  aborted: boolean;
}

export interface TestWiki extends WikiEngine {
  kind: 'mediawiki' | 'mock';
  requests: WikiRequest[];
  injectError(injectedError: InjectedWikiError | undefined): void;
  setLatency(milliseconds: number): void;
}

function startEngine(): Promise<WikiEngine> {
  if (!sharedWikipedia || !mediaWiki) return startMockWiki({ ...MAIN_PAGES, ...SMALL_PAGES });
  const saved = path.join(sharedWikipedia, 'html/en');
  const files = Object.keys(MAIN_PAGES).map((title) => path.join(saved, `${title}.html`));
  return startMediaWiki(sharedWikipedia, { language: 'en', files, pages: SMALL_PAGES });
}

/** An English wiki with "Mars", "Cat" and an ambiguous "Mercury", behind a proxy that logs and fails on demand. */
export async function startWiki(): Promise<TestWiki> {
  const engine = await startEngine();
  const requests: WikiRequest[] = [];
  let injectedError: InjectedWikiError | undefined;
  let latency = 0;

  const proxy = createServer(async (request, response) => {
    const entry = { url: request.url ?? '/', headers: request.headers, aborted: false };
    requests.push(entry);
    response.on('close', () => (entry.aborted = !response.writableEnded));
    if (latency) await sleep(latency);

    if (injectedError?.kind === 'stall') return;
    if (injectedError?.kind === 'forbidden') response.writeHead(403).end('Please set a user agent.');
    else if (injectedError?.kind === 'rateLimited') {
      response
        .writeHead(429, { 'retry-after': String(injectedError.retryAfterSeconds ?? 30) })
        .end('Too many requests.');
    } else if (
      injectedError &&
      entry.url.includes(`/${encodeURIComponent(injectedError.title.replaceAll(' ', '_'))}/html`)
    ) {
      response.writeHead(500).end('Internal error.');
    } else {
      forward(engine.url + entry.url, { headers: request.headers }, (upstream) => {
        upstream.pipe(response.writeHead(upstream.statusCode ?? 502, upstream.headers));
      })
        .on('error', () => response.destroy())
        .end();
    }
  });

  return {
    url: `http://127.0.0.1:${await listen(proxy)}`,
    kind: sharedWikipedia && mediaWiki ? 'mediawiki' : 'mock',
    requests,
    injectError: (next) => void (injectedError = next),
    setLatency: (milliseconds) => void (latency = milliseconds),
    async close() {
      proxy.close().closeAllConnections();
      await engine.close();
    },
  };
}
