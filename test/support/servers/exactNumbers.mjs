// A legacy-era server that writes numbers which a double would change, and returns each message as it was received.
import { createInterface } from 'node:readline';

const ID = JSON.rawJSON('1234567890123456789');
const VERSION = JSON.rawJSON('3.10');
const inputSchema = {
  type: 'object',
  properties: { id: { type: 'integer' }, filter: { type: 'object' }, account: { type: 'integer', enum: [ID] } },
};
const requestedSchema = {
  type: 'object',
  properties: { id: { type: 'integer', default: ID }, version: { type: 'number' } },
};

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const echo = (id, line) =>
  send({ id, result: { content: [{ type: 'text', text: line }], structuredContent: { rows: [{ ID, VERSION }] } } });

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') {
    const serverInfo = { name: 'exact', version: '1' };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === 'tools/list') {
    send({ id, result: { tools: ['echo', 'ask'].map((name) => ({ name, inputSchema })) } });
  } else if (method === 'tools/call' && params.name === 'ask') {
    // The call's id is reused, so the answer names the call that it ends.
    send({ id, method: 'elicitation/create', params: { message: 'Which row?', requestedSchema } });
  } else if (method === 'tools/call' || method === undefined) echo(id, line);
  else if (id !== undefined) send({ id, error: { code: -32601, message: 'Method not found' } });
}
