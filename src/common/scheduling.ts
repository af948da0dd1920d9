import { setImmediate } from 'node:timers/promises';

/**
 * Returns a limiter that admits `limit` callers per event loop iteration, in order. Promises that settle
 * together would otherwise all run in one iteration, and block every other extension in the host.
 */
export function createEventLoopLimiter(limit: number): () => Promise<void> {
  const waiting: (() => void)[] = [];
  let admittedCount = 0;
  const releaseBatches = async (): Promise<void> => {
    while (admittedCount > 0) {
      await setImmediate();
      const next = waiting.splice(0, limit);
      admittedCount = next.length;
      for (const resume of next) resume();
    }
  };
  return async () => {
    if (admittedCount === limit) return new Promise((resume) => waiting.push(resume));
    if (++admittedCount === 1) void releaseBatches();
    return undefined;
  };
}

const waitForLoadSlot = createEventLoopLimiter(1);

/** Loading a module blocks, and the sidebar needs several at once, so each gets its own event loop iteration. */
export async function loadModule<T>(load: () => Promise<T>): Promise<T> {
  // The limiter's first caller would otherwise share its iteration with the next.
  await setImmediate();
  await waitForLoadSlot();
  return load();
}

/** Runs `action` immediately, then at most once per `intervalMs`, with a trailing call. */
export function throttle(action: () => void, intervalMs: number): () => void {
  let isCoolingDown = false;
  let isPending = false;
  const run = (): void => {
    isPending = isCoolingDown;
    if (isCoolingDown) return;
    isCoolingDown = true;
    setTimeout(() => {
      isCoolingDown = false;
      if (isPending) run();
    }, intervalMs);
    action();
  };
  return run;
}

/** Runs `create` on the first call and gives every later call the same value. */
export function memoize<T>(create: () => T): () => T {
  let created: { readonly value: T } | undefined;
  return () => (created ??= { value: create() }).value;
}
