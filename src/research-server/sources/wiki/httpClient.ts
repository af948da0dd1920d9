import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { EnvHttpProxyAgent, Headers } from 'undici';
import { memoize } from '../../../common/scheduling.ts';
import { getErrorMessage, getRootCause } from '../../../common/errors.ts';
import { parseRetryAfterMs } from '../../../common/retryAfter.ts';
import { ResearchError } from '../../errors.ts';

/** The abort signal and the remaining HTTP request budget of one retrieval. */
export interface WikiRequestContext {
  readonly signal: AbortSignal;
  requestsLeft: number;
  /** Sent as `Accept-Language`, which makes a wiki convert an article to one script. */
  readonly variant?: string;
  /** A speculative request, which `get` reuses if its URL matches. */
  prefetched?: { readonly href: string; readonly result: Promise<HttpResponse>; readonly controller: AbortController };
}

export interface HttpResponse {
  /** The URL for later requests. Only a permanent redirect changes it. */
  readonly url: URL;
  readonly status: number;
  readonly headers: Headers;
  readonly body: string;
}

const DEFAULT_TIMEOUT_MS = 20_000;
const TIMEOUT_DETAIL = 'timeout after';
const MAX_MEGABYTES = 20;
const DEFAULT_RETRY_SECONDS = 5;

/** Loaded lazily: it takes a quarter of the startup time, and `tools/list` does not need it. */
export const loadHttpClient = memoize(() => import('undici'));

/** Sends requests to the wikis of one URL template, with proxy support and rate limiting. */
export class WikiHttpClient {
  readonly #userAgent: string;
  readonly #timeoutMs: number;
  readonly #requestQueue: PQueue;
  readonly #actionApiQueue: PQueue;
  readonly isWikimedia: boolean;
  #agent: EnvHttpProxyAgent | undefined;
  #backoffUntil = 0;

