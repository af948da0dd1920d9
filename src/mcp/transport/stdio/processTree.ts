import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { killWindowsTrees, listWindowsTree, type RunCommand } from './windowsProcesses.ts';

const run = promisify(execFile);

const END_OF_INPUT_GRACE_MS = 500;
const SIGTERM_GRACE_MS = 1500;
const WINDOWS_COMMAND_TIMEOUT_MS = 5000;
const POLL_MS = 10;

/** On POSIX a server leads a process group, so that a signal reaches what a wrapper started. */
export const LEADS_GROUP = process.platform !== 'win32';

/** The platform's part of `stopTree`. A target is a process group on POSIX, and a process on Windows. */
interface TreeControl {
  listTargets(rootPid: number): Promise<number[]>;
  isRunning(target: number): boolean;
  /** Windows has no signal that a console process can handle. */
  requestExit?(target: number): void;
  killTargets(targets: readonly number[]): Promise<unknown>;
}

const POSIX_CONTROL: TreeControl = {
  listTargets: listDescendantGroups,
  isRunning: (group) => sendSignal(-group, 0),
  requestExit: (group) => void sendSignal(-group, 'SIGTERM'),
  killTargets: async (groups) => groups.map((group) => sendSignal(-group, 'SIGKILL')),
};

export function createWindowsControl(runCommand: RunCommand): TreeControl {
  return {
    listTargets: (rootPid) => listWindowsTree(rootPid, runCommand),
    isRunning: (pid) => sendSignal(pid, 0),
    killTargets: (pids) => killWindowsTrees(pids, runCommand),
  };
}

const runWindowsCommand: RunCommand = async (file, args) =>
  (await run(file, args, { windowsHide: true, timeout: WINDOWS_COMMAND_TIMEOUT_MS })).stdout;

function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

/** Closes the stdin of `child`, waits out the grace periods, and then kills what is left of its tree. */
export async function stopTree(child: ChildProcess, pid: number, control: TreeControl): Promise<void> {
  // Descendants are listed first, while their parents still link them to `pid`.
  let targets = hasExited(child) ? [pid] : await control.listTargets(pid);
  const haveAllExited = (): boolean => {
    // A target that has exited is dropped for good, since its id may be reused.
    targets = targets.filter((target) => control.isRunning(target));
    return targets.length === 0;
  };
  child.stdin?.end();
  await waitUntil(() => haveAllExited() || hasExited(child), END_OF_INPUT_GRACE_MS);
  for (const target of targets) control.requestExit?.(target);
  if (await waitUntil(haveAllExited, SIGTERM_GRACE_MS)) return;
  await control.killTargets(targets).catch(() => child.kill('SIGKILL'));
  await waitUntil(haveAllExited, END_OF_INPUT_GRACE_MS);
}

/** Returns a function that terminates `child` and its descendants. */
export function superviseTree(child: ChildProcess, pid: number): () => Promise<void> {
  if (!LEADS_GROUP) {
    return async () => {
      // The `pid` of an exited process may already belong to another.
      if (!hasExited(child)) await stopTree(child, pid, createWindowsControl(runWindowsCommand));
    };
  }
  const guard = spawnGroupGuard(pid);
  return async () => {
    await stopTree(child, pid, POSIX_CONTROL);
    guard.kill('SIGKILL');
  };
}

/** Spawns a shell that kills `group` when its stdin closes, which happens even if the editor is killed. */
function spawnGroupGuard(group: number): ChildProcess {
  const script = 'read _; kill -s TERM -- "-$0" && sleep 2 && kill -s KILL -- "-$0"';
  const guard = spawn('/bin/sh', ['-c', script, String(group)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    cwd: '/',
    env: { PATH: process.env.PATH },
  });
  return guard.on('error', () => {});
}

/** A descendant, such as a browser that the server controls, may have its own process group. */
async function listDescendantGroups(root: number): Promise<number[]> {
  const listing = await run('ps', ['-A', '-o', 'pid=,ppid=,pgid='], { timeout: 1000 }).catch(() => ({ stdout: '' }));
  const rows = listing.stdout.split('\n').map((row) => row.trim().split(/\s+/).map(Number));
  const rowsByParent = Map.groupBy(rows, ([, parentPid]) => parentPid);
  const descendants = new Set([root]);
  for (const member of descendants) {
    for (const [pid] of rowsByParent.get(member) ?? []) if (pid) descendants.add(pid);
  }
  const leaders = rows.flatMap(([pid, , group]) => (pid && pid === group && descendants.has(pid) ? [pid] : []));
  return [...new Set([root, ...leaders])];
}

/** A negative `pid` names a process group. */
function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

async function waitUntil(condition: () => boolean, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!condition()) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
