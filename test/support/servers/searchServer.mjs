// A legacy-era search server. It appends the arguments of each call to the file in CALL_LOG.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const properties = { site: { type: 'string' }, query: { type: 'string', description: 'The keywords' } };
const papers = [
  { title: 'Quillon tides', url: 'https://papers.test/1', abstract: 'The Quillon tide peaks at 6 metres in March.' },
];

const handlers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: 'search', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: [
      { name: 'ping', inputSchema: { type: 'object' } },
      { name: 'search_papers', inputSchema: { type: 'object', properties, required: ['query'] } },
    ],
  }),
  'tools/call': ({ arguments: args }) => {
    appendFileSync(process.env.CALL_LOG, `${JSON.stringify(args)}\n`);
    if (args.site === 'broken') return { isError: true, content: [{ type: 'text', text: 'Quota exceeded' }] };
    const link = { type: 'resource_link', uri: 'notes://gauge', name: 'Gauge notes' };
    return { content: [{ type: 'text', text: JSON.stringify({ total: 1, papers }) }, link] };
  },
  'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'The Quillon tide gauge was installed in 1921.' }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = handlers[method]?.(params);
  send(result ? { id, result } : { id, error: { code: -32_601, message: 'Method not found' } });
}
