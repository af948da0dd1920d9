import type { FetchLike } from '@modelcontextprotocol/client';
import { getErrorMessage } from '../../../common/errors.ts';
import type { HttpConfig } from '../../config/definition.ts';
import { getCauseChain } from '../../errorMapping.ts';
import { MAX_MESSAGE_BYTES, MAX_NESTING, MEGABYTE } from '../../limits.ts';
import type { ConnectionContext } from '../../connectionContext.ts';
import { JsonDepthScanner } from '../jsonDepth.ts';
import { ServerError, type ServerErrorDetails } from '../../errors.ts';

/**
 * A `fetch` that enforces the message size and depth limits, and sends the entry's headers only to the server's
 * origin.
 */
export function createGuardedFetch(launch: HttpConfig, context: ConnectionContext): FetchLike {
  const { origin } = new URL(launch.url);
  return async (url, init) => {
    const headers = new Headers(new URL(url).origin === origin ? launch.headers : {});
    new Headers(init?.headers).forEach((value, name) => headers.set(name, value));
    let response: Response;
    try {
      // The SDK follows a redirect itself, where that is safe.
      response = await fetch(url, { ...init, headers, redirect: 'manual' });
    } catch (error) {
      if (init?.signal?.aborted) throw error;
      const reason = getCauseChain(error).map(getErrorMessage).findLast(Boolean);
      const detail = context.log.sanitize(`${new URL(url).host}: ${reason}`);
      throw new ServerError(context.server.name, { code: 'serverUnreachable', detail });
    }
    if (!response.body) return response;
    const isEventStream = /^text\/event-stream/i.test(response.headers.get('content-type') ?? '');
    return new Response(response.body.pipeThrough(limitMessages(isEventStream, context)), response);
  };
}

function limitMessages(isEventStream: boolean, context: ConnectionContext): TransformStream<Uint8Array, Uint8Array> {
  const nesting = new JsonDepthScanner();
  let size = 0;
  const rejectResponse = (details: ServerErrorDetails): never => {
    const error = new ServerError(context.server.name, details);
    context.lifetime.end(error);
    throw error;
  };
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_MESSAGE_BYTES)
        rejectResponse({ code: 'messageTooLarge', megabytes: MAX_MESSAGE_BYTES / MEGABYTE });
      if (nesting.exceedsMaxDepth(chunk)) rejectResponse({ code: 'messageTooDeep', limit: MAX_NESTING });
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      if (isEventStream && (bytes.includes('\n\n') || bytes.includes('\n\r\n'))) size = 0;
      controller.enqueue(chunk);
    },
  });
}
