import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { describe, expect } from 'vitest';
import { MAX_NESTING } from '../../../src/mcp/limits.ts';
import { JsonDepthScanner } from '../../../src/mcp/transport/jsonDepth.ts';
import { readLines } from '../../../src/common/lines.ts';
import { createScriptedEntry } from '../../support/servers/entries.ts';
import { NEVER_ABORTED } from '../../support/servers/host.ts';
import { isAlive } from '../../support/servers/isAlive.ts';
import { holdSamples, getRejectionDetails, test, waitUntil } from '../fixtures.ts';

const CAUSES = {
  die: 'serverExited',
  endless: 'messageTooLarge',
  deep: 'messageTooDeep',
  notObject: 'serverError',
  wrongShape: 'serverError',
  error: 'serverError',
};

describe.for(['initialize', 'tools/list', 'tools/call'])('at %s', (stage) => {
  test.for(Object.entries(CAUSES))('%s is reported as %s, and leaves no process', async ([fault, code], { client }) => {
    client.world.servers = { s: createScriptedEntry({ LAUNCHES: client.launchesFile }, { [stage]: fault }) };
    const work = stage === 'tools/call' ? client.call('s', 'echo') : client.pool.listTools('s', NEVER_ABORTED);
    expect(await getRejectionDetails(work)).toMatchObject({ code, server: 's' });
    await client.stop('s');
    expect(new Set(client.launches().map(isAlive))).toEqual(new Set([false]));
  });
});

test.for(['tools/list', 'tools/call'])('no response at %s times out', async (stage, { client }) => {
  client.world.servers = { s: createScriptedEntry({}, { [stage]: 'hang' }) };
  client.host.idleTimeoutMs = 300;
  expect(await getRejectionDetails(client.call('s', 'echo'))).toMatchObject({ code: 'serverSilent' });
});

test.for(['die', 'endless', 'deep'] as const)(
  '%s during a pending sampling request aborts it',
  async (next, { client }) => {
    client.world.servers = { s: createScriptedEntry() };
    const held = holdSamples(client);
    const details = getRejectionDetails(client.call('s', 'sampleThen', { next }));
    await waitUntil(() => held.length);
    client.call('s', 'go').catch(() => {});
    expect(await details).toMatchObject({ code: CAUSES[next] });
    expect(held[0]!.origin.signal.aborted).toBe(true);
  },
);

test('a server that asks without reading the answers is stopped', async ({ client }) => {
  client.world.servers = { s: createScriptedEntry() };
  expect(await getRejectionDetails(client.call('s', 'floodUnread'))).toMatchObject({ code: 'serverNotReading' });
});

test('a request that Precis does not know, or an invalid elicitation, gets a protocol error', async ({ client }) => {
  client.world.servers = { s: createScriptedEntry() };
  expect((await client.call('s', 'ask', { method: 'coffee/make' })).error.code).toBe(-32_601);
  expect((await client.call('s', 'ask', { method: 'elicitation/create', params: {} })).error.code).toBe(-32_602);
});

describe('size', () => {
  test.for([
    [1, 20_000_000],
    [100, 100_000],
    [1000, 100],
  ])('%i sampling requests of %i bytes arrive whole', async ([count, bytes], { client }) => {
    client.world.servers = { s: createScriptedEntry() };
    expect(await client.call('s', 'sample', { count, bytes })).toHaveLength(count!);
    const text = 'é'.repeat(bytes! / 2);
    expect(client.seen.samples.filter(({ params }) => params.messages[0].content.text === text)).toHaveLength(count!);
  });

  test.for([10_000, 50])('10,000 tools are listed in pages of %i', async (page, { client }) => {
    client.world.servers = { s: createScriptedEntry({ TOOLS: 10_000, PAGE: page }) };
    const names = (await client.pool.listTools('s', NEVER_ABORTED)).map(({ name }) => name);
    expect(new Set(names.filter((name) => name.startsWith('tool_'))).size).toBe(10_000);
  });

  test('an invalid tool is logged and skipped, and the rest are listed', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry() };
    await client.call('s', 'addTool', { name: 7 });
    await client.call('s', 'addTool', { name: 'sound' });
    expect((await client.pool.listTools('s', NEVER_ABORTED)).slice(-2).map(({ name }) => name)).toEqual([
      'breed',
      'sound',
    ]);
    expect(client.seen.log.join()).toContain('skipped: {"name":7');
  });

  test('a list that never ends is refused', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry({ PAGE: 0 }) };
    expect(await getRejectionDetails(client.pool.listTools('s', NEVER_ABORTED))).toMatchObject({ code: 'listTooLong' });
  });
});

function splitBytes(bytes: Buffer, sizes: number[]): Buffer[] {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1)!.length) {
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]!));
  }
  return chunks;
}
const chunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

test('lines are the same for any chunking, and an oversized line affects no other', async () => {
  const lines = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }));
  const property = fc.asyncProperty(lines, chunkSizes, async (written, sizes) => {
    const read: string[] = [];
    await readLines(Readable.from(splitBytes(Buffer.from(written.join('\n')), sizes)), {
      maxBytes: 20,
      onLine: (line) => read.push(line.toString()),
      onOverflow: () => read.push('too long'),
    });
    expect(read).toEqual(written.map((line) => (Buffer.byteLength(line) > 20 ? 'too long' : line)));
  });
  await fc.assert(property, { seed: 5 });
});

test('nesting is measured exactly, whatever the strings hold', async () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', '[', '{', ']', '\n', 'é') });
  const property = fc.property(text, fc.integer({ min: -1, max: 1 }), chunkSizes, (filler, excess, sizes) => {
    let value: unknown = filler;
    for (let depth = 0; depth < MAX_NESTING + excess; depth++)
      value = depth % 2 ? [filler, value] : { [filler]: value };
    const gauge = new JsonDepthScanner();
    expect(splitBytes(Buffer.from(JSON.stringify(value)), sizes).some((chunk) => gauge.exceedsMaxDepth(chunk))).toBe(
      excess > 0,
    );
  });
  await fc.assert(property, { seed: 5 });
});
