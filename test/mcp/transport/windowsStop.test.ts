// The Windows stop sequence on real processes, with mocks of PowerShell and taskkill.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { createWindowsControl, stopTree } from '../../../src/mcp/transport/stdio/processTree.ts';

const RUN_FOREVER = 'setInterval(() => {}, 1000)';
const EXIT_AFTER_CLEANUP = `process.stdin.resume().on('end', () => setTimeout(() => process.exit(7), 600))`;

async function startProcess(script: string) {
  const child = spawn(process.execPath, ['-e', `${script}; console.log('ready')`]);
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return Object.assign(child, { pid: child.pid! });
}

/** Each row is a process id, its parent's id and its creation time. Without rows, PowerShell fails. */
function mockWindows(rows?: number[][]) {
  const taskkillCalls: string[] = [];
  const control = createWindowsControl(async (file, args) => {
    if (file.endsWith('taskkill.exe')) {
      taskkillCalls.push(args.join(' '));
      for (const pid of args.map(Number).filter(Boolean)) process.kill(pid, 'SIGKILL');
      return '';
    }
    if (!rows) throw new Error('PowerShell is blocked.');
    return rows.map((row) => `${row.join(' ')}\r\n`).join('');
  });
  return { control, taskkillCalls };
}

test('a server that exits at the end of its input is not killed', async () => {
  const server = await startProcess(EXIT_AFTER_CLEANUP);
  const { control, taskkillCalls } = mockWindows([[server.pid, 1, 10]]);
  await stopTree(server, server.pid, control);
  expect(server.exitCode).toBe(7);
  expect(taskkillCalls).toEqual([]);
});

test('a server that ignores the end of its input is killed, even without PowerShell', async () => {
  const server = await startProcess(RUN_FOREVER);
  const { control, taskkillCalls } = mockWindows();
  await stopTree(server, server.pid, control);
  expect(server.stdin.writableEnded).toBe(true);
  expect(taskkillCalls).toEqual([`/pid ${server.pid} /t /f`]);
});

test('an orphaned descendant is killed, but not an older process with a reused parent id', async () => {
  const [server, orphan, unrelated] = await Promise.all(
    [EXIT_AFTER_CLEANUP, RUN_FOREVER, RUN_FOREVER].map(startProcess),
  );
  const { control, taskkillCalls } = mockWindows([
    [orphan.pid, server.pid, 11],
    [server.pid, 1, 10],
    [unrelated.pid, server.pid, 9],
  ]);
  await stopTree(server, server.pid, control);
  expect(taskkillCalls).toEqual([`/pid ${orphan.pid} /t /f`]);
});
