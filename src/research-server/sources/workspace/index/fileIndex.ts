import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { isCurrent, readFileForIndex, type ListedFile } from './readFile.ts';
import type { Segment } from './segment.ts';
import { SegmentBuilder } from './segmentBuilder.ts';
import type { SegmentStore } from './segmentStore.ts';
import type { IndexedFile } from './storedDocument.ts';

export type ProgressListener = (done: number, total: number) => void;

export interface FileListing {
  readonly files: readonly ListedFile[];
  /** Whether `file` would be in `files` if it existed. An indexed file that is not covered is kept. */
  readonly covers: (file: string) => boolean;
}

/** Bounds the memory of a build, and the work that is lost if the process ends. */
const SEGMENT_CONTENT_BYTES = 8e6;
/** Each query after a save adds a small segment. More than this many are merged. */
const MAX_SMALL_SEGMENTS = 8;
const SMALL_SEGMENT_BYTES = 500_000;
/** A segment is rewritten when a smaller share of its bytes is current. */
const MIN_CURRENT_SHARE = 0.75;
const YIELD_INTERVAL_MS = 30;
const PROGRESS_INTERVAL_MS = 250;

/** The index of a workspace: immutable segments, and which of them holds the current version of each file. */
export class FileIndex {
  readonly #store: SegmentStore | undefined;
  readonly #segments = new Set<Segment>();
  readonly #files = new Map<string, IndexedFile>();
  readonly #listeners = new Set<ProgressListener>();
  #builder: SegmentBuilder | undefined;
  #lastUpdate: Promise<unknown> = Promise.resolve();

  constructor(store?: SegmentStore) {
    this.#store = store;
  }

  /**
   * Brings the index up to date with the listing, and returns its files, except unreadable ones. Updates run one at
   * a time, so concurrent queries share one build, and a cancelled build keeps the files that it has read.
   */
  async update<Listing extends FileListing>(
    listFiles: () => Promise<Listing>,
    signal: AbortSignal,
    onProgress: ProgressListener = () => {},
  ): Promise<{ listing: Listing; files: IndexedFile[] }> {
    signal.throwIfAborted();
    const listener: ProgressListener = (done, total) => onProgress(done, total);
    const settled = new AbortController();
    const update = this.#lastUpdate.then(async () => {
      signal.throwIfAborted();
      const listing = await listFiles();
      await this.#applyListing(listing, signal);
      return { listing, files: listing.files.flatMap(({ file }) => this.#files.get(file) ?? []) };
    });
    this.#lastUpdate = update.catch(() => {});
    this.#listeners.add(listener);
    try {
      await Promise.race([update, once(signal, 'abort', { signal: settled.signal })]);
      signal.throwIfAborted();
      return await update;
    } finally {
      this.#listeners.delete(listener);
      settled.abort();
    }
  }

  async #applyListing({ files, covers }: FileListing, signal: AbortSignal): Promise<void> {
    let stale = files.filter(({ file, stats }) => {
      const record = this.#files.get(file)?.record;
      return !record || !isCurrent(record, stats);
    });
    for (const { file } of stale) this.#files.delete(file);
    if (stale.length > 0 && this.#store) {
      this.#adoptSegments(await this.#store.loadNewSegments(), files);
      stale = stale.filter(({ file }) => !this.#files.has(file));
    }
    if (this.#files.size > files.length - stale.length) {
      const listed = new Set(files.map(({ file }) => file));
      for (const file of this.#files.keys()) if (!listed.has(file) && covers(file)) this.#files.delete(file);
    }
    try {
      await this.#readFiles(stale, signal);
    } finally {
      this.#flushBuilder();
    }
    this.#compactSegments();
    this.#builder = undefined;
  }

  /** Takes from `segments` each file that the index lacks, unless `files` shows that it has changed since. */
  #adoptSegments(segments: readonly Segment[], files: readonly ListedFile[]): void {
    if (segments.length === 0) return;
    const statsByFile = new Map(files.map(({ file, stats }) => [file, stats]));
    for (const segment of segments.toReversed()) {
      this.#segments.add(segment);
      for (const [fileIndex, record] of segment.records.entries()) {
        const stats = statsByFile.get(record.file);
        if (!this.#files.has(record.file) && (!stats || isCurrent(record, stats)))
          this.#files.set(record.file, { segment, fileIndex, record });
      }
    }
  }

  // Synchronous I/O is several times faster for many small files. It yields periodically to allow cancellation.
  async #readFiles(files: readonly ListedFile[], signal: AbortSignal): Promise<void> {
    let yieldedAt = performance.now();
    let reportedAt = yieldedAt;
    for (const [done, file] of files.entries()) {
      const now = performance.now();
      if (now - reportedAt > PROGRESS_INTERVAL_MS) {
        reportedAt = now;
        for (const listener of this.#listeners) listener(done, files.length);
      }
      if (now - yieldedAt > YIELD_INTERVAL_MS) {
        await setImmediate();
        yieldedAt = performance.now();
      }
      signal.throwIfAborted();
      const result = await readFileForIndex(file, signal);
      if (result) this.#addFile(...result);
    }
  }

  #addFile(...file: Parameters<SegmentBuilder['addFile']>): void {
    (this.#builder ??= new SegmentBuilder()).addFile(...file);
    if (this.#builder.byteCount >= SEGMENT_CONTENT_BYTES) this.#flushBuilder();
  }

  #flushBuilder(): void {
    if (!this.#builder?.records.length) return;
    const segment = this.#builder.build();
    this.#segments.add(segment);
    for (const [fileIndex, record] of segment.records.entries())
      this.#files.set(record.file, { segment, fileIndex, record });
    this.#store?.saveSegment(segment);
  }

  /** Moves the current files of outdated and small segments into new ones, without parsing them again. */
  #compactSegments(): void {
    const filesBySegment = Map.groupBy(this.#files.values(), ({ segment }) => segment);
    const small = [...this.#segments].filter(({ bytes }) => bytes.length < SMALL_SEGMENT_BYTES);
    const obsolete = [...this.#segments].filter((segment) => {
      const files = filesBySegment.get(segment) ?? [];
      if (small.length > MAX_SMALL_SEGMENTS && small.includes(segment)) return true;
      if (files.length === segment.records.length) return false;
      const sumSizes = (sum: number, { size }: { size: number }): number => sum + size + 1;
      const currentSize = files.map(({ record }) => record).reduce(sumSizes, 0);
      return small.includes(segment) || currentSize < segment.records.reduce(sumSizes, 0) * MIN_CURRENT_SHARE;
    });
    for (const { segment, fileIndex, record } of obsolete.flatMap((each) => filesBySegment.get(each) ?? [])) {
      const content = segment.getStoredContent(fileIndex);
      const [start] = segment.getChunkRange(fileIndex);
      const chunks = content.chunks.map((_, index) => segment.getBlock(start + index, content));
      this.#addFile(record, { chunks, links: content.links });
    }
    this.#flushBuilder();
    for (const segment of obsolete) {
      this.#segments.delete(segment);
      this.#store?.deleteSegment(segment);
    }
  }
}
