// One approval for a declared run, through the real pool and server processes of both eras.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { RunDeclaration } from '../../src/common/requestContext.ts';
import { BUNDLED_SERVER } from '../../src/mcp/toolCaller.ts';
import { createTempDirectory } from '../research-server/launch.ts';
import { createClient } from '../support/servers/host.ts';
import { createCall, createTestSampler, getRejection, waitUntil } from './fixture.ts';
import { createParams, createText, SERVER } from './requests.ts';
import { bundleTestProgram } from './servers.ts';

const ALLOW = { verdict: 'allow' } as const;
const LONG_REPLY = 'word '.repeat(3000);
const SMALL = createParams('Hello', { maxTokens: 100 });
const LARGE = createParams('Hello', { maxTokens: 1000 });

function createRun(requestCount: number): RunDeclaration {
  const requests = Array.from({ length: requestCount }, () => ({ maxTokens: 100, maxPromptBytes: 100 }));
  return { sources: [], steps: [{ name: 'section', maxCount: requestCount, maxSearches: 0, requests }] };
}

const temp = createTempDirectory();
let program: string;
beforeAll(async () => void (program = await bundleTestProgram('server', temp.directory)));
afterAll(temp.remove);

describe.each(['legacy', 'modern'])('in the %s era', (era) => {
  async function createWindow() {
    const fixture = await createTestSampler();
    const launch = { command: process.execPath, args: [program, era], env: {} };
    const client = createClient(
      { other: launch },
      { getBundledLaunch: () => launch, sample: (params, context) => fixture.sampler.createMessage(params, context) },
    );
    onTestFinished(() => client.close());
    const startRun = (requests: unknown[], options = {}, server = BUNDLED_SERVER) =>
      client
        .call(server, 'sample', { requests }, { run: createRun(8), keepsPartialResults: true, ...options })
        .catch((error) => error);
    return { ...fixture, startRun };
  }

  test('parallel requests that exceed the ceiling together wait for each other, without a second approval', async () => {
    const { startRun, waitForApproval, decide, claude } = await createWindow();
    const result = startRun(Array(6).fill(SMALL));
    const { runOffer, requests } = await waitForApproval();
    expect(6 * requests[0]!.plan!.maxCost).toBeGreaterThan(runOffer!.maxCost);
    await decide(ALLOW);
    expect(await result).toHaveLength(6);
    expect(claude.requests).toHaveLength(6);
  });

  test('the bill stays under the ceiling until a second approval, which states the cost so far', async () => {
    const { startRun, waitForApproval, decide, claude } = await createWindow();
    claude.setReply(() => LONG_REPLY);
    const result = startRun(Array(4).fill(LARGE));
    const first = await waitForApproval();
    await decide(ALLOW);
    const second = await waitForApproval();
    expect(claude.getBill().cost).toBeLessThanOrEqual(first.runOffer!.maxCost);
    expect(second.runOffer!.spentCost).toBeCloseTo(claude.getBill().cost);
    const sentCount = claude.requests.length;
    expect(sentCount).toBeGreaterThan(0);
    await decide({ verdict: 'deny' });
    await result;
    expect(claude.requests).toHaveLength(sentCount);
  });

  test('a retry that does not fit needs approval, and the attempt limit still holds', async () => {
    const { startRun, sampler, waitForApproval, decide, claude, getRecord, getSpentCost } = await createWindow();
    claude.script(...Array.from({ length: 9 }, () => ({ reply: LONG_REPLY, gatewayStatus: 502, omitUsage: true })));
    const result = startRun([createParams('x'.repeat(100_000), { maxTokens: 100 })]);
    const first = await waitForApproval();
    await decide(ALLOW);
    await waitForApproval();
    expect(claude.requests).toHaveLength(1);
    expect(await getSpentCost()).toBeLessThanOrEqual(first.runOffer!.maxCost);
    sampler.approvals.onDidChange(() => sampler.approvals.list().map(({ id }) => sampler.approvals.decide(id, ALLOW)));
    await decide(ALLOW);
    await result;
    expect(getRecord()).toMatchObject({ status: 'failed', attempts: 4 });
  });

  test('the next call needs its own approval, and cancelling it withdraws that', async () => {
    const { startRun, sampler, waitForApproval, decide, claude } = await createWindow();
    const options = { run: createRun(8) };
    await Promise.all([startRun([SMALL], options), decide(ALLOW)]);
    const controller = new AbortController();
    void startRun([SMALL], { ...options, signal: controller.signal });
    expect((await waitForApproval()).runOffer).toMatchObject({ maxRequests: 8, spentCost: undefined });
    controller.abort();
    await waitUntil(() => sampler.approvals.list().length === 0);
    expect(claude.requests).toHaveLength(1);
  });

  test('a run that is declared for another server is ignored', async () => {
    const { startRun, waitForApproval } = await createWindow();
    void startRun([SMALL], {}, 'other');
    expect((await waitForApproval()).runOffer).toBeUndefined();
  });
});

