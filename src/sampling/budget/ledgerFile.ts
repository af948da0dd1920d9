import { closeSync, fstatSync, mkdirSync, openSync, readSync, statSync, writeSync } from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { hasErrorCode } from '../../common/errors.ts';
import { createStorageError } from '../errors.ts';
import { parseLedgerEntry, type LedgerLine } from './ledgerEntry.ts';
import { SpendingTotals } from './spendingTotals.ts';

/** Parsing one chunk blocks the event loop for a few milliseconds. */
const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

function writeEntry(fd: number, entry: LedgerLine): void {
  // The leading newline terminates a partial line from an interrupted writer.
  const line = `\n${JSON.stringify(entry)}\n`;
  if (writeSync(fd, line) < Buffer.byteLength(line)) throw new Error('ENOSPC: no space left on device');
}

/**
 * One day's append-only JSONL file, shared by all windows, and the totals of the entries read so far. I/O is
 * synchronous, since a call transfers a line or two, which is faster than a round trip through the thread pool.
 */
export class LedgerFile {
  readonly #file: string;
  readonly #buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  readonly #date: string;
  totals: SpendingTotals;
  #offset = 0;

  constructor(file: string, date: string) {
    this.#file = file;
    this.#date = date;
    this.totals = new SpendingTotals(date);
  }

  /** Whether the file's size differs from the read offset. Does not create the file. */
  hasChanged(): boolean {
    try {
      return (statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0) !== this.#offset;
    } catch (error) {
      throw createStorageError(this.#file, error);
    }
  }

  /** Reads to the end of the file, yielding to the event loop between chunks. */
  async readNewEntries(): Promise<void> {
    while (this.#useFile((fd) => this.#readChunk(fd))) await setImmediate();
  }

  append(entry: LedgerLine): void {
    this.#useFile((fd) => writeEntry(fd, entry));
  }

  /** Resolves when `totals` includes `entry` and all earlier entries. */
  async appendAndRead(entry: LedgerLine): Promise<void> {
    const hasMore = this.#useFile((fd) => {
      writeEntry(fd, entry);
      return this.#readChunk(fd);
    });
    if (hasMore) await this.readNewEntries();
  }

  /** Returns whether there is more to read. */
  #readChunk(fd: number): boolean {
    const chunk = this.#buffer.subarray(0, readSync(fd, this.#buffer, 0, CHUNK_BYTES, this.#offset));
    const isFull = chunk.length === CHUNK_BYTES;
    // A partial last line is left for the next read, unless it fills the whole chunk.
    const end = chunk.lastIndexOf(NEWLINE) + 1 || (isFull ? CHUNK_BYTES : 0);
    for (const line of chunk.toString('utf8', 0, end).split('\n')) {
      const entry = parseLedgerEntry(line);
      if (entry) this.totals.apply(entry);
    }
    this.#offset += end;
    return isFull;
  }

  #useFile<T>(use: (fd: number) => T): T {
    let fd: number | undefined;
    try {
      fd = this.#open();
      if (fstatSync(fd).size < this.#offset) {
        // The file was deleted or truncated.
        this.totals = new SpendingTotals(this.#date);
        this.#offset = 0;
      }
      return use(fd);
    } catch (error) {
      throw createStorageError(this.#file, error);
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }

  #open(): number {
    try {
      return openSync(this.#file, 'a+');
    } catch (error) {
      if (!hasErrorCode(error, 'ENOENT')) throw error;
      mkdirSync(path.dirname(this.#file), { recursive: true });
      return openSync(this.#file, 'a+');
    }
  }
}
