// The SDK's HTTP transports validate a body as they parse it, so it is normalized before they read it.
import type { FetchLike } from '@modelcontextprotocol/client';
import { createParser } from 'eventsource-parser';
import {
  type ErrorResponse,
  INVALID_REQUEST,
  isRequestId,
  parseMessages,
  readEnvelope,
  rejectMessage,
  type RpcMessage,
} from '../../../common/jsonRpc.ts';
import { normalizeOAuthDocument } from '../../../common/protocolNulls.ts';
import { parseJson } from '../../json.ts';

/** Wraps the `fetch` of an MCP transport. `sendReply` answers an invalid request of the server. */
export function normalizeMcpResponses(fetch: FetchLike, sendReply: (reply: ErrorResponse) => void): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (!response.body) return response;
    const sent = typeof init?.body === 'string' && response.status === 200 ? readEnvelope(init.body) : {};
    const requestId = sent.method ? sent.id : undefined;
    const readMessages = (json: string): RpcMessage[] =>
      parseMessages(json, requestId).flatMap(({ message, reply }) => {
        if (reply) sendReply(reply);
        return message ?? [];
      });

    const contentType = response.headers.get('content-type') ?? '';
    if (/^text\/event-stream/i.test(contentType)) {
      const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(normalizeEvents(readMessages));
      return new Response(events, response);
    }
    if (!/^application\/json/i.test(contentType)) return response;
    const text = await response.text();
    const messages = readMessages(text);
    if (isRequestId(requestId) && !messages.some((message) => isResponseTo(message, requestId))) {
      const cause = `the HTTP body has no JSON-RPC response with id ${requestId}: ${text.slice(0, 200)}`;
      const { message } = rejectMessage({ id: requestId }, INVALID_REQUEST, cause);
      if (message) messages.push(message);
    }
    if (messages.length === 0) return new Response(text, response);
    return Response.json(messages.length === 1 ? messages[0] : messages, response);
  };
}

/** Wraps the `fetch` of the OAuth flow. */
export function normalizeOAuthResponses(fetch: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (!response.body) return response;
    const text = await response.text();
    const document = parseJson(text);
    return new Response(document === undefined ? text : JSON.stringify(normalizeOAuthDocument(document)), response);
  };
}

function isResponseTo(message: RpcMessage, requestId: string | number): boolean {
  return !('method' in message) && String(message.id) === String(requestId);
}

/** Rewrites the data of `message` events. Other events, event ids and `retry` pass through. */
function normalizeEvents(readMessages: (json: string) => RpcMessage[]): TransformStream<string, Uint8Array> {
  let output = '';
  const parser = createParser({
    onRetry(retryMs) {
      output += `retry: ${retryMs}\n\n`;
    },
    onEvent({ id, event = 'message', data }) {
      const messages = event === 'message' ? readMessages(data) : [];
      const payloads = messages.map((message) => JSON.stringify(message));
      if (id !== undefined) output += `id: ${id}\n`;
      for (const payload of payloads.length > 0 ? payloads : [data.replaceAll('\n', '\ndata: ')]) {
        output += `event: ${event}\ndata: ${payload}\n\n`;
      }
    },
  });
  return new TransformStream({
    transform(chunk, controller) {
      parser.feed(chunk);
      if (output) controller.enqueue(Buffer.from(output));
      output = '';
    },
  });
}
