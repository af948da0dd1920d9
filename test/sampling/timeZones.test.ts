import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { BudgetLedger } from '../../src/sampling/budget/ledger.ts';
import { getRejection, createTempDirectory } from './fixture.ts';

const HOUR_MS = 3_600_000;
const START = Date.parse('2027-01-05T20:00:00Z');
const ZONES = ['Etc/GMT+12', 'Pacific/Honolulu', 'UTC', 'Asia/Kathmandu', 'Pacific/Kiritimati'];
const ZONE_PAIRS = ZONES.flatMap((from) => ZONES.map((to) => [from, to] as const));

afterEach(() => void vi.useRealTimers().unstubAllEnvs());

function setClock(zone: string, time: number) {
  vi.stubEnv('TZ', zone);
  vi.setSystemTime(time);
}

function getNextMidnight(zone: string, time: number) {
  setClock(zone, time);
  return new Date(time).setHours(24, 0, 0, 0);
}

/** Spends the whole budget of $1 from a new window. */
async function spendBudget(storageDir: string) {
  const claim = { server: 'writer', model: 'model', attempt: 1, cost: 1 };
  const settle = await new BudgetLedger(storageDir, () => 1).reserve(claim, new AbortController().signal, () => false);
  settle!({ inputTokens: 0, outputTokens: 0, cost: 1, isEstimate: false });
}

test.for(ZONE_PAIRS)('spending in %s counts in %s until midnight has passed in both', async ([from, to]) => {
  const storageDir = createTempDirectory();
  const end = Math.max(getNextMidnight(from, START), getNextMidnight(to, START));
  setClock(from, START);
  await spendBudget(storageDir);
  for (const time of [START + 1, end - 1]) {
    setClock(to, time);
    expect(await getRejection(spendBudget(storageDir))).toMatchObject({ code: 'overBudget', spent: 1 });
  }
  setClock(to, end);
  await spendBudget(storageDir);
  expect(await getRejection(spendBudget(storageDir))).toMatchObject({ code: 'overBudget', spent: 1 });
});

test.for(ZONE_PAIRS)('a ledger without dayEnd from %s counts in %s, and expires', async ([from, to]) => {
  const storageDir = createTempDirectory();
  setClock(from, START);
  await spendBudget(storageDir);
  const file = path.join(storageDir, 'ledger', readdirSync(path.join(storageDir, 'ledger'))[0]!);
  writeFileSync(file, readFileSync(file, 'utf8').replace(/,"dayEnd":\d+/, ''));
  setClock(to, START + 1);
  expect(await getRejection(spendBudget(storageDir))).toMatchObject({ code: 'overBudget' });
  setClock(to, from === to ? getNextMidnight(to, START) : START + 48 * HOUR_MS);
  expect(await getRejection(spendBudget(storageDir))).toBe('answered');
});

test('a day of 25 hours is one budget day', async () => {
  const storageDir = createTempDirectory();
  const midnight = Date.parse('2026-11-01T00:00:00-04:00');
  setClock('America/New_York', midnight);
  await spendBudget(storageDir);
  vi.setSystemTime(midnight + 24.5 * HOUR_MS);
  expect(await getRejection(spendBudget(storageDir))).toMatchObject({ code: 'overBudget' });
  vi.setSystemTime(midnight + 25 * HOUR_MS);
  expect(await getRejection(spendBudget(storageDir))).toBe('answered');
});
