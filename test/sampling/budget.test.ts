import { appendFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createTestSampler, getRejection, waitUntil } from './fixture.ts';
import {
  createAssistantMessage,
  createConversation,
  createParams,
  SERVER,
  createText,
  createToolResult,
  createToolUse,
  createUserMessage,
} from './requests.ts';

/** Budget for one reservation of `prompt()`, about two cents, and a few answers, about a tenth of a cent each. */
const BUDGET_FOR_ONE_REQUEST = { dailyBudget: 0.03 };

function getTodayLedgerPath(storageDir: string): string {
  const directory = path.join(storageDir, 'ledger');
  return path.join(directory, readdirSync(directory).toSorted().at(-1)!);
}

function createReservationLine(more: object): string {
  const entry = {
    version: 1,
    type: 'reserve',
    id: 'a',
    server: 'other',
    attempt: 1,
    cost: 0.02,
    budget: 5,
    pid: process.pid,
    at: Date.now(),
  };
  return `${JSON.stringify({ ...entry, ...more })}\n`;
}

describe('the budget', () => {
  test('is not overridden by a grant, and the refusal gives the figures to the user alone', async () => {
    const { ask, claude, getRecord } = await createTestSampler({ granted: true, settings: { dailyBudget: 0.01 } });
    const answer = ask(createParams());
    expect(await getRejection(answer)).toEqual({
      code: 'overBudget',
      budget: 0.01,
      spent: 0,
      needed: getRecord().plan!.maxCost,
    });
    await expect(answer).rejects.toThrow(/^\D*budget\D*$/);
    expect(claude.requests).toEqual([]);
  });

  test('makes parallel requests wait for budget, and refuses them only when there will be none', async () => {
    const { ask, claude, getSpentCost } = await createTestSampler({ granted: true, settings: BUDGET_FOR_ONE_REQUEST });
    const outcomes = await Promise.all(Array.from({ length: 20 }, () => getRejection(ask(createParams()))));
    expect(outcomes.filter((outcome) => outcome === 'answered')).toHaveLength(7);
    expect(outcomes.filter(({ code }) => code === 'overBudget')).toHaveLength(13);
    expect(await getSpentCost()).toBeCloseTo(claude.getBill().cost, 9);
  });

  test("waits for another window's request to settle", async () => {
    const first = await createTestSampler({ granted: true, settings: BUDGET_FOR_ONE_REQUEST });
    const { claude, storageDir } = first;
    const second = await createTestSampler({ granted: true, settings: BUDGET_FOR_ONE_REQUEST, claude, storageDir });
    let resume!: (value?: unknown) => void;
    claude.script({ pauseUntil: new Promise((resolve) => (resume = resolve)) });
    const held = first.ask(createParams());
    await waitUntil(() => claude.requests.length === 1);
    const [waiting, cancelled] = [second.ask(createParams()), second.ask(createParams())];
    await waitUntil(() => second.getRecord().status === 'queued');
    second.sampler.log.cancel(second.getRecord().id);
    expect([await getRejection(cancelled), claude.requests.length]).toEqual([{ code: 'withdrawn' }, 1]);
    resume();
    await Promise.all([held, waiting]);
    expect(await first.sampler.getSpendingToday()).toMatchObject([
      { server: SERVER.name, requests: 2, isEstimate: false },
    ]);
  });

  test.for([{ pid: 2 ** 30 }, { at: 0 }])(
    'counts what a crash left reserved (%j), and does not wait for it',
    async (crashed) => {
      const { ask, sampler, storageDir } = await createTestSampler({ granted: true, settings: BUDGET_FOR_ONE_REQUEST });
      await ask(createParams());
      appendFileSync(getTodayLedgerPath(storageDir), createReservationLine(crashed));
      expect(await getRejection(ask(createParams()))).toMatchObject({ code: 'overBudget' });
      expect((await sampler.getSpendingToday())[0]).toEqual({
        server: 'other',
        requests: 1,
        cost: 0.02,
        isEstimate: true,
      });
    },
  );

  test('starts again at midnight, and a request settles on the day that it was reserved', async () => {
    const { ask, claude, getSpentCost, getRecord } = await createTestSampler({
      granted: true,
      settings: BUDGET_FOR_ONE_REQUEST,
    });
    onTestFinished(() => void vi.useRealTimers());
    const evening = new Date(2027, 0, 5, 23, 59);
    vi.setSystemTime(evening);
    claude.setReply(() => {
      vi.setSystemTime(new Date(2027, 0, 6, 0, 1));
      return 'Mock text.';
    });
    await ask(createParams());
    expect(await getSpentCost()).toBe(0);
    vi.setSystemTime(evening);
    expect(await getSpentCost()).toBeCloseTo(getRecord().usage.cost, 9);
  });
});

