// The MCP server that both clients are timed on. It times each round trip itself.
import { writeFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const [listedAtFile, toolCount = '1'] = process.argv.slice(2);
const server = new Server({ name: 'bench', version: '1.0.0' }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, () => {
  writeFileSync(listedAtFile, String(Date.now()));
  return {
    tools: Array.from({ length: Number(toolCount) }, (_, index) => ({
      name: index === 0 ? 'sample' : `sample_${index}`,
      description: 'Sends sampling requests and gives the milliseconds that each round took.',
      annotations: { readOnlyHint: true },
      inputSchema: {
        type: 'object' as const,
        properties: { bytes: { type: 'number' }, atOnce: { type: 'number' }, rounds: { type: 'number' } },
      },
    })),
  };
});

server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  const { bytes = 100, atOnce = 1, rounds = 1 } = params.arguments as Record<string, number>;
  const text = ''.padEnd(bytes, 'The thin air of Mars is mostly carbon dioxide. ');
  const sample = async () => {
    const messages = [{ role: 'user' as const, content: { type: 'text' as const, text } }];
    const { content } = await server.createMessage({ messages, maxTokens: 200 }, { timeout: 600_000 });
    if (content.type !== 'text' || !content.text.includes('mock')) throw new Error('The answer did not come through.');
  };
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    await Promise.all(Array.from({ length: atOnce }, sample));
    times.push(performance.now() - start);
  }
  return { content: [{ type: 'text', text: JSON.stringify(times) }] };
});

void server.connect(new StdioServerTransport());
