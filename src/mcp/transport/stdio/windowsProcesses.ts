import path from 'node:path';

/** Runs a program and resolves to its stdout. */
export type RunCommand = (file: string, args: string[]) => Promise<string>;

const LIST_SCRIPT =
  'Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object ' +
  "{ '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() }";

function getSystemPath(file: string): string {
  return path.win32.join(process.env.SystemRoot ?? String.raw`C:\Windows`, 'System32', file);
}

/** Lists `rootPid` and its descendants. `taskkill /t` cannot find them once their parent has exited. */
export async function listWindowsTree(rootPid: number, runCommand: RunCommand): Promise<number[]> {
  const powershell = getSystemPath(String.raw`WindowsPowerShell\v1.0\powershell.exe`);
  const listing = await runCommand(powershell, ['-NoProfile', '-NonInteractive', '-Command', LIST_SCRIPT]).catch(
    () => '',
  );
  const rows = listing.split('\n').map((row) => row.trim().split(' ').map(Number));
  const creationTimes = new Map([[rootPid, rows.find(([pid]) => pid === rootPid)?.[2] ?? Infinity]]);
  for (const [memberPid, memberCreationTime] of creationTimes) {
    for (const [pid, parentPid, creationTime = 0] of rows) {
      // Windows reuses ids: a process older than its recorded parent is the child of an earlier, unrelated one.
      if (pid && parentPid === memberPid && creationTime >= memberCreationTime) creationTimes.set(pid, creationTime);
    }
  }
  return [...creationTimes.keys()];
}

export function killWindowsTrees(pids: readonly number[], runCommand: RunCommand): Promise<string> {
  return runCommand(getSystemPath('taskkill.exe'), [...pids.flatMap((pid) => ['/pid', String(pid)]), '/t', '/f']);
}
