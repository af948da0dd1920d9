import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { hostHeaderValidation, originValidation, toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isLegacyRequest,
  localhostAllowedHostnames,
  type McpServerFactory,
} from '@modelcontextprotocol/server';
import { type InboundMessage, INVALID_REQUEST, MAX_MESSAGE_BYTES, PARSE_ERROR } from '../../common/jsonRpc.ts';
import { OversizedMessage, parseClientMessages, TOO_LARGE_CAUSE } from './inbound.ts';
import { LegacySessions } from './legacySessions.ts';

const formatUrlHost = (host: string): string => (isIPv6(host) ? `[${host}]` : host.toLowerCase());

/** Reads an oversized body to its end, since a client that is still writing would miss the response. */
async function readBody(request: AsyncIterable<Buffer>): Promise<string | OversizedMessage> {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  let oversized: OversizedMessage | undefined;
  for await (const chunk of request) {
    byteCount += chunk.length;
    if (oversized) oversized.append(chunk);
    else chunks.push(chunk);
    if (byteCount > MAX_MESSAGE_BYTES) oversized ??= new OversizedMessage(chunks.splice(0));
  }
  return oversized ?? new TextDecoder().decode(Buffer.concat(chunks));
}

/** Resolves to the normalized body of a POST, or to `undefined` once it has sent an error response. */
async function parseBody(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const body = await readBody(request);
  const isOversized = body instanceof OversizedMessage;
  const batch: InboundMessage[] = isOversized ? [body.reject()] : parseClientMessages(body);
  const invalid = batch.find(({ message }) => !message);
  if (!invalid) return batch.length === 1 ? batch[0]?.message : batch.map(({ message }) => message);
  const error = isOversized
    ? { code: INVALID_REQUEST, message: `Invalid request: ${TOO_LARGE_CAUSE}` }
    : { code: PARSE_ERROR, message: 'The body is not a valid JSON-RPC message.' };
  response
    .writeHead(isOversized ? 413 : 400, { 'content-type': 'application/json' })
    .end(JSON.stringify(invalid.reply ?? { jsonrpc: '2.0', id: null, error }));
  return undefined;
}

/** The allowed `Host` and `Origin` names, against DNS rebinding. */
function getAllowedHostnames(host: string): string[] {
  const addresses = Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address));
  const names = host === '0.0.0.0' || host === '::' ? [hostname(), ...addresses] : [host];
  return [...localhostAllowedHostnames(), ...names.map(formatUrlHost)];
}

/** Serves Streamable HTTP in both eras, and resolves to the endpoint URL. */
export async function serveHttp(factory: McpServerFactory, port: number, host: string): Promise<string> {
  const modernHandler = createMcpHandler(factory, { legacy: 'reject' });
  const sessions = new LegacySessions(factory);
  const handle = toNodeHandler({
    fetch: async (request, options) =>
      (await isLegacyRequest(request, options?.parsedBody))
        ? sessions.handleRequest(request, options)
        : modernHandler.fetch(request, options),
  });
  const names = getAllowedHostnames(host);
  const guards = [hostHeaderValidation(names), originValidation(names)];

  async function serveRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== 'POST') return handle(request, response);
    const sessionId = request.headers['mcp-session-id'];
    if (typeof sessionId === 'string') response.once('close', sessions.retainSession(sessionId));
    const body = await parseBody(request, response);
    if (body !== undefined) await handle(request, response, body);
  }

  // Node's `requestTimeout` covers only the upload. A response has no timeout, and the SDK keeps its stream alive.
  const server = createServer((request, response) => {
    if (guards.every((passes) => passes(request, response)))
      serveRequest(request, response).catch(() => response.destroy());
  });
  await once(server.listen(port, host), 'listening');
  const address = server.address();
  return `http://${formatUrlHost(host)}:${typeof address === 'object' ? address?.port : port}/mcp`;
}
