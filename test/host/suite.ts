// Runs inside the extension host, where the editor calls `run`.
import { writeFileSync } from 'node:fs';
import { TESTS } from './commands.ts';
import { given, Skip } from './given.ts';

const TIMEOUT = 120_000;

function runWithTimeout(test: () => Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`Still running after ${TIMEOUT} ms.`)), TIMEOUT);
    void test()
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

export async function run(): Promise<void> {
  const results = [];
  for (const [name, test] of Object.entries(TESTS)) {
    try {
      await runWithTimeout(test);
      results.push({ name, outcome: 'passed' });
    } catch (error: any) {
      if (error instanceof Skip) results.push({ name, outcome: 'skipped', detail: error.message });
      else results.push({ name, outcome: 'failed', detail: String(error?.stack ?? error) });
    }
  }
  writeFileSync(given.resultsFile, JSON.stringify(results));
}