describe('after Allow', () => {
  async function createAllowedRun(requestCount = 8) {
    const fixture = await createTestSampler();
    const calls = [{ ...createCall('/notes'), run: createRun(requestCount) }];
    await Promise.all([fixture.ask(SMALL, { calls }), fixture.decide(ALLOW)]);
    await fixture.ask(SMALL, { calls });
    return { ...fixture, calls };
  }

  test('a request past the declared count needs approval', async () => {
    const { ask, calls, decide, claude } = await createAllowedRun(2);
    const answer = ask(SMALL, { calls });
    await decide({ verdict: 'deny' });
    expect([await getRejection(answer), claude.requests.length]).toEqual([{ code: 'denied' }, 2]);
  });

  test('a model that was not stated needs approval', async () => {
    const { ask, calls, waitForApproval, decide } = await createAllowedRun();
    const answer = ask({ ...SMALL, modelPreferences: { hints: [{ name: 'haiku' }] } }, { calls });
    expect((await waitForApproval()).runOffer!.models.map(({ id }) => id)).toContain('claude-haiku-5-5');
    await decide(ALLOW);
    expect((await answer).model).toBe('claude-haiku-5-5');
  });

  test('a legacy-era request that may belong to another call is approved alone', async () => {
    const { ask, calls, waitForApproval } = await createAllowedRun();
    void ask(SMALL, { calls: [...calls, createCall('/private')] });
    expect(await waitForApproval()).toMatchObject({ folders: ['/notes', '/private'], runOffer: undefined });
  });

  test('a block ends the allowance, even if the block is removed', async () => {
    const { ask, calls, sampler, waitForApproval, claude } = await createAllowedRun();
    await sampler.grants.block(SERVER);
    await sampler.grants.revoke({ server: SERVER, kind: 'blocked' });
    void ask(SMALL, { calls });
    await waitForApproval();
    expect(claude.requests).toHaveLength(2);
  });
});

test('after a review, each request of the run needs its own approval', async () => {
  const { ask, sampler, waitForApproval, decide } = await createTestSampler();
  const calls = [{ ...createCall(), run: createRun(8) }];
  const answer = ask(SMALL, { calls });
  sampler.approvals.review((await waitForApproval()).id, false);
  expect((await waitForApproval()).runOffer).toBeUndefined();
  await Promise.all([answer, decide(ALLOW)]);
  void ask(SMALL, { calls });
  expect((await waitForApproval()).runOffer).toBeUndefined();
});

test('simultaneous runs do not share an approval', async () => {
  const { ask, sampler, decide, claude } = await createTestSampler();
  const [first] = [1, 2].map(() => ask(SMALL, { calls: [{ ...createCall(), run: createRun(8) }] }));
  await waitUntil(() => sampler.approvals.list().length === 2);
  await Promise.all([first, decide(ALLOW)]);
  expect([sampler.approvals.list().length, claude.requests.length]).toEqual([1, 1]);
});

test('a daily budget below the ceiling does not refuse a run that fits it', async () => {
  const { ask, waitForApproval, decide } = await createTestSampler({ settings: { dailyBudget: 0.05 } });
  const answer = ask(SMALL, { calls: [{ ...createCall(), run: createRun(100) }] });
  expect((await waitForApproval()).runOffer!.maxCost).toBeGreaterThan(0.05);
  await decide(ALLOW);
  expect(await getRejection(answer)).toBe('answered');
});

test('the preview of a conversation is its last user turn', async () => {
  const { ask, waitForApproval } = await createTestSampler();
  const messages = ['Example', 'Reply', 'Real question', 'Prefill'].map((text, index) => ({
    role: index % 2 === 0 ? 'user' : 'assistant',
    content: createText(text),
  }));
  void ask({ ...SMALL, systemPrompt: 'Fixed', messages });
  expect((await waitForApproval()).requests[0]!.preview).toBe('Real question');
});
