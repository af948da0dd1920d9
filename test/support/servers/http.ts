// Remote MCP servers on loopback, built from the real SDKs.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { createModernServer } from './modern.mjs';

export async function listen(handler: RequestListener) {
  const site = {
    handler,
    origin: '',
    requests: [] as { method?: string; url?: string; headers: Record<string, unknown> }[],
    cut: () => server.closeAllConnections(),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  const server = createServer((request, response) => {
    site.requests.push({ method: request.method, url: request.url, headers: request.headers });
    site.handler(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  site.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return site;
}

function createLegacyServer() {
  const server = new McpServer({ name: 'older', version: '1' });
  server.registerTool('about', {}, () => ({ content: [{ type: 'text', text: '{}' }] }));
  server.registerTool('sample', {}, async ({ requestId }) => {
    const messages = [{ role: 'user', content: { type: 'text', text: 'a' } } as const];
    const a = await server.server.createMessage({ messages, maxTokens: 20 }, { relatedRequestId: requestId });
    return { content: [{ type: 'text', text: JSON.stringify({ a }) }] };
  });
  return server;
}

export function createModernHttpHandler(
  extend?: (server: ReturnType<typeof createModernServer>) => void,
): RequestListener {
  const create = () => {
    const server = createModernServer();
    extend?.(server);
    return server;
  };
  return toNodeHandler(createMcpHandler(create, { legacy: 'reject' }));
}

export function createLegacyHttpHandler(): RequestListener {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  return async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (session) => void sessions.set(session, transport),
    });
    await createLegacyServer().connect(transport);
    return transport.handleRequest(request, response);
  };
}

export function createLegacySseHandler(): RequestListener {
  let transport: SSEServerTransport;
  return (request, response) => {
    if (request.url?.startsWith('/messages')) return transport.handlePostMessage(request, response);
    if (request.method !== 'GET') return response.writeHead(405).end();
    transport = new SSEServerTransport('/messages', response);
    return createLegacyServer().connect(transport);
  };
}
