import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import PQueue from 'p-queue';
import { lock } from 'proper-lockfile';

/** A lock that its process has not refreshed for this long was left by a crash. */
const STALE_LOCK_MS = 5000;
const RETRY_INTERVAL_MS = 25;

const queue = new PQueue({ concurrency: 1 });

/** Runs `action` after this process's earlier actions, holding the cross-process lock on `file`, which need not exist. */
export function withFileLock<T>(file: string, action: () => Promise<T>): Promise<T> {
  return queue.add(() => runLocked(file, action));
}

async function runLocked<T>(file: string, action: () => Promise<T>): Promise<T> {
  await mkdir(path.dirname(file), { recursive: true });
  const release = await lock(file, {
    realpath: false,
    stale: STALE_LOCK_MS,
    retries: { retries: (3 * STALE_LOCK_MS) / RETRY_INTERVAL_MS, factor: 1, minTimeout: RETRY_INTERVAL_MS },
    // The default handler throws from a timer, in the extension host that all extensions share.
    onCompromised: () => {},
  });
  try {
    return await action();
  } finally {
    // A failed release must not turn a completed write into an error: the lock goes stale.
    await release().catch(() => {});
  }
}