describe('the ledger', () => {
  test('skips truncated lines and reservations that lost a race, however long the file', async () => {
    const { ask, claude, getSpentCost, storageDir } = await createTestSampler({ granted: true });
    await ask(createParams());
    const many = Array.from({ length: 5000 }, (_, id) =>
      createReservationLine({ id: `${id}`, server: 'é', cost: 0.0001 }),
    );
    appendFileSync(
      getTodayLedgerPath(storageDir),
      `${'\0'.repeat(300_000)}\n${many.join('')}${createReservationLine({ budget: 0.5 })}{"version":1,"ty`,
    );
    await ask(createParams());
    const expected = expect.closeTo(claude.getBill().cost + 0.5, 9);
    expect([await getSpentCost(), await (await createTestSampler({ storageDir })).getSpentCost()]).toEqual([
      expected,
      expected,
    ]);
  });

  test('continues after its directory is deleted', async () => {
    const { ask, getSpentCost, getRecord, storageDir } = await createTestSampler({ granted: true });
    await ask(createParams());
    rmSync(storageDir, { recursive: true });
    await ask(createParams());
    expect(await getSpentCost()).toBeCloseTo(getRecord().usage.cost, 9);
  });

  test('that cannot be written lets nothing be sent, but loses no answer that is paid for', async () => {
    const { ask, claude, storageDir } = await createTestSampler({ granted: true });
    const directory = path.join(storageDir, 'ledger');
    claude.setReply(() => {
      rmSync(directory, { recursive: true });
      writeFileSync(directory, '');
      return 'Mock text.';
    });
    expect(await getRejection(ask(createParams()))).toBe('answered');
    expect(await getRejection(ask(createParams()))).toMatchObject({
      code: 'storageFailed',
      file: expect.stringContaining(directory),
    });
    expect(claude.requests).toHaveLength(1);
  });
});

describe('limits', () => {
  test('stop a server that samples in a loop for a minute, and no other server', async () => {
    const { ask } = await createTestSampler({ granted: true, settings: { requestsPerMinute: 3 } });
    for (let count = 0; count < 3; count++) await ask(createParams(), { calls: [] });
    expect(await getRejection(ask(createParams(), { calls: [] }))).toEqual({ code: 'overRate', limit: 3 });
    expect(await getRejection(ask(createParams(), { server: { name: 'b', identity: 'b' } }))).toBe('answered');
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000);
    const later = ask(createParams());
    expect(await getRejection(later).finally(() => clock.mockRestore())).toBe('answered');
  });

  test('stop a long tool loop', async () => {
    const { ask } = await createTestSampler({ granted: true, settings: { maxToolTurns: 2 } });
    const round = [
      createAssistantMessage(createToolUse('a'), createToolUse('b')),
      createUserMessage(createToolResult('a', createText('A')), createToolResult('b')),
    ];
    expect(await getRejection(ask(createConversation(...round, ...round)))).toBe('answered');
    expect(await getRejection(ask(createConversation(...round, ...round, ...round)))).toEqual({
      code: 'toolLoopTooLong',
      limit: 2,
    });
  });

  test('keep so many in flight and 1,000 waiting, and free the slots of those cancelled', async () => {
    const { ask, claude } = await createTestSampler({
      granted: true,
      settings: { maxInFlight: 2, requestsPerMinute: 2000 },
    });
    claude.script('stall', 'stall');
    const controller = new AbortController();
    const answers = Array.from({ length: 1002 }, () =>
      getRejection(ask(createParams(), { signal: controller.signal })),
    );
    expect(await getRejection(ask(createParams()))).toEqual({ code: 'queueFull', limit: 1000 });
    await waitUntil(() => claude.requests.length === 2);
    controller.abort();
    expect(new Set((await Promise.all(answers)).map(({ code }) => code))).toEqual(new Set(['withdrawn']));
    await ask(createParams());
    expect(claude.requests).toHaveLength(3);
  });

  test('bound the memory of waiting requests', async () => {
    const { ask } = await createTestSampler();
    const large = createParams('Go', { metadata: { filler: 'a'.repeat(10_000_000) } });
    for (let count = 0; count < 26; count++) void ask(large);
    expect(await getRejection(ask(large))).toEqual({ code: 'queueFull', limit: 26 });
  });
});
