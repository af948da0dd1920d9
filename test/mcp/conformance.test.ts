import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { projectRoot } from '../support/tools.ts';

const suite = path.join(projectRoot, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const folder = mkdtempSync(path.join(tmpdir(), 'precis-conformance-'));

beforeAll(async () => {
  // Each scenario starts a client of its own, and a bundle starts many times faster than the sources.
  await build({
    entryPoints: [path.join(projectRoot, 'test/support/servers/conformanceClient.ts')],
    outfile: path.join(folder, 'client.cjs'),
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    define: { 'import.meta.dirname': '"."' },
  });
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

function runConformance(...args: string[]) {
  return new Promise<string>((resolve) => {
    execFile(process.execPath, [suite, ...args], { cwd: folder }, (_failure, stdout, stderr) =>
      resolve(stripVTControlCharacters(stdout + stderr)),
    );
  });
}

const run = (...args: string[]) =>
  runConformance('client', '--command', 'node client.cjs', '--timeout', '150000', ...args);

test('every client scenario passes', { timeout: 180_000 }, async () => {
  const output = await run('--suite', 'all');
  const rows = [...output.matchAll(/^\S (\S+): (\d+) passed, (\d+) failed(.*)$/gm)];
  expect(rows, output).toHaveLength(26);
  // That one times a reconnection, so its checks are read one by one below.
  const failing = rows.filter(
    ([, name, passed, failed, warnings]) => name !== 'sse-retry' && (passed === '0' || failed !== '0' || warnings),
  );
  expect(failing.map(([row]) => row)).toEqual([]);
});

test('an interrupted stream is resumed, and no sooner than the server asked', { timeout: 180_000 }, async () => {
  const results = path.join(folder, 'results');
  await run('--scenario', 'sse-retry', '--output-dir', results);
  const checks: any[] = JSON.parse(readFileSync(path.join(results, readdirSync(results)[0]!, 'checks.json'), 'utf8'));
  const check = (id: string) => checks.find((found) => found.id === `client-sse-${id}`);
  expect([check('graceful-reconnect').status, check('last-event-id').status]).toEqual(['SUCCESS', 'SUCCESS']);
  // A busy machine can make any client late, so lateness is not judged.
  expect(check('retry-timing').details.tooEarly).toBe(false);
});
