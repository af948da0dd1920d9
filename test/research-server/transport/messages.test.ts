import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MEGABYTE } from '../../../src/common/jsonRpc.ts';
import { MAIN_PAGES } from '../../support/wikiPages.ts';
import { startMockWiki } from '../../support/wikiMock.ts';
import { bundleServer, type ClientOptions, connectClient, ERAS, createTextResult } from '../launch.ts';

const ANSWER = createTextResult('Cats are mammals [1].');
let wiki, server, httpProcess, url;

beforeAll(async () => {
  server = bundleServer();
  wiki = await startMockWiki(MAIN_PAGES);
  httpProcess = spawn(process.execPath, [server.file, '--http', '0'], { env: { PRECIS_WIKI_URL: wiki.url } });
  const [line] = await once(createInterface(httpProcess.stderr), 'line');
  url = new URL(line.split(' ').at(-1));
});
afterAll(async () => {
  httpProcess.kill();
  server.remove();
  await wiki.close();
});

async function openSession(kind: string, options: ClientOptions, rewrite = (message) => message) {
  const env = { PRECIS_WIKI_URL: wiki.url };
  const transport: any =
    kind === 'http'
      ? new StreamableHTTPClientTransport(url)
      : new StdioClientTransport({ command: process.execPath, args: [server.file], env, stderr: 'ignore' });
  const session = await connectClient(transport, options);
  onTestFinished(session.close);
  const send = transport.send.bind(transport);
  transport.send = (message, sendOptions) => send(rewrite(message), sendOptions);
  return session;
}

function postMessage(body: string) {
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return fetch(url, { method: 'POST', headers, body });
}

async function initializeSession() {
  const clientInfo = { name: 'test', version: '1', title: null };
  const params = { protocolVersion: '2025-11-25', capabilities: { sampling: null }, clientInfo, _meta: null };
  const response = await postMessage(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }));
  expect(await response.text()).toContain('precis-research');
  return response.headers.get('mcp-session-id')!;
}

describe.for(['stdio', 'http'].flatMap((kind) => ERAS.map((era) => [kind, era])))('%s, %s era', ([kind, era]) => {
  test('a 31 MB message works, a 33 MB one is refused, and the server keeps running', async () => {
    const session = await openSession(kind, { era });
    const callWithPadding = (megabytes: number) =>
      session.research('Cat', { depth: 'excerpts', padding: 'x'.repeat(megabytes * MEGABYTE) });
    await expect(callWithPadding(33)).rejects.toThrow('limit of 32 MB');
    expect((await callWithPadding(31)).text).toContain('Cat');
  });

  test('null is absent in requests, tool arguments and sampling results', async () => {
    const addNulls = (result) => ({ ...result, stopReason: null, _meta: null });
    const session = await openSession(kind, { era, model: () => ANSWER }, (message) => {
      if (message.result) return { ...message, result: addNulls(message.result), error: null };
      const responses = Object.entries(message.params.inputResponses ?? {});
      const inputResponses = Object.fromEntries(responses.map(([key, result]) => [key, addNulls(result)]));
      return { ...message, params: { task: null, requestState: null, ...message.params, inputResponses } };
    });
    const { report } = await session.research('Cat', { language: null, depth: null });
    expect(report.sections).toMatchObject([{ markdown: 'Cats are mammals [1].' }]);
  });
});

test.for(['stdio', 'http'])('an oversized sampling result on %s fails its call with the cause', async (kind) => {
  const session = await openSession(kind, { era: 'legacy', model: () => createTextResult('x'.repeat(33 * MEGABYTE)) });
  expect(await session.research('Cat')).toMatchObject({ isError: true, text: expect.stringContaining('32 MB') });
});

test('a body that is not JSON is refused with its id', async () => {
  const response = await postMessage('{"jsonrpc":"2.0","id":4,"method":"ping","params":{"value":NaN}}');
  expect(response.status).toBe(400);
  expect(await response.json()).toMatchObject({ id: 4, error: { code: -32700 } });
});

test('200 new sessions evict an idle session, but not one with an open call', async () => {
  const idleId = await initializeSession();
  async function answerAfterNewSessions() {
    for (let count = 0; count < 205; count++) await initializeSession();
    return ANSWER;
  }
  const session = await openSession('http', { era: 'legacy', model: answerAfterNewSessions });
  expect((await session.research('Cat')).report.kind).toBe('summary');
  await expect(session.client.ping()).resolves.toEqual({});
  expect((await fetch(url, { method: 'DELETE', headers: { 'mcp-session-id': idleId } })).status).toBe(404);
});
