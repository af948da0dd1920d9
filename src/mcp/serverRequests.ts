import { pathToFileURL } from 'node:url';
import {
  type ElicitResult,
  isSpecType,
  ProtocolError,
  ProtocolErrorCode,
  type Result,
} from '@modelcontextprotocol/client';
import PQueue from 'p-queue';
import { onAbort } from '../common/abort.ts';
import { isObject, type JsonObject } from '../common/json.ts';
import type { InputRound, RequestContext } from '../common/requestContext.ts';
import { isWebUrl } from './config/resolve.ts';
import { mapValues } from './json.ts';
import { CancellationScope } from './cancellationScope.ts';
import { MAX_PENDING_ELICITATIONS } from './limits.ts';
import type { ConnectionContext } from './connectionContext.ts';
import type { PendingCall } from './pendingCall.ts';

/** Handles sampling, elicitation and roots requests from a server, in both eras. */
export class ServerRequestHandler {
  readonly #context: ConnectionContext;
  readonly #elicitationQueue = new PQueue({ concurrency: 1 });

  constructor(context: ConnectionContext) {
    this.#context = context;
  }

  /**
   * A legacy-era request names no call, so it is attributed to all `pendingCalls`, and aborts when the last one
   * ends.
   */
  async handleLegacyRequest(
    request: unknown,
    pendingCalls: readonly PendingCall[],
    cancelSignal: AbortSignal,
  ): Promise<Result> {
    const lifetime = new CancellationScope();
    lifetime.linkSignal(cancelSignal);
    let remainingCount = pendingCalls.length;
    const stops = pendingCalls.map(({ lifetime: { signal } }) =>
      onAbort(signal, () => {
        if (--remainingCount === 0) lifetime.end(signal.reason);
      }),
    );
    try {
      return await this.handleRequest(request, pendingCalls, lifetime.signal, false);
    } finally {
      for (const stop of stops) stop();
    }
  }

  async handleRequest(
    request: unknown,
    pendingCalls: readonly PendingCall[],
    signal: AbortSignal,
    resumesCall: boolean,
    round?: InputRound,
  ): Promise<Result> {
    const { method, params } = isObject(request) ? request : { method: undefined, params: undefined };
    const requestContext = { server: this.#context.server, calls: pendingCalls.map(({ call }) => call), signal, round };
    const resumes = pendingCalls.map((call) => call.pauseIdleTimer());
    try {
      const given = isObject(params) ? params : {};
      if (method === 'sampling/createMessage') return await this.#context.host.sample(given, requestContext);
      if (method === 'elicitation/create') return await this.#elicit(given, requestContext, resumesCall);
      if (method === 'roots/list') return this.#listRoots();
      throw new ProtocolError(ProtocolErrorCode.MethodNotFound, `Method not found: ${String(method)}.`);
    } finally {
      for (const resume of resumes) resume();
    }
  }

  async #elicit(given: JsonObject, requestContext: RequestContext, resumesCall: boolean): Promise<ElicitResult> {
    // Only the legacy era has `elicitationId`, which the SDK's schema requires.
    const params = given.mode === 'url' ? { elicitationId: '', ...given } : given;
    if (!isSpecType.ElicitRequestParams(params) || (params.mode === 'url' && !isWebUrl(params.url))) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        'Invalid elicitation: it needs a flat "requestedSchema" or an HTTP(S) "url".',
      );
    }
    if (this.#elicitationQueue.size + this.#elicitationQueue.pending >= MAX_PENDING_ELICITATIONS) {
      throw new ProtocolError(
        ProtocolErrorCode.InternalError,
        `Too many pending elicitations: the limit is ${MAX_PENDING_ELICITATIONS}.`,
      );
    }
    const { host } = this.#context;
    const result = await this.#elicitationQueue.add(() => host.elicit({ params, requestContext, resumesCall }), {
      signal: requestContext.signal,
    });
    if (params.mode === 'url' || result.action !== 'accept') return { action: result.action };
    const defaults = Object.entries(mapValues(params.requestedSchema.properties, (field) => field.default));
    const filled = defaults.flatMap(([name, value]) => (value === undefined ? [] : [[name, value] as const]));
    return { action: 'accept', content: { ...Object.fromEntries(filled), ...result.content } };
  }

  #listRoots(): Result {
    const { folders } = this.#context.host.getEnvironment();
    return { roots: folders.map(({ name, path }) => ({ name, uri: pathToFileURL(path).href })) };
  }
}
