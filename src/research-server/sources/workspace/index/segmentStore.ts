import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { endianness } from 'node:os';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { version } from '../../../../../package.json';
import { writeAtomically } from '../../../../common/atomicFile.ts';
import { getErrorMessage } from '../../../../common/errors.ts';
import { Segment } from './segment.ts';

/** Every release may parse, mask or normalize differently. The number changes with the layout of a segment. */
const CHECKSUM_SEED = crc32(`${version} 2 ${endianness()}`);
const SEGMENT_NAME = /^\d+-[\da-f-]+\.(\d+)\.segment(\.[\da-f-]+\.tmp)?$/;
const ABANDONED_WRITE_AGE_MS = 3_600_000;

const logError = (error: unknown): void => console.error(`The index cache failed: ${getErrorMessage(error)}`);

/**
 * The segments of one workspace on disk. Each is an immutable file whose name holds its checksum, and says itself
 * which file versions it covers. Processes therefore share the directory without a lock, and any file may be deleted.
 */
export class SegmentStore {
  readonly #directory: string;
  readonly #names = new WeakMap<Segment, string>();
  readonly #seenNames = new Set<string>();
  #pendingWrites: Promise<void> = Promise.resolve();

  constructor(cacheDirectory: string, folders: readonly string[]) {
    const key = createHash('sha256').update(JSON.stringify(folders)).digest('hex').slice(0, 16);
    this.#directory = path.resolve(cacheDirectory, key);
  }

  /** The segments that this process has not yet seen, the oldest first. Damaged and outdated ones are deleted. */
  async loadNewSegments(): Promise<Segment[]> {
    const names = await readdir(this.#directory).catch(() => []);
    const unseen = names.filter((name) => SEGMENT_NAME.test(name) && !this.#seenNames.has(name)).sort();
    // Another process may delete a file at any moment.
    const segments = await Promise.all(unseen.map((name) => this.#loadSegment(name).catch(() => undefined)));
    return segments.filter((segment) => segment !== undefined);
  }

  /** Writes in the background. A failure is logged, and the segment stays usable in memory. */
  saveSegment(segment: Segment): void {
    const name = `${Date.now()}-${randomUUID()}.${crc32(segment.bytes, CHECKSUM_SEED)}.segment`;
    this.#names.set(segment, name);
    this.#seenNames.add(name);
    this.#enqueue(async () => {
      await mkdir(this.#directory, { recursive: true, mode: 0o700 });
      await writeAtomically(path.join(this.#directory, name), segment.bytes);
    });
  }

  deleteSegment(segment: Segment): void {
    const name = this.#names.get(segment);
    if (name) this.#enqueue(() => rm(path.join(this.#directory, name), { force: true }));
  }

  #enqueue(write: () => Promise<void>): void {
    this.#pendingWrites = this.#pendingWrites.then(write).catch(logError);
  }

  async #loadSegment(name: string): Promise<Segment | undefined> {
    const file = path.join(this.#directory, name);
    const [, checksum, temporarySuffix] = SEGMENT_NAME.exec(name) ?? [];
    if (temporarySuffix) {
      if (Date.now() - (await stat(file)).mtimeMs > ABANDONED_WRITE_AGE_MS) await rm(file);
      return undefined;
    }
    this.#seenNames.add(name);
    const bytes = await readFile(file);
    if (crc32(bytes, CHECKSUM_SEED) !== Number(checksum)) {
      await rm(file);
      return undefined;
    }
    const segment = new Segment(bytes);
    this.#names.set(segment, name);
    return segment;
  }
}
