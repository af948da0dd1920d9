// An MCP server, of the era that its argument names, whose one tool sends the sampling requests that it is given.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  CreateMessageResultWithToolsSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const info = { name: 'sampler', version: '1.0.0' };
const inputSchema = z.object({ requests: z.array(z.any()), repeat: z.number().default(1) });
const toToolResult = (outcomes: unknown[]) => ({
  content: [{ type: 'text' as const, text: JSON.stringify(outcomes) }],
});

/** Also gives up on its requests at SIGUSR2, as the SDK does after a minute. */
async function serveLegacyEra(): Promise<void> {
  const server = new Server(info, { capabilities: { tools: {} } });
  const open = new Set<AbortController>();
  process.on('SIGUSR2', () => open.forEach((controller) => controller.abort()));
  const sample = (params: z.infer<typeof inputSchema>['requests'][number]) => {
    const controller = new AbortController();
    open.add(controller);
    const options = { signal: controller.signal, timeout: 3_600_000 };
    return server
      .request({ method: 'sampling/createMessage', params }, CreateMessageResultWithToolsSchema, options)
      .catch(({ code, message }) => ({ code, message }))
      .finally(() => open.delete(controller));
  };
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [{ name: 'sample', inputSchema: { type: 'object' } }],
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { requests, repeat } = inputSchema.parse(params.arguments);
    const outcomes = [];
    for (let round = 0; round < repeat; round++) outcomes.push(...(await Promise.all(requests.map(sample))));
    return toToolResult(outcomes);
  });
  await server.connect(new StdioServerTransport());
}

function createModernServer(): McpServer {
  const server = new McpServer(info);
  server.registerTool('sample', { inputSchema }, ({ requests }, { mcpReq }) => {
    if (mcpReq.inputResponses) return toToolResult(Object.values(mcpReq.inputResponses));
    const entries = requests.map((params, index) => [
      index,
      params.method ? params : inputRequired.createMessage(params),
    ]);
    return inputRequired({ inputRequests: Object.fromEntries(entries) });
  });
  return server;
}

console.error(`pid ${process.pid}`);
if (process.argv[2] === 'legacy') await serveLegacyEra();
else serveStdio(createModernServer);
