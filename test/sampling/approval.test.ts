import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEFAULT_TEXT } from '../support/claude/reply.ts';
import { createCall, createTestSampler, getRejection, startMockClaude, waitUntil } from './fixture.ts';
import { createParams, SERVER, createText } from './requests.ts';

const ALLOW = { verdict: 'allow' } as const;
const DENY = { verdict: 'deny' } as const;

type TestSampler = Awaited<ReturnType<typeof createTestSampler>>;

async function grant({ ask, decide }: TestSampler, duration: 'run' | 'session' | 'always', calls = [createCall()]) {
  const answer = ask(createParams(), { calls });
  await decide({ verdict: 'allow', grant: duration });
  await answer;
}

/** Sends a request, and cancels it if the user is asked. */
async function getOutcome({ ask, sampler }: TestSampler, origin: Parameters<TestSampler['ask']>[1] = {}) {
  const controller = new AbortController();
  const subscription = sampler.approvals.onDidChange(() => controller.abort());
  const details = await getRejection(ask(createParams(), { ...origin, signal: controller.signal }));
  subscription.dispose();
  return controller.signal.aborted ? 'asked' : (details.code ?? details);
}

describe('an approval request', () => {
  test('shows a system prompt first, and nothing is sent or reserved until it is allowed', async () => {
    const { ask, waitForApproval, decide, claude, getSentBody, getSpentCost } = await createTestSampler();
    const answer = ask(createParams(' ', { systemPrompt: 'Write a haiku.' }));
    const [request] = (await waitForApproval()).requests;
    expect(request).toMatchObject({ status: 'waiting', preview: 'Write a haiku.' });
    expect(request!.content!.buildPrompt()!.system).toMatchObject([createText('Write a haiku.')]);
    expect([claude.requests.length, await getSpentCost()]).toEqual([0, 0]);
    await decide(ALLOW);
    expect(await answer).toEqual({
      role: 'assistant',
      model: 'claude-sonnet-5-6',
      stopReason: 'endTurn',
      content: createText(DEFAULT_TEXT),
    });
    expect(getSentBody().system).toEqual([createText('Write a haiku.')]);
  });

  test('holds the requests that arrive together, and no later one', async () => {
    const { ask, waitForApproval, decide, sampler, claude } = await createTestSampler();
    const calls = [createCall()];
    const answers = [1, 2, 3].map((n) => ask(createParams(`Part ${n}`), { calls }));
    const { requests } = await waitForApproval();
    expect(requests.map(({ preview }) => preview)).toEqual(['Part 1', 'Part 2', 'Part 3']);
    void ask(createParams('Late'), { calls });
    await waitUntil(() => sampler.approvals.list().length === 2);
    await decide(ALLOW);
    await Promise.all(answers);
    expect(claude.requests).toHaveLength(3);
    expect(claude.getBill().cost).toBeLessThan(requests.reduce((sum, { plan }) => sum + plan!.maxCost, 0));
    expect((await waitForApproval()).requests).toMatchObject([{ preview: 'Late' }]);
  });

  test('never mixes servers or folders', async () => {
    const { ask, sampler } = await createTestSampler();
    void ask(createParams());
    void ask(createParams(), { server: { ...SERVER, identity: 'other' } });
    void ask(createParams(), { calls: [createCall('/notes')] });
    await waitUntil(() => sampler.approvals.list().length === 3);
    expect(sampler.approvals.list().map(({ folders }) => folders)).toEqual([[], [], ['/notes']]);
  });

  test('is cancelled with its request, and a late click spends and grants nothing', async () => {
    const { ask, waitForApproval, sampler, claude, getRecord, getSpentCost } = await createTestSampler();
    const controller = new AbortController();
    const answer = ask(createParams(), { signal: controller.signal });
    const { id } = await waitForApproval();
    controller.abort();
    expect(sampler.approvals.list()).toEqual([]);
    await sampler.approvals.decide(id, { verdict: 'allow', grant: 'always' });
    expect(await getRejection(answer)).toEqual({ code: 'withdrawn' });
    expect([getRecord().status, claude.requests, await getSpentCost(), await sampler.grants.list()]).toEqual([
      'cancelled',
      [],
      0,
      [],
    ]);
  });

  test('keeps its other requests when one is cancelled', async () => {
    const { ask, waitForApproval, decide, sampler, claude } = await createTestSampler();
    const answers = [ask(createParams('One')), ask(createParams('Two'))].map(getRejection);
    sampler.log.cancel((await waitForApproval()).requests[0]!.id);
    await decide(ALLOW);
    expect(await Promise.all(answers)).toEqual([{ code: 'withdrawn' }, 'answered']);
    expect(claude.requests).toHaveLength(1);
  });

  test('ends when the window closes', async () => {
    const { ask, waitForApproval, sampler } = await createTestSampler();
    const answer = ask(createParams());
    await waitForApproval();
    sampler.dispose();
    expect([await getRejection(answer), await getRejection(ask(createParams()))]).toEqual([
      { code: 'withdrawn' },
      { code: 'withdrawn' },
    ]);
    expect(sampler.approvals.list()).toEqual([]);
  });
});

describe('Deny', () => {
  test('refuses the rest of that call, whatever is granted later, and a new call asks again', async () => {
    const window = await createTestSampler();
    const calls = [createCall()];
    const answer = window.ask(createParams(), { calls });
    await window.decide(DENY);
    await expect(answer).rejects.toMatchObject({ code: -1, details: { code: 'denied' } });
    expect(await getOutcome(window, { calls })).toBe('denied');
    expect(await getOutcome(window)).toBe('asked');
    expect(window.claude.requests).toEqual([]);
    await grant(window, 'session');
    expect(await getOutcome(window, { calls })).toBe('denied');
    expect(await getOutcome(window, { calls: [...calls, createCall()] })).toBe('asked');
  });

  test("closes the call's other approval requests", async () => {
    const { ask, waitForApproval, decide, sampler } = await createTestSampler();
    const calls = [createCall()];
    void ask(createParams(), { calls });
    await waitForApproval();
    const second = ask(createParams(), { calls });
    await waitUntil(() => sampler.approvals.list().length === 2);
    await decide(DENY);
    expect([await getRejection(second), sampler.approvals.list()]).toEqual([{ code: 'denied' }, []]);
  });
});

