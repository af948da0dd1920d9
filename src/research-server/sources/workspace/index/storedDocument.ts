import { getSearchText, type Chunk, type ChunkedDocument } from '../../../retrieval/document.ts';
import type { FileRecord, Segment, StoredContent } from './segment.ts';

/** The current version of a file, and its location in the index. */
export interface IndexedFile {
  readonly segment: Segment;
  readonly fileIndex: number;
  readonly record: FileRecord;
  /** Created on first use. */
  source?: Chunk['source'];
}

interface LazyChunk extends Partial<Chunk> {
  readonly [DOCUMENT]: StoredDocument;
  readonly [CHUNK_INDEX]: number;
}

const DOCUMENT = Symbol('document');
const CHUNK_INDEX = Symbol('chunkIndex');

function loadFields(chunk: LazyChunk, needsSearchText: boolean): Chunk {
  if (chunk.text === undefined) Object.assign(chunk, chunk[DOCUMENT].readBlock(chunk[CHUNK_INDEX]));
  const loaded = chunk as Chunk;
  if (needsSearchText && chunk.searchText === undefined)
    Object.assign(chunk, { searchText: getSearchText(loaded.source.title, loaded) });
  return loaded;
}

/** Ranking only compares most chunks, so the rest is decoded on first use. Unlike getters, this survives a spread. */
const LAZY_CHUNK_HANDLER: ProxyHandler<LazyChunk> = {
  get: (chunk, key: keyof Chunk) => chunk[key] ?? loadFields(chunk, key === 'searchText')[key],
  has: (chunk, key) => key in loadFields(chunk, true),
  ownKeys: (chunk) => Object.keys(loadFields(chunk, true)),
};

/** The index of `chunk` in the segment of its `StoredDocument`. */
export const getChunkIndex = (chunk: Chunk): number => (chunk as LazyChunk)[CHUNK_INDEX];

function createSource({ title, file, mtimeMs, readAtMs }: FileRecord): Chunk['source'] {
  return {
    title,
    file,
    revision: new Date(Math.round(mtimeMs)).toISOString(),
    readAt: new Date(readAtMs).toISOString(),
  };
}

/** A file of the index, decoded on demand for one query. */
export class StoredDocument implements ChunkedDocument {
  readonly source: ChunkedDocument['source'];
  readonly aliases: readonly string[];
  readonly #file: IndexedFile;
  /** By chunk index. A chunk of weight 0 is omitted from `chunks`. */
  readonly #weights: Float32Array;
  readonly #chunksByIndex = new Map<number, Chunk>();
  #chunks: Chunk[] | undefined;
  #content: StoredContent | undefined;

  constructor(file: IndexedFile, weights: Float32Array) {
    this.source = file.source ??= createSource(file.record);
    this.aliases = file.record.aliases ?? [];
    this.#file = file;
    this.#weights = weights;
  }

  get chunks(): readonly Chunk[] {
    if (!this.#chunks) {
      const [start, end] = this.#file.segment.getChunkRange(this.#file.fileIndex);
      this.#chunks = [];
      for (let index = start; index < end; index++) if (this.#weights[index]) this.#chunks.push(this.getChunk(index));
    }
    return this.#chunks;
  }

  readonly getLinks = (): ReadonlyMap<string, string> => new Map(this.#getContent().links);

  getChunk(chunkIndex: number): Chunk {
    let chunk = this.#chunksByIndex.get(chunkIndex);
    if (!chunk) {
      const tokens = this.#file.segment.fields.tokenCounts[chunkIndex]!;
      const known: LazyChunk = { source: this.source, tokens, [DOCUMENT]: this, [CHUNK_INDEX]: chunkIndex };
      this.#chunksByIndex.set(chunkIndex, (chunk = new Proxy(known, LAZY_CHUNK_HANDLER) as Chunk));
    }
    return chunk;
  }

  readBlock(chunkIndex: number): Omit<Chunk, 'source' | 'searchText'> {
    return this.#file.segment.getBlock(chunkIndex, this.#getContent());
  }

  #getContent(): StoredContent {
    return (this.#content ??= this.#file.segment.getStoredContent(this.#file.fileIndex));
  }
}
