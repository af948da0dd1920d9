import { expect, test } from 'vitest';
import type { RateLimitState } from '../../src/sampling/provider.ts';
import { startMockClaude, createTempDirectory } from '../sampling/fixture.ts';
import { createParams } from '../sampling/requests.ts';
import { prepareRequest } from './prepareRequest.ts';

const signal = new AbortController().signal;

test('rate-limit headers are reported for a success and for a 429', async () => {
  const claude = await startMockClaude();
  claude.setRateLimits({ requests: 50, inputTokens: 3000 });
  const prepared = await prepareRequest(claude, createTempDirectory(), createParams('a'.repeat(8000)));
  const states: RateLimitState[] = [];
  const send = () =>
    prepared.send(
      signal,
      () => undefined,
      (state) => states.push(state),
    );
  expect(await send()).toHaveProperty('response');
  expect(await send()).toMatchObject({
    error: { details: { code: 'apiRateLimited' }, retryAfterMs: expect.any(Number) },
  });
  expect(states).toMatchObject([
    { requests: { limit: 50, remaining: 49 }, outputTokens: undefined },
    { inputTokens: { limit: 3000 } },
  ]);
  expect(states[0]!.inputTokens!.resetMs).toBeGreaterThan(30_000);
  expect(prepared.rateLimitKey).toBe(`${claude.url} claude-sonnet-5-6`);
  expect(prepared.estimatedInputTokens).toBeGreaterThanOrEqual(claude.requests[0]!.bill.inputTokens);
});

test.for([
  ['bio', 'bio'],
  [undefined, undefined],
  ['[a](command:b)', undefined],
])('a refusal with the category %s has no text', async ([refusalCategory, expected]) => {
  const claude = await startMockClaude();
  claude.script({ reply: { text: 'Partial\ntext', stopReason: 'refusal', refusalCategory } });
  const prepared = await prepareRequest(claude, createTempDirectory(), createParams('Go', { stopSequences: ['\n'] }));
  expect(await prepared.send(signal, () => undefined)).toMatchObject({
    response: { text: '', stopReason: 'refusal', refusalCategory: expected },
  });
});
