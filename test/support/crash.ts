import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import * as fc from 'fast-check';

/** Bundles a TypeScript program into `folder`, so that it starts quickly and writes no compiler cache. */
export async function bundleProgram(source: string, directory: string): Promise<string> {
  const outfile = path.join(directory, `${path.parse(source).name}.mjs`);
  await build({
    entryPoints: [source],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return outfile;
}

/** The lines that a process prints until it ends, which must be by `SIGKILL` or with success. */
async function collectLines(child: ChildProcess, onFirstLine?: () => void): Promise<string[]> {
  const lines: string[] = [];
  createInterface(child.stdout!).on('line', (line) => lines.push(line) === 1 && onFirstLine?.());
  const [code, signal] = await once(child, 'close');
  if (code !== 0 && signal !== 'SIGKILL') throw new Error(`The program ended with ${signal ?? code}.`);
  return lines;
}

function start(command: string, args: readonly string[]): ChildProcess {
  return spawn(command, args, { stdio: ['ignore', 'pipe', 'inherit'] });
}

/** Runs Node with these arguments to its end, and returns the lines that it printed. */
export function runProgram(args: readonly string[]): Promise<string[]> {
  return collectLines(start(process.execPath, args));
}

export interface KillLoop {
  /** Node's arguments for one round. The program saves without end, and prints a line after each save. */
  args(round: number): readonly string[];
  rounds: number;
  /** The kill comes at a seeded random time, up to this long after the first line. */
  withinMs?: number;
  /** Called after each kill with that round's lines: all that they name must have survived. */
  check(saved: string[], round: number): void | Promise<void>;
}

export async function killRepeatedly(loop: KillLoop): Promise<void> {
  const delays = await fc.sample(fc.noBias(fc.nat(loop.withinMs ?? 50)), { numRuns: loop.rounds, seed: 9 });
  for (const [round, delay] of delays.entries()) {
    const child = start(process.execPath, loop.args(round));
    const saved = await collectLines(child, () => setTimeout(() => child.kill('SIGKILL'), delay));
    if (child.signalCode !== 'SIGKILL') throw new Error('The program ended before it was killed.');
    await loop.check(saved, round);
  }
}

/**
 * Runs Node as on a full disk, and returns the lines that it printed. No file can grow past `blocks` of 512 bytes:
 * the write that crosses the limit is cut short, and later ones fail. It needs a POSIX shell but no privilege, and
 * the error is `EFBIG` where a disk's is `ENOSPC`.
 */
export function runOnFullDisk(args: readonly string[], blocks = 0): Promise<string[]> {
  return runLimited(`-f ${blocks}`, args);
}

/** Runs Node so that neither it nor any child can allocate more than this. Only Linux enforces it for buffers too. */
export async function runInMemory(args: readonly string[], megabytes: number): Promise<string[]> {
  // The limit also counts the half gigabyte of addresses that V8 sets aside for code, and hardly touches.
  const idle = await collectLines(start(process.execPath, ['-p', "fs.readFileSync('/proc/self/status', 'utf8')"]));
  const kilobytes = (name: string) => Number(idle.find((line) => line.startsWith(name))!.match(/\d+/));
  return runLimited(`-d ${megabytes * 1024 + kilobytes('VmData') - kilobytes('VmRSS')}`, args);
}

function runLimited(limit: string, args: readonly string[]): Promise<string[]> {
  return collectLines(start('sh', ['-c', `ulimit ${limit} && exec "$@"`, 'sh', process.execPath, ...args]));
}
