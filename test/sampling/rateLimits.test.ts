import { expect, onTestFinished, test, vi } from 'vitest';
import { isWaitingForRateLimit } from '../../src/sampling/record.ts';
import { MAX_RATE_LIMIT_WAIT_MS, RequestScheduler } from '../../src/sampling/dispatch/scheduler.ts';
import { createTestSampler, getRejection, waitUntil } from './fixture.ts';
import { createParams } from './requests.ts';

const createPrompt = (bytes: number) => createParams('word '.repeat(bytes / 5));
const createRejection = (seconds: string) => ({ status: 429, headers: { 'retry-after': seconds } });

test.for([
  // The first 16 are sent before any limit is known.
  [{ inputTokens: 30_000, periodMs: 1500 }, 24],
  [{ requests: 10, periodMs: 1000 }, 24],
  // Output is consumed after the headers are sent, so only the next 429 reports it.
  [{ outputTokens: 1500, periodMs: 1000 }, 60],
] as const)('30 requests of 8 kB all finish at %j, with fewer than %i rejections', async ([limits, maxRejections]) => {
  const { ask, claude, getSpentCost } = await createTestSampler({ granted: true });
  claude.setRateLimits(limits);
  await Promise.all(Array.from({ length: 30 }, () => ask(createPrompt(8000))));
  expect(claude.requests.filter(({ status }) => status === 429).length).toBeLessThan(maxRejections);
  expect(await getSpentCost()).toBeCloseTo(claude.getBill().cost, 9);
});

test('a large request is not overtaken by later small ones', async () => {
  const { ask, claude, sampler } = await createTestSampler({ granted: true });
  claude.setRateLimits({ inputTokens: 10_000, periodMs: 1000 });
  await ask(createPrompt(36_000));
  const answers = [38_000, 1000, 1000, 1000].map((bytes) => ask(createPrompt(bytes)));
  await Promise.all(answers);
  expect(claude.requests.slice(1).map(({ body }) => JSON.stringify(body).length > 30_000)).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect(sampler.log.list().map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1, 1]);
});

test('429s do not use up the attempts', async () => {
  const { ask, claude } = await createTestSampler({ granted: true });
  claude.script({ status: 429 }, ...Array(5).fill(createRejection('0')), 'overloaded');
  expect(await getRejection(ask(createParams()))).toBe('answered');
});

test('the wait is shared, holds no budget or slot, spares other models, and can be cancelled', async () => {
  const { ask, claude, sampler, getSpentCost } = await createTestSampler({
    granted: true,
    settings: { maxInFlight: 1 },
  });
  claude.script(createRejection('600'));
  const controller = new AbortController();
  const answers = [1, 2, 3].map(() => getRejection(ask(createParams(), { signal: controller.signal })));
  await waitUntil(() => sampler.log.list().every(isWaitingForRateLimit));
  expect([claude.requests.length, await getSpentCost()]).toEqual([1, 0]);
  await ask(createParams('Hello', { modelPreferences: { hints: [{ name: 'haiku' }] } }));
  controller.abort();
  expect(await Promise.all(answers)).toEqual(Array(3).fill({ code: 'withdrawn' }));
  expect(claude.requests).toHaveLength(2);
});

/** Runs requests against `getRetryAfter` on a fake clock. It returns `null` to accept, or a 429's `retry-after` in ms. */
async function simulateRequests(sizes: number[], getRetryAfter: (size: number) => number | undefined | null) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const scheduler = new RequestScheduler(() => 16);
  const start = Date.now();
  let rejectionCount = 0;
  const sendRequest = async (inputTokens: number) => {
    const request = { rateLimitKey: 'key', inputTokens, signal: new AbortController().signal, onWait() {} };
    for (;;) {
      const permit = await scheduler.acquirePermit(request);
      await new Promise((resolve) => setTimeout(resolve, 100));
      const retryAfterMs = getRetryAfter(inputTokens);
      permit.recordHeaders({});
      const canWait = retryAfterMs !== null && permit.recordRejection(retryAfterMs);
      permit.release();
      if (retryAfterMs !== null) rejectionCount++;
      if (!canWait) return retryAfterMs === null;
    }
  };
  const outcomes = sizes.map(async (size) => ({
    isAccepted: await sendRequest(size).catch(() => false),
    elapsedMs: Date.now() - start,
  }));
  await vi.runAllTimersAsync();
  return { outcomes: await Promise.all(outcomes), rejectionCount };
}

test.for([
  ['only retry-after', true, Array(30).fill(2700), 30_000],
  ['no headers', false, Array(30).fill(2700), 30_000],
  ['only retry-after', true, [...Array(16).fill(9000), 19_000], 20_000],
  ['no headers', false, [...Array(16).fill(9000), 19_000], 20_000],
] as const)(
  'a per-minute token bucket that sends %s serves every request (case %#)',
  async ([, hasRetryAfter, sizes, limit]) => {
    let level: number = limit;
    let updatedAt: number | undefined;
    const { outcomes, rejectionCount } = await simulateRequests([...sizes], (size) => {
      level = Math.min(limit, level + ((Date.now() - (updatedAt ?? Date.now())) * limit) / 60_000);
      updatedAt = Date.now();
      if (level < size) return hasRetryAfter ? Math.ceil(((size - level) * 60) / limit) * 1000 : undefined;
      level -= size;
      return null;
    });
    expect(outcomes.filter(({ isAccepted }) => !isAccepted)).toEqual([]);
    expect(rejectionCount).toBeLessThan(sizes.length * (hasRetryAfter ? 2 : 8));
  },
);

test('a request that is always rejected lets others pass, and fails at the wait limit', async () => {
  const isPaused = vi.fn<() => boolean>().mockReturnValueOnce(true).mockReturnValueOnce(true);
  const { outcomes } = await simulateRequests([9000, 10], (size) => (isPaused() || size > 10 ? 60_000 : null));
  expect(outcomes.map(({ isAccepted }) => isAccepted)).toEqual([false, true]);
  expect(outcomes[0]!.elapsedMs / MAX_RATE_LIMIT_WAIT_MS).toBeCloseTo(1, 1);
  expect(outcomes[1]!.elapsedMs).toBeLessThan(5 * 60_000);
});

test('endless 429s without retry-after fail every request within two minutes', async () => {
  const { outcomes } = await simulateRequests(Array(30).fill(10), () => undefined);
  expect(outcomes.filter(({ isAccepted, elapsedMs }) => isAccepted || elapsedMs > 120_000)).toEqual([]);
});