  constructor(userAgent: string, isWikimedia: boolean, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.#timeoutMs = timeoutMs;
    this.#userAgent = userAgent;
    this.isWikimedia = isWikimedia;
    this.#requestQueue = new PQueue({
      concurrency: 3,
      ...(isWikimedia && { interval: 1000, intervalCap: 4, strict: true }),
    });
    this.#actionApiQueue = new PQueue({ concurrency: isWikimedia ? 1 : 3 });
  }

  /** Sends a speculative request. Its redirects and errors are ignored unless `get` is called with `url`. */
  prefetch(url: URL, context: WikiRequestContext): void {
    const controller = new AbortController();
    const result = this.#request(url, context, AbortSignal.any([context.signal, controller.signal]));
    result.catch(() => {});
    context.prefetched = { href: url.href, result, controller };
  }

  /** Resolves to a response with status 200 or 404. Throws a `ResearchError` for any other result. */
  async get(url: URL, context: WikiRequestContext, canRetry = true): Promise<HttpResponse> {
    const { host } = url;
    const { signal } = context;
    const hasRetry = (): boolean => canRetry && context.requestsLeft > 0;
    let result: HttpResponse;
    try {
      result = await (takePrefetched(url, context) ?? this.#request(url, context, signal));
    } catch (error) {
      if (isConnectionError(error) && hasRetry()) return this.get(url, context, false);
      throw error;
    }
    const { status } = result;
    const location = result.headers.get('location');
    if (status === 200 || status === 404) return result;
    if (status === 403) throw new ResearchError({ code: 'wikiForbidden', host });
    if (status >= 300 && status < 400 && location) {
      const redirected = await this.get(resolveRedirect(url, location), context, canRetry);
      return status === 301 || status === 308 ? redirected : { ...redirected, url };
    }
    if ([500, 502, 504].includes(status) && hasRetry()) return this.get(url, context, false);
    if (status !== 429 && status !== 503) throw createWikiError(url, `HTTP ${status}`);

    const seconds = getRetryDelaySeconds(result.headers);
    if (hasRetry() && seconds <= DEFAULT_RETRY_SECONDS) {
      await sleep(seconds * 1000, undefined, { signal });
      return this.get(url, context, false);
    }
    if (status === 503) throw createWikiError(url, 'HTTP 503');
    throw new ResearchError({ code: 'wikiRateLimited', host, retryAfterSeconds: seconds });
  }

  async #request(url: URL, context: WikiRequestContext, signal: AbortSignal): Promise<HttpResponse> {
    if (context.requestsLeft-- <= 0) throw createWikiError(url, 'too many redirects or retries');
    const enqueueRequest = (): Promise<HttpResponse> =>
      this.#requestQueue.add(() => this.#send(url, signal, context.variant), { signal });
    return url.pathname.endsWith('/api.php') ? this.#actionApiQueue.add(enqueueRequest, { signal }) : enqueueRequest();
  }

  async #send(url: URL, signal: AbortSignal, variant?: string): Promise<HttpResponse> {
    const backoffMs = this.#backoffUntil - Date.now();
    if (backoffMs > DEFAULT_RETRY_SECONDS * 1000) {
      throw new ResearchError({
        code: 'wikiRateLimited',
        host: url.host,
        retryAfterSeconds: Math.ceil(backoffMs / 1000),
      });
    }
    if (backoffMs > 0) await sleep(backoffMs, undefined, { signal });
    const timeout = AbortSignal.timeout(this.#timeoutMs);
    try {
      const { EnvHttpProxyAgent, fetch } = await loadHttpClient();
      // Three concurrent requests gain little from HTTP/2, and error handling is tested on HTTP/1.1.
      this.#agent ??= new EnvHttpProxyAgent({ proxyTunnel: false, allowH2: false });
      const response = await fetch(url, {
        dispatcher: this.#agent,
        headers: {
          'user-agent': this.#userAgent,
          'accept-encoding': 'gzip',
          ...(variant && { 'accept-language': variant }),
        },
        redirect: 'manual',
        signal: AbortSignal.any([signal, timeout]),
      });
      if (this.isWikimedia && response.status === 429) {
        this.#backoffUntil = Math.max(this.#backoffUntil, Date.now() + getRetryDelaySeconds(response.headers) * 1000);
      }
      const body = response.body ? await text(limitBodySize(response.body, url)) : '';
      return { url, status: response.status, headers: response.headers, body };
    } catch (error) {
      if (signal.aborted || error instanceof ResearchError) throw error;
      const detail = timeout.aborted
        ? `${TIMEOUT_DETAIL} ${this.#timeoutMs / 1000} s`
        : getErrorMessage(getRootCause(error));
      throw new ResearchError({ code: 'wikiUnreachable', host: url.host, detail });
    }
  }
}

export function createWikiError({ host }: URL, detail: string): ResearchError {
  return new ResearchError({ code: 'wikiFailed', host, detail });
}

/** A timeout is excluded, since a retry would double the wait. */
function isConnectionError(error: unknown): boolean {
  return (
    error instanceof ResearchError &&
    error.details.code === 'wikiUnreachable' &&
    !error.details.detail.startsWith(TIMEOUT_DETAIL)
  );
}

function getRetryDelaySeconds(headers: Headers): number {
  return Math.ceil((parseRetryAfterMs(headers) ?? DEFAULT_RETRY_SECONDS * 1000) / 1000);
}

function takePrefetched(url: URL, context: WikiRequestContext): Promise<HttpResponse> | undefined {
  const { prefetched } = context;
  if (prefetched?.href !== url.href) return undefined;
  context.prefetched = undefined;
  return prefetched.result;
}

async function* limitBodySize(body: AsyncIterable<Uint8Array>, url: URL): AsyncGenerator<Uint8Array> {
  let byteCount = 0;
  for await (const bytes of body) {
    byteCount += bytes.length;
    if (byteCount > MAX_MEGABYTES * 1e6) throw createWikiError(url, `the page is larger than ${MAX_MEGABYTES} MB`);
    yield bytes;
  }
}

/** Allows only a same-origin redirect or an upgrade to HTTPS. */
function resolveRedirect(from: URL, location: string): URL {
  const target = URL.parse(location, from.href);
  if (target && [from.origin, `https://${from.host}`].includes(target.origin)) return target;
  throw createWikiError(from, `it redirects to another host, ${target?.host ?? 'whose URL is invalid'}`);
}
