import { expect, test } from 'vitest';
import { createCall, createTestSampler, getRejection, waitUntil } from './fixture.ts';
import { createParams } from './requests.ts';

test("a call's model overrides the pins, unless the request can belong to another call", async () => {
  const settings = { model: 'claude-sonnet-5-6', serverModels: { writer: 'claude-opus-5-6' } };
  const { ask, getSentBody } = await createTestSampler({ granted: true, settings });
  const call = { ...createCall(), model: 'claude-haiku-5-5' };
  await ask(createParams(), { calls: [call] });
  expect(getSentBody().model).toBe('claude-haiku-5-5');
  await ask(createParams(), { calls: [call, createCall()] });
  expect(getSentBody().model).toBe('claude-opus-5-6');
});

test.for([0, null])('maxTokens: %j is the same as an absent maxTokens', async (maxTokens) => {
  const { ask, getRecord, settings, getAdaptationCodes } = await createTestSampler({ granted: true });
  await ask(createParams('Hello', { maxTokens }));
  expect(getRecord().plan!.maxTokens).toBe(settings.maxTokens);
  expect(getAdaptationCodes()).toContain('maxTokensSet');
});

test("a refusal's category is recorded, and its partial text is not", async () => {
  const { ask, claude, getRecord } = await createTestSampler({ granted: true });
  claude.script({ reply: { text: 'Partial text', stopReason: 'refusal', refusalCategory: 'bio' } });
  expect(await ask(createParams())).toMatchObject({ stopReason: 'refusal', content: { text: '' } });
  expect(getRecord()).toMatchObject({ refusalCategory: 'bio', content: { draft: '' } });
});

test('a request that cannot fit the budget is refused without an approval request', async () => {
  const { ask, sampler } = await createTestSampler({ settings: { dailyBudget: 0.01 } });
  expect(await getRejection(ask(createParams()))).toMatchObject({ code: 'overBudget' });
  expect(sampler.approvals.list()).toEqual([]);
});

test('a request is asked about while an attempt in flight may leave budget for it', async () => {
  const { ask, claude, decide } = await createTestSampler({ settings: { dailyBudget: 0.03 } });
  const { promise, resolve } = Promise.withResolvers<void>();
  claude.script({ pauseUntil: promise });
  const first = ask(createParams());
  await decide({ verdict: 'allow' });
  await waitUntil(() => claude.requests.length === 1);
  const second = ask(createParams());
  await decide({ verdict: 'allow' });
  resolve();
  expect(await Promise.all([first, second].map(getRejection))).toEqual(['answered', 'answered']);
});

test('an edit that raises the cost past the budget is refused in the review', async () => {
  const { ask, sampler, waitForApproval, decide, getRecord } = await createTestSampler({
    settings: { dailyBudget: 0.03 },
  });
  const answer = ask(createParams());
  await waitForApproval();
  expect(await getRejection(sampler.approvals.revise(getRecord().id, { maxTokens: 5000 }))).toMatchObject({
    code: 'overBudget',
  });
  await sampler.approvals.revise(getRecord().id, { maxTokens: 200 });
  await decide({ verdict: 'allow' });
  expect(await getRejection(answer)).toBe('answered');
});
