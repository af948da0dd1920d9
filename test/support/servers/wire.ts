// A handwritten legacy-era HTTP server that sends exactly the text it is given, with no keep-alive traffic.
import type { RequestListener, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';

export const HTTP_MODES = ['json', 'event-stream', 'get-stream', 'sse'] as const;

export type Send = (message: object | string) => void;

/** `get-stream` answers with JSON, and sends the server's own messages on the standalone GET stream. */
export function createWireServer(mode: string, onMessage: (message: any, send: Send) => unknown): RequestListener {
  const openStream = (response: ServerResponse) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    return response;
  };
  const getStream = Promise.withResolvers<ServerResponse>();
  return async (request, response) => {
    if (request.method === 'GET' && (mode === 'sse' || mode === 'get-stream')) {
      openStream(response).write(mode === 'sse' ? 'event: endpoint\ndata: /messages\n\n' : '');
      return getStream.resolve(response);
    }
    if (request.method !== 'POST') return response.writeHead(405).end();
    const received: any = await json(request);
    if (mode === 'sse' || !received.method || received.id === undefined) response.writeHead(202).end();
    else if (mode === 'event-stream') openStream(response);
    return onMessage(received, (message) => {
      const text = typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message });
      const isResponse = typeof message === 'string' || !(message as any).method;
      const event = `data: ${text}\r\n\r\n`;
      if (mode === 'event-stream') response[isResponse ? 'end' : 'write'](event);
      else if (mode === 'sse' || !isResponse) void getStream.promise.then((stream) => stream.write(event));
      else response.writeHead(200, { 'content-type': 'application/json' }).end(text);
    });
  };
}

/** A server whose one tool is idle for `delayMs`, then pings the client where it can, and returns "done". */
export function createSlowServer(mode: string, delayMs: number): RequestListener {
  let finishCall = () => {};
  return createWireServer(mode, ({ id, method, params }, send) => {
    if (method === undefined) finishCall();
    else if (method === 'initialize') {
      const serverInfo = { name: 'slow', version: '1' };
      send({ id, result: { protocolVersion: params.protocolVersion, capabilities: {}, serverInfo } });
    } else if (method === 'tools/call') {
      finishCall = () => send({ id, result: { content: [{ type: 'text', text: 'done' }] } });
      setTimeout(() => (mode === 'json' ? finishCall() : send({ id: 'ping', method: 'ping' })), delayMs);
    } else if (id !== undefined) send({ id, error: { code: -32601, message: 'Method not found' } });
  });
}
