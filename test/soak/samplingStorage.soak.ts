import { expect, test } from 'vitest';
import { createTestSampler, getRejection, createTempDirectory } from '../sampling/fixture.ts';
import { createParams } from '../sampling/requests.ts';
import { bundleTestProgram } from '../sampling/servers.ts';
import { killRepeatedly, runOnFullDisk, runProgram } from '../support/crash.ts';

const ROUNDING = 1e-6;

async function setUp(dailyBudget: number) {
  const window = await createTestSampler({ granted: true, settings: { dailyBudget } });
  const { claude, storageDir } = window;
  const program = await bundleTestProgram('window', createTempDirectory());
  const shared = { storageDir, dailyBudget, access: { baseUrl: claude.url, apiKey: claude.apiKey } };
  return { ...window, args: (job: string, name: string) => [program, JSON.stringify({ ...shared, job, name })] };
}

test.for([0.05, 0.5, 3])('four processes on a budget of $%d use it up and never exceed it', async (budget) => {
  const { args, claude, getSpentCost } = await setUp(budget);
  // Answers that use all their tokens leave a reservation no slack to hide an overrun in.
  claude.setReply(() => 'Mock response. '.repeat(budget === 0.5 ? 1000 : 1));
  const lines = (await Promise.all(['a', 'b', 'c', 'd'].map((name) => runProgram(args('parallel', name))))).flat();
  const { cost, requests } = claude.getBill();
  expect(lines.filter((line) => line !== 'answered')).toEqual(Array(32).fill('overBudget'));
  expect(lines).toHaveLength(requests + 32);
  expect(await getSpentCost()).toBeCloseTo(cost, 6);
  expect(cost).toBeLessThanOrEqual(budget);
  expect(cost).toBeGreaterThan(budget - 0.025);
});

test('200 kills while saving lose no grant and no spending', async () => {
  const { args, ask, claude, sampler, getSpentCost, storageDir } = await setUp(1e6);
  const identities = new Set<string>();
  await killRepeatedly({
    rounds: 200,
    args: (round) => args('save', `round-${round}`),
    async check(lines) {
      for (const line of lines) if (line !== 'answered') identities.add(line.replace('saved ', ''));
      const stored = new Set((await sampler.grants.list()).map(({ server }) => server.identity));
      expect([...identities].filter((identity) => !stored.has(identity))).toEqual([]);
      expect(await getSpentCost()).toBeGreaterThan(claude.getBill().cost - ROUNDING);
    },
  });
  expect(identities.size).toBeGreaterThanOrEqual(200);
  expect((await sampler.getSpendingToday()).some(({ isEstimate }) => isEstimate)).toBe(true);
  expect(await (await createTestSampler({ storageDir })).getSpentCost()).toBe(await getSpentCost());
  expect(await getRejection(ask(createParams()))).toBe('answered');
});

test('on a full disk nothing unrecorded is sent, nothing saved is lost, and work goes on once there is free space', async ({
  skip,
}) => {
  skip(process.platform === 'win32', 'The full disk needs a POSIX shell.');
  const { args, ask, claude, sampler, getSpentCost } = await setUp(5);
  await sampler.grants.block({ name: 'earlier', identity: 'earlier' });
  expect((await runOnFullDisk(args('serial', 'a'))).toSorted()).toEqual(['grant storageFailed', 'storageFailed']);
  expect(await sampler.grants.list()).toMatchObject([{ server: { name: 'earlier' } }]);
  expect(claude.requests).toEqual([]);
  // Each limit tears an entry at another point.
  for (let blocks = 2; blocks <= 24; blocks += 2) {
    const lines = await runOnFullDisk(args('serial', 'a'), blocks);
    expect(new Set(lines)).toEqual(new Set(['answered', 'storageFailed']));
    expect(await getSpentCost()).toBeGreaterThan(claude.getBill().cost - ROUNDING);
  }
  const [spentBefore, billedBefore] = [await getSpentCost(), claude.getBill().cost];
  await ask(createParams());
  expect((await getSpentCost()) - spentBefore).toBeCloseTo(claude.getBill().cost - billedBefore, 9);
});
