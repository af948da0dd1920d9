import spawn from 'cross-spawn';
import { projectRoot } from '../test/support/tools.ts';

/** Runs `command` with inherited stdio. Returns whether it exited with status 0. */
export function runCommand(command: string, args: readonly string[], cwd: string = projectRoot): boolean {
  const { status, error } = spawn.sync(command, args, { cwd, stdio: 'inherit' });
  if (error) console.error(error.message);
  return status === 0;
}

export function exitWithError(message: string): never {
  console.error(message);
  process.exit(1);
}

export function runOrFail(command: string, args: readonly string[], cwd?: string): void {
  if (!runCommand(command, args, cwd)) exitWithError(`This failed: ${[command, ...args].join(' ')}`);
}
