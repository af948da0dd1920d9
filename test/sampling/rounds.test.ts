import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { createCall, createTestSampler, getRejection, waitUntil } from './fixture.ts';
import {
  createAssistantMessage,
  createConversation,
  createParams,
  createText,
  createToolResult,
  createToolUse,
  createUserMessage,
} from './requests.ts';
import { bundleTestProgram, connectServers } from './servers.ts';

const directory = mkdtempSync(path.join(tmpdir(), 'precis-rounds-'));
const program = await bundleTestProgram('server', directory);
afterAll(() => rmSync(directory, { recursive: true }));

const createPrompts = (count: number) => Array.from({ length: count }, () => createParams());
const TOOL_TURN = [
  createAssistantMessage(createToolUse('a')),
  createUserMessage(createToolResult('a', createText('A'))),
];
const ELICITATION = {
  method: 'elicitation/create',
  params: { message: 'Continue?', requestedSchema: { type: 'object', properties: {} } },
};

function askRound({ ask }: Awaited<ReturnType<typeof createTestSampler>>, requests: object[], call = createCall()) {
  const origin = { calls: [call], round: { requestCount: requests.length } };
  return Promise.all(requests.map((request) => getRejection(ask(request, origin))));
}

test.for([
  ['invalidRequest', {}, [...createPrompts(3), createConversation()]],
  ['toolLoopTooLong', { maxToolTurns: 1 }, [...createPrompts(3), createConversation(...TOOL_TURN, ...TOOL_TURN)]],
  ['promptTooLong', { model: 'claude-haiku-4-5' }, [...createPrompts(3), createParams('a'.repeat(2_000_000))]],
  [
    'promptTooLong',
    { model: 'claude-haiku-4-5' },
    [createParams('a'.repeat(300_000)), createParams(), createParams('a'.repeat(900_000))],
  ],
  ['overBudget', { dailyBudget: 0.03 }, createPrompts(20)],
  ['queueFull', { requestsPerMinute: 2000 }, createPrompts(1017)],
  ['overRate', { requestsPerMinute: 1 }, createPrompts(32)],
] as const)('a round that fails with %s (case %#) costs nothing', async ([code, settings, requests]) => {
  const { sampler, claude, getSpentCost } = await createTestSampler({ granted: true, settings });
  const { sample } = connectServers(sampler, program, { server: 'modern' });
  expect(await getRejection(sample('server', [...requests]))).toMatchObject({ code });
  expect([claude.getBill().requests, await getSpentCost()]).toEqual([0, 0]);
});

test('a round is answered after its elicitation, also a declined one, and is not paid for if that fails', async () => {
  const { sampler, claude } = await createTestSampler({ granted: true });
  const elicit = vi.fn<() => Promise<{ action: 'decline' }>>();
  const { sample } = connectServers(sampler, program, { server: 'modern' }, elicit);
  elicit.mockRejectedValueOnce(new Error('No form'));
  await expect(sample('server', [createParams(), ELICITATION])).rejects.toThrow(Error);
  expect([elicit.mock.calls.length, sampler.log.list()]).toEqual([1, []]);
  elicit.mockResolvedValueOnce({ action: 'decline' });
  expect(await sample('server', [createParams(), ELICITATION])).toMatchObject([
    { role: 'assistant' },
    { action: 'decline' },
  ]);
  expect(claude.requests).toHaveLength(1);
});

test('a round that exceeds the rate limit waits for it, and the server gets every answer', async () => {
  const { sampler, ask, claude } = await createTestSampler({ granted: true });
  const { sample } = connectServers(sampler, program, { server: 'modern' });
  await sample('server', [createParams()]);
  const { server } = sampler.log.list()[0]!;
  // The first request leaves the rate window 2 s from now.
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 58_000);
  onTestFinished(() => clock.mockRestore());
  expect(await sample('server', createPrompts(60))).toHaveLength(60);
  expect(claude.requests).toHaveLength(61);
  expect(await getRejection(ask(createParams(), { server }))).toEqual({ code: 'overRate', limit: 60 });
});

test('a round above the rate shows its wait, and cancelled requests do not count towards the rate', async () => {
  const window = await createTestSampler({ granted: true, settings: { requestsPerMinute: 2 } });
  for (const count of [6, 1]) {
    const outcomes = askRound(window, createPrompts(count));
    await waitUntil(() => window.getRecord().status === 'retrying' && window.claude.getBill().requests === 2);
    const { id, error, times } = window.getRecord();
    expect([error, Math.round((times.retry! - times.received) / 60_000)]).toEqual([
      { code: 'overRate', limit: 2 },
      count === 6 ? 2 : 1,
    ]);
    window.sampler.log.cancel(id);
    expect((await outcomes).at(-1)).toEqual({ code: 'withdrawn' });
  }
  expect(window.claude.requests).toHaveLength(2);
});

test('other requests cannot spend the budget of a round that has started', async () => {
  const window = await createTestSampler({ granted: true, settings: { dailyBudget: 0.05, maxInFlight: 1 } });
  const { ask, claude, sampler } = window;
  const { promise, resolve } = Promise.withResolvers<void>();
  claude.script({ pauseUntil: promise }, { status: 429, headers: { 'retry-after': '0.5' } });
  const outcomes = askRound(window, createPrompts(2));
  await waitUntil(() => claude.requests.length === 1);
  const otherPrompt = createParams('word '.repeat(1000), {
    modelPreferences: { hints: [{ name: 'claude-sonnet-5-5' }] },
  });
  const others = Array.from({ length: 30 }, () => getRejection(ask(otherPrompt)));
  await waitUntil(() => sampler.log.list()[0]!.status === 'queued');
  resolve();
  expect(await outcomes).toEqual(['answered', 'answered']);
  expect((await Promise.all(others)).at(-1)).toMatchObject({ code: 'overBudget' });
});

test.for([
  [false, 1],
  [true, 3],
] as const)(
  'with keepsPartialResults: %s, a round whose first request fails sends %i',
  async ([keepsPartialResults, count]) => {
    const window = await createTestSampler({ granted: true, settings: { maxInFlight: 1 } });
    window.claude.script({ status: 400 });
    await askRound(window, createPrompts(3), { ...createCall(), keepsPartialResults });
    expect(window.claude.requests).toHaveLength(count);
  },
);
