import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as FirstClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as FirstTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CreateMessageRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { MAIN_PAGES, SMALL_PAGES } from '../../support/wikiPages.ts';
import { startMockWiki } from '../../support/wikiMock.ts';
import { bundleServer, connectClient, createTextResult } from '../launch.ts';

let wiki, server, urls;
const children: any[] = [];

async function startHttpServer() {
  const args = [server.file, '--http', '0', '--folder', import.meta.dirname];
  const child = spawn(process.execPath, args, { env: { PRECIS_WIKI_URL: wiki.url } });
  children.push(child);
  for await (const line of createInterface(child.stderr)) {
    if (line.includes('listening')) return new URL(line.split(' ').at(-1)!);
  }
  throw new Error('The server did not start.');
}

beforeAll(async () => {
  server = bundleServer();
  wiki = await startMockWiki({ ...MAIN_PAGES, ...SMALL_PAGES });
  urls = await Promise.all([startHttpServer(), startHttpServer()]);
});
afterAll(async () => {
  for (const child of children) child.kill();
  server.remove();
  await wiki.close();
});

test('a modern-era workflow completes when its requests alternate between two server instances', async () => {
  const served: number[] = [];
  function fetchRoundRobin(_, init) {
    if (init.body?.includes('tools/call')) served.push(served.length % 2);
    return fetch(urls[served.at(-1) ?? 0], init);
  }
  const session = await connectClient(new StreamableHTTPClientTransport(urls[0], { fetch: fetchRoundRobin }), {
    model: () => createTextResult('Thermometers held it [1].'),
    user: () => ({ action: 'accept', content: { meaning: 'Mercury (element)' } }),
  });
  onTestFinished(session.close);
  const { report } = await session.research('Mercury', { depth: 'deep' });

  expect(served).toEqual([0, 1, 0, 1, 0]);
  expect(report.sections).toMatchObject([{ role: 'lead' }, { heading: 'Uses', markdown: 'Thermometers held it [1].' }]);
});

test('an SDK v1 client gets sampling requests over HTTP', async () => {
  const client = new FirstClient({ name: 'test', version: '1' }, { capabilities: { sampling: {} } });
  client.setRequestHandler(CreateMessageRequestSchema, (): any => createTextResult('Cats are mammals [1].'));
  await client.connect(new FirstTransport(urls[0]));
  onTestFinished(() => client.close());
  await client.listTools();
  const result = await client.callTool({ name: 'research_and_summarize', arguments: { topic: 'Cat' } });
  expect(result.structuredContent).toMatchObject({
    kind: 'summary',
    sections: [{ markdown: 'Cats are mammals [1].' }],
  });
});

test('--folder is ignored over HTTP, and an invalid requestState is rejected', async () => {
  const session = await connectClient(new StreamableHTTPClientTransport(urls[0]), {});
  onTestFinished(session.close);
  expect((await session.research('test', { source: 'workspace' })).errorDetails).toEqual({ code: 'noFolders' });
  const call: any = { name: 'research_and_summarize', arguments: { topic: 'Cat' }, requestState: '{"phase":1}' };
  expect(await session.client.callTool(call)).toMatchObject({ isError: true });
});

test.each([{ host: 'other.example' }, { origin: 'https://other.example' }])(
  'the header %j is refused',
  async (headers) => {
    expect(urls[0].hostname).toBe('127.0.0.1');
    const [response] = await once(request(urls[0], { method: 'POST', headers }).end('{}'), 'response');
    expect(response.resume().statusCode).toBe(403);
  },
);

test('an invalid option or a port in use exits with the cause', () => {
  const runServer = (...args) => spawnSync(process.execPath, [server.file, ...args], { encoding: 'utf8' });
  expect(runServer('--http', 'web')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"web" is not a port'),
  });
  expect(runServer('--http', urls[0].port)).toMatchObject({ status: 2, stderr: expect.stringContaining('EADDRINUSE') });
});