describe('a grant', () => {
  test('for a run covers that call alone, and nothing outside a call', async () => {
    const window = await createTestSampler();
    const calls = [createCall()];
    await grant(window, 'run', calls);
    expect(await getOutcome(window, { calls })).toBe('answered');
    expect(await getOutcome(window)).toBe('asked');
    expect(await getOutcome(window, { calls: [...calls, createCall()] })).toBe('asked');
    await grant(window, 'run', []);
    expect(await getOutcome(window, { calls: [] })).toBe('asked');
  });

  test('for the session is tied to the identity and the window', async () => {
    const window = await createTestSampler();
    await grant(window, 'session');
    expect(await getOutcome(window, { calls: [] })).toBe('answered');
    expect(await getOutcome(window, { server: { ...SERVER, identity: 'changed command' } })).toBe('asked');
    expect(await getOutcome(await createTestSampler({ storageDir: window.storageDir }))).toBe('asked');
  });

  test.for(['session', 'always'] as const)('(%s) asks once for each folder', async (duration) => {
    const window = await createTestSampler();
    await grant(window, duration);
    expect(await getOutcome(window, { calls: [createCall('/a')] })).toBe('asked');
    await grant(window, duration, [createCall('/a')]);
    expect(await getOutcome(window, { calls: [createCall('/a')] })).toBe('answered');
    expect(await getOutcome(window, { calls: [createCall('/a', '/b')] })).toBe('asked');
    expect(await getOutcome(window, { calls: [createCall('/a'), createCall('/b')] })).toBe('asked');
  });

  test('for always holds in other windows until any of them revokes it', async () => {
    const first = await createTestSampler();
    const second = await createTestSampler({ storageDir: first.storageDir });
    await grant(first, 'always');
    expect(await getOutcome(second)).toBe('answered');
    const grants = await second.sampler.grants.list();
    expect(grants).toEqual([{ server: SERVER, kind: 'always' }]);
    await second.sampler.grants.revoke(grants[0]!);
    expect(await getOutcome(first)).toBe('asked');
  });

  test('approves the other approval requests that it covers', async () => {
    const { ask, waitForApproval, decide, sampler } = await createTestSampler();
    const answers = [ask(createParams())];
    await waitForApproval();
    answers.push(ask(createParams()));
    void ask(createParams(), { calls: [createCall('/a')] });
    await waitUntil(() => sampler.approvals.list().length === 3);
    await decide({ verdict: 'allow', grant: 'always' });
    await Promise.all(answers);
    expect(sampler.approvals.list()).toMatchObject([{ folders: ['/a'] }]);
  });

  test('that is revoked stops the requests still queued under it', async () => {
    const window = await createTestSampler({ settings: { maxInFlight: 1 } });
    await grant(window, 'session');
    let resume!: (value?: unknown) => void;
    window.claude.script({ pauseUntil: new Promise((resolve) => (resume = resolve)) });
    const answers = [window.ask(createParams()), window.ask(createParams())].map(getRejection);
    await waitUntil(() => window.claude.requests.length === 2);
    await window.sampler.grants.revoke({ server: SERVER, kind: 'session' });
    resume();
    expect(await Promise.all(answers)).toEqual(['answered', { code: 'grantRevoked' }]);
    expect(await window.getSpentCost()).toBeCloseTo(window.claude.getBill().cost, 9);
  });

  test.for(['{"version":1,"gra', '{"version":2}'])('stored as %s grants nothing and is left alone', async (content) => {
    const window = await createTestSampler();
    await grant(window, 'always');
    const folder = path.join(window.storageDir, 'grants');
    const file = path.join(folder, readdirSync(folder)[0]!);
    writeFileSync(file, content);
    expect([await getOutcome(window), await window.sampler.grants.list()]).toEqual(['asked', []]);
    expect(readFileSync(file, 'utf8')).toBe(content);
  });

  test('that cannot be saved is reported, and the allowed request is still answered', async () => {
    const { ask, decide, storageDir } = await createTestSampler();
    writeFileSync(path.join(storageDir, 'grants'), '');
    const answer = ask(createParams());
    expect(await getRejection(decide({ verdict: 'allow', grant: 'always' }))).toMatchObject({ code: 'storageFailed' });
    expect(await getRejection(answer)).toBe('answered');
  });
});

test('a block refuses waiting and later requests in every window, and lifting it restores no grant', async () => {
  const claude = await startMockClaude();
  const first = await createTestSampler({ claude });
  const second = await createTestSampler({ claude, storageDir: first.storageDir });
  await grant(first, 'always');
  const waiting = [first, second].map(({ ask }) => getRejection(ask(createParams(), { calls: [createCall('/a')] })));
  await Promise.all([first.waitForApproval(), second.waitForApproval()]);
  await first.sampler.grants.block(SERVER);
  await second.decide(ALLOW);
  expect(await Promise.all(waiting)).toEqual([{ code: 'blocked' }, { code: 'blocked' }]);
  expect([await getOutcome(second), claude.requests.length]).toEqual(['blocked', 1]);
  await second.sampler.grants.revoke({ server: SERVER, kind: 'blocked' });
  expect(await getOutcome(first)).toBe('asked');
});
