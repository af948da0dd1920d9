// A server that serializes every unset field as `null`, as Go and Python do. Run directly, it serves stdio.
import { createInterface } from 'node:readline';
import type { Send } from './wire.ts';

/** Free-form data, with keys that are also protocol field names. It must arrive unchanged. */
export const FREE_FORM = { value: null, content: null, tools: null, nested: [{ _meta: null, input: null }] };
export const PROPERTIES = { limit: { default: null }, mode: { const: null }, data: { enum: [null], title: null } };

const text = { type: 'text', text: 'Hello', annotations: null, _meta: null };
const page = { nextCursor: null, ttlMs: 0, cacheScope: 'private' };
const capabilities = { tools: { listChanged: null }, prompts: {}, resources: {}, logging: null, experimental: null };
const serverInfo = { name: 'nullable', version: '1', title: null, icons: null };
const INPUT_REQUESTS = {
  data: {
    method: 'sampling/createMessage',
    params: {
      messages: [
        { role: 'user', content: text, _meta: null },
        { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'find', input: FREE_FORM }] },
        { role: 'user', content: [{ type: 'tool_result', toolUseId: 'a', content: null, isError: null }] },
      ],
      maxTokens: 20,
      tools: null,
      systemPrompt: null,
      modelPreferences: { hints: null },
      metadata: FREE_FORM,
      _meta: { progressToken: null },
    },
  },
  form: {
    method: 'elicitation/create',
    params: {
      mode: null,
      message: 'Name?',
      requestedSchema: { type: 'object', required: null, properties: { input: { type: 'string', default: null } } },
    },
  },
  roots: { method: 'roots/list', params: null },
};

export function createNullableServer(era: string) {
  const pending = new Map<string, (response: unknown) => void>();
  const sendRequest = (send: Send, id: string, request: object) =>
    new Promise((resolve) => {
      pending.set(id, resolve);
      send({ id, ...request, result: null, error: null });
    });

  async function callTool({ name, inputResponses, _meta }, send: Send) {
    if (name === 'empty') return { content: null, structuredContent: null, isError: null };
    if (name === 'badContent') return { content: [{ type: 'text', text: null }] };
    if (name === 'badMeta') return { content: [], _meta: 'none' };
    if (name === 'badRequest') {
      return { structuredContent: await sendRequest(send, 'bad', { method: 'ping', params: { _meta: 1 } }) };
    }
    if (name === 'ask' && era === 'legacy') {
      for (const [id, request] of Object.entries(INPUT_REQUESTS)) await sendRequest(send, id, request);
    } else if (name === 'ask' && !inputResponses) {
      return { resultType: 'input_required', inputRequests: INPUT_REQUESTS, requestState: null, content: null };
    } else if (name === 'progress') {
      const params = { progressToken: _meta.progressToken, progress: 1, total: null, message: null };
      send({ id: null, method: 'notifications/progress', params });
      await sendRequest(send, 'ping', { method: 'ping', params: null });
    }
    return { content: [text], structuredContent: FREE_FORM, isError: null };
  }

  const inputSchema = { type: 'object', properties: PROPERTIES, required: null };
  const handlers = {
    [era === 'legacy' ? 'initialize' : 'server/discover']: ({ protocolVersion }) => ({
      ...(era === 'legacy' ? { protocolVersion, serverInfo } : { supportedVersions: ['2026-07-28'], ...page }),
      capabilities,
      instructions: null,
    }),
    'tools/list': () => ({ tools: [{ name: 'data', description: null, inputSchema, outputSchema: null }], ...page }),
    'prompts/list': () => ({ prompts: [{ name: 'greet', arguments: [{ name: 'who', required: null }] }], ...page }),
    'resources/list': () => ({ resources: null, ...page }),
    'prompts/get': () => ({ description: null, messages: [{ role: 'user', content: text }] }),
    'resources/read': ({ uri }) => ({ contents: [{ uri, mimeType: null, text: null, blob: 'AA==' }], ...page }),
    'tools/call': callTool,
  };

  return async (message, send: Send) => {
    const { id, method, params } = message;
    if (method === undefined) return pending.get(id)?.(message);
    if (id === undefined) return undefined;
    if (params?.name === 'notJson') return send(`{"jsonrpc":"2.0","id":${id},"result":{"value":NaN}}`);
    if (params?.name === 'noResult') return send({ id, result: null, error: null });
    const handler = handlers[method];
    if (!handler) return send({ id, result: null, error: { code: -32601, message: 'Method not found', data: null } });
    const result = { resultType: era === 'legacy' ? null : 'complete', _meta: null, ...(await handler(params, send)) };
    return send({ id, method: null, result, error: null });
  };
}

if (import.meta.main) {
  const onMessage = createNullableServer(process.argv[2]);
  const send: Send = (message) =>
    console.log(typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message }));
  for await (const line of createInterface(process.stdin)) void onMessage(JSON.parse(line), send);
}
