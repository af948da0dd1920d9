import type { RequestListener } from 'node:http';
import path from 'node:path';
import { inputRequired } from '@modelcontextprotocol/server';
import { expect, onTestFinished } from 'vitest';
import { parseExactJson, readExactField } from '../../src/common/exactJson.ts';
import { NEVER_ABORTED } from '../support/servers/host.ts';
import {
  listen,
  createModernHttpHandler,
  createLegacyHttpHandler,
  createLegacySseHandler,
} from '../support/servers/http.ts';
import { test } from './fixtures.ts';

const TYPED = '{"id":1234567890123456789,"version":3.10,"nested":[{"id":-9007199254740993}]}';
const ANSWER = '{"id":1234567890123456789,"version":3.10}';
const STDIO_SERVER = {
  command: process.execPath,
  args: [path.join(import.meta.dirname, '../support/servers/exactNumbers.mjs')],
};

const parseObject = (text: string): any => parseExactJson(text);

/** Starts `handler` on loopback, and records the bytes of its request bodies. */
async function listenAndRecord(handler: RequestListener) {
  const chunks: Buffer[] = [];
  const site = await listen((request, response) => {
    const push = request.push.bind(request);
    request.push = (chunk) => {
      if (chunk) chunks.push(chunk);
      return push(chunk);
    };
    handler(request, response);
  });
  onTestFinished(() => site.close());
  return { url: `${site.origin}/mcp`, getBodies: () => Buffer.concat(chunks).toString() };
}

test('arguments and an elicitation result reach a stdio server as typed', async ({ client }) => {
  client.world.servers = { s: STDIO_SERVER };
  client.host.elicit = async () => ({ action: 'accept', content: parseObject(ANSWER) });
  expect((await client.callTool('s', 'echo', parseObject(TYPED))).content[0].text).toContain(TYPED);
  expect((await client.callTool('s', 'ask')).content[0].text).toContain(ANSWER);
});

test.for([
  ['modern HTTP', createModernHttpHandler],
  ['legacy HTTP', createLegacyHttpHandler],
  ['SSE', createLegacySseHandler],
] as const)('arguments reach a server as typed over %s', async ([, createHandler], { client }) => {
  const { url, getBodies } = await listenAndRecord(createHandler());
  client.world.servers = { s: { url } };
  await client.callTool('s', 'about', parseObject(TYPED));
  expect(getBodies()).toContain(TYPED);
});

test('a stdio server’s result, choices and defaults keep their digits', async ({ client }) => {
  client.world.servers = { s: STDIO_SERVER };
  let schema;
  client.host.elicit = async ({ params }) => {
    schema = readExactField(params as any, 'requestedSchema');
    return { action: 'decline' };
  };
  const result = await client.callTool('s', 'ask');
  const [tool] = await client.pool.listTools('s', NEVER_ABORTED);
  expect(JSON.stringify(readExactField(result, 'structuredContent'))).toBe(
    '{"rows":[{"ID":1234567890123456789,"VERSION":3.10}]}',
  );
  expect(JSON.stringify(readExactField(tool, 'inputSchema'))).toContain('"enum":[1234567890123456789]');
  expect(JSON.stringify(schema)).toContain('"default":1234567890123456789');
});

test('a modern HTTP server’s default, its elicitation result, and its result keep their digits', async ({ client }) => {
  const requestedSchema = parseObject('{"type":"object","properties":{"version":{"type":"number","default":3.10}}}');
  const form = { method: 'elicitation/create', params: { message: 'Which?', requestedSchema } } as const;
  const { url, getBodies } = await listenAndRecord(
    createModernHttpHandler((server) =>
      server.registerTool('form', {}, ({ mcpReq }) =>
        mcpReq.inputResponses
          ? { content: [], structuredContent: parseObject(TYPED) }
          : inputRequired({ inputRequests: { form } }),
      ),
    ),
  );
  client.world.servers = { s: { url } };
  client.host.elicit = async ({ params }) => {
    const { properties } = readExactField(params as any, 'requestedSchema');
    return { action: 'accept', content: { version: properties.version.default } };
  };
  const result = await client.callTool('s', 'form');
  expect(getBodies()).toContain('"content":{"version":3.10}');
  expect(JSON.stringify(readExactField(result, 'structuredContent'))).toBe(TYPED);
});
