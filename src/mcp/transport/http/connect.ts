import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  type FetchLike,
  SdkError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  type VersionNegotiationOptions,
} from '@modelcontextprotocol/client';
import { getErrorMessage } from '../../../common/errors.ts';
import type { HttpConfig } from '../../config/definition.ts';
import { getHttpStatus } from '../../errorMapping.ts';
import { isRequest } from '../../json.ts';
import {
  type TransportConnector,
  HANDSHAKE_OPTIONS,
  type ConnectionContext,
  type CreateClient,
} from '../../connectionContext.ts';
import { hasServerErrorCode, ServerError } from '../../errors.ts';
import { createGuardedFetch } from './fetch.ts';
import { disableIdleTimeouts } from './idleTimeouts.ts';
import { normalizeMcpResponses, normalizeOAuthResponses } from './normalize.ts';
import { OAuthSession } from '../../auth/session.ts';

const PROBE_TIMEOUT_MS = 5000;
const TERMINATE_TIMEOUT_MS = 1000;
/** The statuses with which an SSE-only server responds to a POST. */
const NOT_STREAMABLE = new Set([400, 404, 405]);

type RequestWrapper = <T>(request: () => Promise<T>) => Promise<T>;

export function createHttpConnector(launch: HttpConfig, context: ConnectionContext): TransportConnector {
  const url = new URL(launch.url);
  const guarded = createGuardedFetch(launch, context);
  // The SSE transport keeps only the message of a network error.
  let networkError: unknown;
  const fetch: FetchLike = (target, init) =>
    guarded(target, init).catch((error: unknown) => {
      networkError = error;
      throw error;
    });
  const hasOwnToken = Object.keys(launch.headers).some((name) => name.toLowerCase() === 'authorization');
  const oauthSession = hasOwnToken ? undefined : new OAuthSession(launch, context, normalizeOAuthResponses(fetch));
  const runAuthorized: RequestWrapper = (request) => oauthSession?.runWithAuthRetry(request) ?? request();

  function connectTransport(
    createClient: CreateClient,
    kind: HttpConfig['type'],
    negotiation: VersionNegotiationOptions,
  ): Promise<Client> {
    return runAuthorized(async () => {
      context.lifetime.signal.throwIfAborted();
      const transportFetch = normalizeMcpResponses(disableIdleTimeouts(fetch), (reply) => {
        transport.send(reply).catch((error: unknown) => context.log.append('protocol', getErrorMessage(error)));
      });
      const options = { fetch: transportFetch, authProvider: oauthSession };
      const transport: Transport =
        kind === 'sse' ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
      const client = createClient(negotiation);
      context.lifetime.onEnd(() => closeTransport(transport));
      try {
        await client.connect(transport, HANDSHAKE_OPTIONS);
      } catch (error) {
        await transport.close();
        throw error instanceof SseError && error.code === undefined ? (networkError ?? error) : error;
      }
      superviseRequests(transport, context, runAuthorized);
      if (oauthSession) oauthSession.isConnected = true;
      return client;
    });
  }

  async function connectStreamable(createClient: CreateClient): Promise<Client> {
    try {
      return await connectTransport(createClient, 'http', { mode: 'auto', probe: { timeoutMs: PROBE_TIMEOUT_MS } });
    } catch (error) {
      // Some legacy servers ignore the probe, or respond with a 5xx or an invalid body, instead of rejecting it.
      const status = getHttpStatus(error);
      if (!(error instanceof SdkError) || (status !== undefined && status < 500)) throw error;
      // A modern server with a slow cold start rejects the legacy handshake, so it is probed again with the full
      // timeout.
      return connectTransport(createClient, 'http', { mode: 'legacy' }).catch((legacyError: unknown) => {
        if (getHttpStatus(legacyError) === 400) return connectTransport(createClient, 'http', { mode: 'auto' });
        throw legacyError;
      });
    }
  }

  return async (createClient) => {
    const connectSse = (): Promise<Client> => connectTransport(createClient, 'sse', { mode: 'legacy' });
    if (launch.type === 'sse') return connectSse();
    return connectStreamable(createClient).catch(async (error: unknown) => {
      if (!NOT_STREAMABLE.has(getHttpStatus(error) ?? 0)) throw error;
      return connectSse().catch((sseError: unknown) => {
        throw sseError instanceof SseError ? error : sseError;
      });
    });
  };
}

async function closeTransport(transport: Transport): Promise<void> {
  if (transport instanceof StreamableHTTPClientTransport) {
    await Promise.race([
      Promise.allSettled([transport.terminateSession()]),
      sleep(TERMINATE_TIMEOUT_MS, undefined, { ref: false }),
    ]);
  }
  await transport.close();
}

/** The SDK leaves a request pending when its stream closes, and keeps using an expired session. */
function superviseRequests(transport: Transport, context: ConnectionContext, runAuthorized: RequestWrapper): void {
  const { name } = context.server;
  const createLostError = (): ServerError => new ServerError(name, { code: 'connectionLost' });
  const report = transport.onerror;
  transport.onerror = (error) => {
    report?.(error);
    if (error instanceof SseError) context.lifetime.end(createLostError());
  };

  const send = transport.send.bind(transport);
  const deliver: Transport['send'] = async (message, options) => {
    try {
      await runAuthorized(() => send(message, options));
    } catch (error) {
      const status = getHttpStatus(error);
      // The specification requires 404 for an expired session, but many servers send 400.
      if (transport.sessionId && (status === 404 || status === 400)) {
        throw new ServerError(name, { code: 'sessionExpired' });
      }
      if (hasServerErrorCode(error, 'serverUnreachable')) context.lifetime.end(error);
      throw error;
    }
  };
  transport.send = (message, options) => {
    if (!isRequest(message) || options?.onRequestStreamEnd) return deliver(message, options);
    // The SDK only observes a rejection of `send`, and ignores it once the response has arrived.
    return new Promise((_resolve, reject) => {
      const onRequestStreamEnd = (): void => void setImmediate(() => reject(createLostError()));
      deliver(message, { ...options, onRequestStreamEnd }).catch(reject);
    });
  };
}
