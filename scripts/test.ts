// `npm test [-- STEP...]`: gets what each step lacks, runs it, and adds up the results.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { installChromium, installCodeServer, installPython } from './install.ts';
import { exitWithError, runCommand } from './run.ts';

interface TestCounts {
  readonly passed: number;
  readonly failed: number;
  readonly skipped: number;
}

const scratch = mkdtempSync(path.join(tmpdir(), 'precis-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const resultsFile = path.join(scratch, 'results.json');

function runCheck(...args: string[]): TestCounts {
  const passed = Number(runCommand('npx', args));
  return { passed, failed: 1 - passed, skipped: 0 };
}

/** Runs a suite that writes `resultsFile`. One that fails with no failed test, as on a crash, counts as one failure. */
function runSuite<Results>(
  [command, ...args]: [string, ...string[]],
  count: (results: Results) => TestCounts,
): TestCounts {
  rmSync(resultsFile, { force: true });
  const hasPassed = runCommand(command, args);
  if (!existsSync(resultsFile)) return { passed: 0, failed: 1, skipped: 0 };
  const counts = count(JSON.parse(readFileSync(resultsFile, 'utf8')) as Results);
  return hasPassed ? counts : { ...counts, failed: Math.max(counts.failed, 1) };
}

const STEPS: Record<string, () => TestCounts | Promise<TestCounts>> = {
  format: () => runCheck('oxfmt', '--check'),
  lint: () => runCheck('oxlint', '--type-aware', '--deny-warnings'),
  types: () => runCheck('tsc'),
  knip: () => runCheck('knip'),
  async core() {
    installPython();
    await installChromium();
    return runSuite<Record<`num${'Passed' | 'Failed' | 'Total'}Tests`, number>>(
      [
        'npx',
        'vitest',
        'run',
        '--project=core',
        '--reporter=default',
        '--reporter=json',
        `--outputFile=${resultsFile}`,
      ],
      ({ numPassedTests: passed, numFailedTests: failed, numTotalTests: total }) => ({
        passed,
        failed,
        skipped: total - passed - failed,
      }),
    );
  },
  host() {
    installPython();
    return runSuite<TestCounts>([process.execPath, 'test/host/main.ts', resultsFile], (counts) => counts);
  },
  async browser() {
    installCodeServer();
    await installChromium();
    process.env.PLAYWRIGHT_JSON_OUTPUT_FILE = resultsFile;
    return runSuite<{ stats: Record<'expected' | 'flaky' | 'unexpected' | 'skipped', number> }>(
      ['npx', 'playwright', 'test', '--config=test/browser', '--reporter=list,json'],
      ({ stats }) => ({ passed: stats.expected + stats.flaky, failed: stats.unexpected, skipped: stats.skipped }),
    );
  },
};

function formatCounts({ passed, failed, skipped }: TestCounts): string {
  return `${passed} passed, ${failed} failed, ${skipped} skipped`;
}

const { positionals, values } = parseArgs({ allowPositionals: true, options: { 'forbid-skips': { type: 'boolean' } } });
const names = Object.keys(STEPS);
const chosen = (positionals.length > 0 ? positionals : names).map((name) => ({
  name,
  step: STEPS[name] ?? exitWithError(`There is no step "${name}". The steps are: ${names.join(', ')}.`),
}));

const total = { passed: 0, failed: 0, skipped: 0 };
const lines: string[] = [];
for (const { name, step } of chosen) {
  console.log(`\n== ${name}`);
  const start = performance.now();
  const counts = await step();
  for (const outcome of ['passed', 'failed', 'skipped'] as const) total[outcome] += counts[outcome];
  lines.push(
    `${name.padEnd(8)}${counts.failed > 0 ? 'FAILED' : 'ok'} in ${Math.round((performance.now() - start) / 1000)} s`,
  );
}

const hasForbiddenSkips = values['forbid-skips'] === true && total.skipped > 0;
if (hasForbiddenSkips) lines.push('No test may be skipped in this run.');
console.log(`\n${lines.join('\n')}\n\n${formatCounts(total)}`);
process.exitCode = total.failed > 0 || hasForbiddenSkips ? 1 : 0;
