import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from '@playwright/test';
import type { Editor } from '../support/editor.ts';

const PATIENCE = 120_000;

/** A time and its peer's, in milliseconds. */
export interface Row {
  readonly work: string;
  readonly beside: string;
  readonly ours: number;
  readonly theirs: number;
  /** Both times are Precis's own, at two input sizes. */
  readonly isScaling?: boolean;
  /** The extension host's longest pause during our side, and during the peer's where that is Precis too. */
  readonly pauses?: readonly number[];
}

interface Timing {
  readonly time: number;
  readonly pause?: number;
}

export function computeMedian(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

/** For turns too slow to take many of: the one least disturbed by the rest of the machine. */
export function findFastest<Step extends string>(turns: readonly Record<NoInfer<Step>, Timing>[], step: Step): Timing {
  return turns.map((turn) => turn[step]).toSorted((a, b) => a.time - b.time)[0]!;
}

export async function measureDuration(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeat<T>(count: number, work: () => Promise<T>): Promise<T[]> {
  const results = [];
  while (results.length < count) results.push(await work());
  return results;
}

/** Playwright's own waits back off to hundreds of milliseconds, which is too coarse to time with. */
export async function waitUntil(condition: Locator | (() => unknown)): Promise<void> {
  const deadline = Date.now() + PATIENCE;
  while (!(await (typeof condition === 'function' ? condition() : condition.first().isVisible()))) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
    await sleep(5);
  }
}

/** Also gives the longest time for which the extension host's event loop did not turn. */
export async function measureHostBlocking<T>(
  editor: Editor,
  work: () => Promise<T>,
): Promise<[result: T, pause: number]> {
  await editor.evaluate(() => {
    (globalThis as any).delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 4 });
    (globalThis as any).delays.enable();
    // It records nothing before its first tick.
    return new Promise((resolve) => setTimeout(resolve, 10));
  });
  const result = await work();
  const pause = await editor.evaluate(async () => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    (globalThis as any).delays.disable();
    return (globalThis as any).delays.max / 1e6;
  });
  return [result, pause];
}

export async function measureOnHost(editor: Editor, work: () => Promise<unknown>): Promise<Timing> {
  const [time, pause] = await measureHostBlocking(editor, () => measureDuration(work));
  return { time, pause };
}

/** Precis beside itself at a smaller size. */
export function createScalingRow(work: string, beside: string, large: Timing, usual: Timing): Row {
  const pauses = [large.pause, usual.pause].filter((pause) => pause !== undefined);
  return { work, beside, ours: large.time, theirs: usual.time, isScaling: true, pauses };
}

/** Waits until the extension host has finished starting up, or whatever else it was doing. */
export async function settle(editor: Editor): Promise<void> {
  await waitUntil(() =>
    editor.evaluate(async () => {
      const before = process.cpuUsage();
      await new Promise((resolve) => setTimeout(resolve, 400));
      const { user, system } = process.cpuUsage(before);
      return user + system < 10_000;
    }),
  );
}

/** Runs some work whose sampling request is answered with "Always". */
export async function grantAlways(editor: Editor, work: Promise<unknown>): Promise<void> {
  await Promise.all([work, editor.pressButton('Allow More…').then(() => editor.pick('Always'))]);
}
