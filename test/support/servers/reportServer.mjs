// A third-party legacy-era server. Its tool `research` sends the report in REPORT as progress and as its result.
import { createInterface } from 'node:readline';

const report = JSON.parse(process.env.REPORT);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const inputSchema = { type: 'object', properties: { query: { type: 'string' }, depth: { type: 'string' } } };

const handlers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'reports', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: [{ name: 'research', inputSchema }] }),
  'tools/call': ({ arguments: args, _meta: { progressToken } }) => {
    const _meta = { 'precis/progress': { stage: 'writing', report } };
    send({ method: 'notifications/progress', params: { progressToken, progress: 1, _meta } });
    return { content: [{ type: 'text', text: JSON.stringify(args) }], structuredContent: report };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = handlers[method]?.(params);
  send(result ? { id, result } : { id, error: { code: -32_601, message: 'Method not found' } });
}
