import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { FetchLike } from '@modelcontextprotocol/client';

const REQUEST_CREATED_CHANNEL = 'undici:request:create';

interface UndiciRequest {
  readonly origin: string | URL;
  /** An absolute URL when the request goes to a proxy without a tunnel. */
  readonly path: string;
  headersTimeout?: number;
  bodyTimeout?: number;
}

/**
 * Turns off undici's 300 s `headersTimeout` and `bodyTimeout`, so that a call's own watchdog decides.
 *
 * A `dispatcher` cannot do this. The editor's `fetch` replaces it with an agent that has the default timeouts, and
 * skips the user's proxy for it when `http.proxySupport` is `on`. A request's own values override those of any agent.
 */
export function disableIdleTimeouts(fetch: FetchLike): FetchLike {
  return async (url, init) => {
    const { origin, pathname, search } = new URL(url);
    const target = origin + pathname + search;
    const clearTimeouts = (event: unknown): void => {
      const { request } = event as { request: UndiciRequest };
      if (request.path !== target && String(request.origin).replace(/\/$/, '') + request.path !== target) return;
      request.headersTimeout = 0;
      request.bodyTimeout = 0;
    };
    subscribe(REQUEST_CREATED_CHANNEL, clearTimeouts);
    try {
      return await fetch(url, init);
    } finally {
      unsubscribe(REQUEST_CREATED_CHANNEL, clearTimeouts);
    }
  };
}
