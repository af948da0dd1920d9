import { expect, test } from 'vitest';
import { createTestSampler, getRejection, waitUntil } from '../sampling/fixture.ts';
import { createParams, createText } from '../sampling/requests.ts';
import { serveMockClaude } from '../support/claude.ts';
import type { ScriptStep } from '../support/claude/script.ts';
import { DEFAULT_TEXT } from '../support/claude/reply.ts';

const createRateLimitStep = (seconds: string): ScriptStep => ({ status: 429, headers: { 'retry-after': seconds } });

test.for<[ScriptStep, string]>([
  ['wrongKey', 'wrongKey'],
  ['noCredit', 'noCredit'],
  ['billing', 'noCredit'],
  ['spendLimit', 'noCredit'],
  ['contractLimit', 'noCredit'],
  [{ status: 429, errorCode: 'linked_organization_spend_limit_reached' }, 'noCredit'],
  [
    { status: 400, message: 'Your organization or workspace must have data retention enabled.' },
    'dataRetentionRequired',
  ],
  [{ status: 400, message: 'anthropic-workspace-id header must be a valid workspace ID.' }, 'workspaceIdRequired'],
  [{ status: 404, message: 'model: claude-sonnet-5-6' }, 'unknownModel'],
  [{ status: 404, message: 'No such page' }, 'apiRefused'],
  [{ status: 413 }, 'promptTooLong'],
  [{ status: 400 }, 'apiRefused'],
  [{ status: 500, headers: { 'x-should-retry': 'false' } }, 'apiRefused'],
  [createRateLimitStep('3600'), 'apiRateLimited'],
])('%j is %s, is not retried and costs nothing', async ([step, code]) => {
  const { ask, claude, getSpentCost } = await createTestSampler({ granted: true });
  claude.script(step);
  expect([(await getRejection(ask(createParams()))).code, claude.requests.length, await getSpentCost()]).toEqual([
    code,
    1,
    0,
  ]);
});

test('transient errors are retried, and a request counts once', async () => {
  const { ask, claude, getRecord, sampler } = await createTestSampler({ granted: true });
  claude.script('rateLimited', 'overloaded', 'serverError');
  await ask(createParams());
  expect(getRecord()).toMatchObject({ status: 'answered', attempts: 4, error: undefined });
  expect(await sampler.getSpendingToday()).toEqual([
    { server: 'writer', requests: 1, cost: expect.closeTo(claude.getBill().cost, 9), isEstimate: false },
  ]);
});

test('a persistent transient error ends the request after four attempts', async () => {
  const { ask, claude } = await createTestSampler({ granted: true });
  claude.script(...Array(5).fill('overloaded'));
  expect([await getRejection(ask(createParams())), claude.requests.length]).toEqual([{ code: 'apiOverloaded' }, 4]);
});

test.for<[ScriptStep, string]>([
  ['cut', 'streamCut'],
  ['drop', 'streamCut'],
  ['stall', 'streamCut'],
  ['streamError', 'apiOverloaded'],
  [{ status: 504 }, 'apiRefused'],
])(
  'after %j the answer starts afresh, and the lost attempt is charged less than its reservation',
  async ([step, code]) => {
    const { ask, claude, getRecord, sampler, getSpentCost } = await createTestSampler({
      granted: true,
      idleTimeoutMs: step === 'stall' ? 2000 : undefined,
    });
    const retries: unknown[] = [];
    sampler.log.onDidChange(
      ({ status, error, content }) => status === 'retrying' && retries.push([error!.code, content!.draft]),
    );
    claude.script(step);
    expect((await ask(createParams())).content).toEqual(createText(DEFAULT_TEXT));
    expect(retries[0]).toEqual([code, '']);
    expect(getRecord().usage).toMatchObject({ isEstimate: true, cost: expect.closeTo(await getSpentCost(), 9) });
    expect(await getSpentCost()).toBeGreaterThan(claude.getBill().cost);
    expect(await getSpentCost()).toBeLessThan(getRecord().plan!.maxCost);
  },
);

test('an interrupted stream is never returned as an answer', async () => {
  const { ask, claude } = await createTestSampler({ granted: true });
  claude.script('overloaded', 'overloaded', 'overloaded', 'cut');
  expect(await getRejection(ask(createParams()))).toEqual({ code: 'streamCut' });
});

test('the wait for a retry is shown, and can be cancelled', async () => {
  const { ask, claude, getRecord, sampler } = await createTestSampler({ granted: true });
  claude.script(createRateLimitStep('59'));
  const answer = ask(createParams());
  await waitUntil(() => getRecord().status === 'retrying');
  expect(getRecord().times.retry).toBeGreaterThanOrEqual(getRecord().times.sent! + 59_000);
  sampler.log.cancel(getRecord().id);
  expect([await getRejection(answer), claude.requests.length]).toEqual([{ code: 'withdrawn' }, 1]);
});

test('a request that is cancelled while Claude writes is aborted and recorded', async () => {
  const { ask, claude, getRecord, getSpentCost } = await createTestSampler({ granted: true });
  claude.script('stall');
  const controller = new AbortController();
  const answer = ask(createParams(), { signal: controller.signal });
  await waitUntil(() => getRecord().content!.draft);
  controller.abort();
  expect(await getRejection(answer)).toEqual({ code: 'withdrawn' });
  await waitUntil(() => claude.requests[0]!.aborted);
  expect(getRecord()).toMatchObject({
    attempts: 1,
    usage: { inputTokens: claude.getBill().inputTokens, isEstimate: true },
  });
  expect(await getSpentCost()).toBeGreaterThanOrEqual(claude.getBill().cost);
  expect(await getSpentCost()).toBeLessThan(getRecord().plan!.maxCost);
});

test('an API that cannot be reached is named, and costs nothing', async () => {
  const claude = await serveMockClaude();
  await claude.close();
  const { ask, getSpentCost } = await createTestSampler({ claude, granted: true });
  expect(await getRejection(ask(createParams()))).toEqual({
    code: 'apiUnreachable',
    host: new URL(claude.url).host,
    detail: expect.stringContaining('ECONNREFUSED'),
  });
  expect(await getSpentCost()).toBe(0);
});
