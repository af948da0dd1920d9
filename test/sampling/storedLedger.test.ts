import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTestSampler, getRejection, createTempDirectory } from './fixture.ts';
import { createParams } from './requests.ts';

test('a version 1 ledger with retries and an unsettled reservation counts against the budget', async () => {
  const storageDir = createTempDirectory();
  cpSync(path.join(import.meta.dirname, 'fixtures/ledger-v1'), path.join(storageDir, 'ledger'), { recursive: true });
  vi.stubEnv('TZ', 'UTC');
  vi.setSystemTime('2027-01-05T13:00:00Z');
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const { sampler, ask } = await createTestSampler({ storageDir, granted: true, settings: { dailyBudget: 0.05 } });
  expect(await sampler.getSpendingToday()).toEqual([
    { server: 'writer', requests: 2, cost: 0.023134, isEstimate: true },
    { server: 'précis', requests: 1, cost: 0.023134, isEstimate: true },
  ]);
  expect(await getRejection(ask(createParams()))).toMatchObject({ code: 'overBudget', spent: 0.046268 });
});
