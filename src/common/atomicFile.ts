import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import stubborn from 'stubborn-fs';

/** On Windows, a virus scanner or another window's read can lock the file briefly. */
const RENAME_TIMEOUT_MS = 5000;

/**
 * Replaces `file` atomically, with mode 0600. The `atomically` package is not used because it
 * treats a short write as success, and so truncates the file on a nearly full disk.
 */
export async function writeAtomically(file: string, data: string | Uint8Array): Promise<void> {
  const temporaryFile = `${file}.${randomUUID()}.tmp`;
  await mkdir(path.dirname(file), { recursive: true });
  try {
    await writeFile(temporaryFile, data, { mode: 0o600, flush: true });
    await stubborn.retry.rename({ timeout: RENAME_TIMEOUT_MS })(temporaryFile, file);
  } catch (error) {
    await rm(temporaryFile, { force: true });
    throw error;
  }
}
