import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasEnded } from '../../src/sampling/record.ts';
import { createTestSampler, startMockClaude, createTempDirectory } from '../sampling/fixture.ts';
import { createParams } from '../sampling/requests.ts';
import { bundleTestProgram, connectServers } from '../sampling/servers.ts';
import type { ScriptStep } from '../support/claude/script.ts';
import { DEFAULT_TEXT } from '../support/claude/reply.ts';

const SERVERS = 10;
const CALLS = 100;
const REQUESTS_PER_CALL = 10;
const TOTAL = SERVERS * CALLS * REQUESTS_PER_CALL;
const ERROR_STEPS: ScriptStep[] = [
  'overloaded',
  'rateLimited',
  'serverError',
  'noCredit',
  'stall',
  'cut',
  'drop',
  'streamError',
];

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function measureHeapMegabytes(): number {
  collectGarbage();
  return process.memoryUsage().heapUsed / 1e6;
}

test('10,000 requests from ten servers, one in ten failing, each end once and are all accounted for', async ({
  annotate,
}) => {
  const rolls = await fc.sample(fc.noBias(fc.nat(10 * ERROR_STEPS.length - 1)), { numRuns: 2 * TOTAL, seed: 6 });
  const claude = await startMockClaude({ keepRequests: false, nextStep: () => ERROR_STEPS[rolls.pop()!] ?? 'ok' });
  const settings = { dailyBudget: 1000, requestsPerMinute: TOTAL, maxInFlight: 64 };
  const { sampler, getSpentCost } = await createTestSampler({ claude, settings, granted: true, idleTimeoutMs: 2000 });
  const eras = Array.from(
    { length: SERVERS },
    (_, index) => [`server${index}`, index % 2 ? 'legacy' : 'modern'] as const,
  );
  const { sample } = connectServers(
    sampler,
    await bundleTestProgram('server', createTempDirectory()),
    Object.fromEntries(eras),
  );

  const ended = new WeakSet<object>();
  const totals = { ended: 0, changedAfterEnd: 0, answered: 0, attempts: 0, cost: 0, estimated: 0 };
  const heap: number[] = [];
  sampler.log.onDidChange((record) => {
    if (ended.has(record)) totals.changedAfterEnd++;
    if (!hasEnded(record)) return;
    ended.add(record);
    totals.answered += Number(record.status === 'answered');
    totals.attempts += record.attempts;
    totals.cost += record.usage.cost;
    totals.estimated += record.usage.isEstimate ? record.usage.cost : 0;
    if (++totals.ended % 2000 === 0) heap.push(measureHeapMegabytes());
  });

  const requests = Array(REQUESTS_PER_CALL).fill(createParams('Some words. '.repeat(200)));
  const seen = new Set<string>();
  await Promise.all(
    eras.map(async ([server]) => {
      for (let call = 0; call < CALLS; call++) {
        const outcomes = await sample(server, requests).catch((error) => [error]);
        for (const { content, code } of outcomes) seen.add(content?.text ?? code);
      }
    }),
  );

  const billed = claude.getBill().cost;
  await annotate(JSON.stringify({ ...totals, billed, heap }));
  expect(totals).toMatchObject({ ended: TOTAL, changedAfterEnd: 0 });
  expect(seen).toEqual(new Set([DEFAULT_TEXT, -32603]));
  expect(totals.answered).toBeGreaterThan(0.97 * TOTAL);
  expect(totals.attempts).toBeGreaterThan(1.05 * TOTAL);
  expect(sampler.approvals.list()).toEqual([]);
  expect(await getSpentCost()).toBeCloseTo(totals.cost, 5);
  expect(totals.cost).toBeGreaterThanOrEqual(billed);
  expect(totals.cost - totals.estimated).toBeLessThanOrEqual(billed);
  // Keeping each prompt would add 20 MB.
  expect(heap.at(-1)! - heap[0]!).toBeLessThan(5);
});
