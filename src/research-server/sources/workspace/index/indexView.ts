import { memoize } from '../../../../common/scheduling.ts';
import type { Chunk, ChunkedDocument } from '../../../retrieval/document.ts';
import { computeIdf, computeLengthNorm } from '../../../retrieval/ranking/bm25.ts';
import { computeCodeLengthNorm } from '../../../retrieval/ranking/codeTerms.ts';
import type { Postings, SparseScores, TermIndex, WeightedTerm } from '../../../retrieval/termIndex.ts';
import { splitTerm, WORD_BITS, type Segment } from './segment.ts';
import { getChunkIndex, StoredDocument, type IndexedFile } from './storedDocument.ts';
import { findLowerBound, Uint32List } from './uint32List.ts';

/** The candidates of a query are the matching chunks of its best documents, up to either maximum. */
const CANDIDATES = { minDocuments: 12, maxDocuments: 300, maxChunks: 600 };

/** Parallel lists: the IDs of the chunks that contain a term, and its frequency in each. */
interface Matches {
  readonly ids: Uint32Array;
  readonly counts: Uint32Array;
}

interface SegmentSlice {
  readonly segment: Segment;
  /** The ID of the segment's first chunk. */
  readonly firstId: number;
  /** By file index. Outdated files and those outside the query's scope are missing. */
  readonly files: (IndexedFile | undefined)[];
  readonly documents: (StoredDocument | undefined)[];
}

/**
 * The index of the given files, for one query. Chunks are scored by integer ID in typed arrays, and only the candidates
 * and the targets of hops become objects. Later changes to the workspace do not affect it.
 */
export class IndexView implements TermIndex {
  readonly chunkCount: number;
  readonly meanChunkTokens: number;
  readonly #slices: SegmentSlice[] = [];
  readonly #firstIds: Uint32Array;
  /** By chunk ID: a factor for its scores, or 0 if it is excluded. */
  readonly #weights: Float32Array;
  readonly #lengthNorms: Float32Array;
  readonly #isFirstChunk: Uint8Array;
  readonly #isCode: Uint8Array;
  /** By chunk ID. All zero between calls of `#findMatches`. */
  readonly #counts: Uint32Array;
  readonly #matchedIds = new Uint32List();
  readonly #positionsByTerm = new Map<string, Uint32Array[][]>();
  readonly #matchesByTerm = new Map<string, Matches>();
  readonly #locations = new Map<Chunk['source'], { document: StoredDocument; firstId: number }>();
  /** The first chunk IDs of the documents that the query names, which are always candidates. */
  readonly #namedIds = new Set<number>();
  #lastScored: { key: string; totals: Float32Array; groupScores: Float32Array[] } | undefined;

  constructor(files: readonly IndexedFile[]) {
    let idCount = 0;
    for (const [segment, own] of Map.groupBy(files, (file) => file.segment)) {
      const slice: SegmentSlice = { segment, firstId: idCount, files: [], documents: [] };
      for (const file of own) slice.files[file.fileIndex] = file;
      this.#slices.push(slice);
      idCount += segment.fields.tokenCounts.length;
    }
    this.#firstIds = Uint32Array.from(this.#slices, ({ firstId }) => firstId);
    this.#weights = new Float32Array(idCount);
    this.#counts = new Uint32Array(idCount);
    const lengthNorms = (this.#lengthNorms = new Float32Array(idCount));
    for (const { segment, firstId } of this.#slices) lengthNorms.set(segment.fields.tokenCounts, firstId);
    this.#isFirstChunk = new Uint8Array(idCount);
    this.#isCode = new Uint8Array(idCount);
    for (const file of files) {
      const [start, end] = this.#getIdRange(file);
      this.#weights.fill(1, start, end);
      this.#isFirstChunk[start] = 1;
      if (file.record.isCode) this.#isCode.fill(1, start, end);
    }
    let [chunkCount, tokenCount] = [0, 0];
    for (let id = 0; id < idCount; id++) {
      chunkCount += this.#weights[id]!;
      tokenCount += this.#weights[id]! * lengthNorms[id]!;
    }
    this.chunkCount = chunkCount;
    this.meanChunkTokens = tokenCount / chunkCount;
    for (let id = 0; id < idCount; id++) {
      const computeNorm = this.#isCode[id] ? computeCodeLengthNorm : computeLengthNorm;
      lengthNorms[id] = computeNorm(lengthNorms[id]!, this.meanChunkTokens);
    }
  }

  getPostings(term: string): Postings {
    const { ids, counts } = this.#findMatches(term);
    const getMembership = memoize(() => {
      const membership = new Uint8Array(this.#weights.length);
      for (const id of ids) membership[id] = 1;
      return membership;
    });
    const getChunk = (id: number): Chunk => this.#getChunk(id);
    return {
      size: ids.length,
      getFirstChunks: () =>
        Array.from(
          ids.filter((id) => this.#isFirstChunk[id]),
          getChunk,
        ),
      has: (chunk) => getMembership()[this.#getId(chunk)] === 1,
      *keys() {
        for (const id of ids) yield getChunk(id);
      },
      *[Symbol.iterator]() {
        for (const [index, id] of ids.entries()) yield [getChunk(id), counts[index]!];
      },
    };
  }

  countOccurrences(term: string): number {
    return this.#findPositions(term)
      .flat()
      .reduce((sum, positions) => sum + positions.length, 0);
  }

  scoreTerms(groups: readonly (readonly WeightedTerm[])[]): SparseScores[] {
    // The search and the ranking of one request usually score the same terms.
    const key = JSON.stringify(groups);
    if (this.#lastScored?.key !== key) {
      const totals = new Float32Array(this.#weights.length);
      this.#lastScored = { key, totals, groupScores: groups.map((terms) => this.#scoreGroup(terms, totals)) };
    }
    const { totals, groupScores } = this.#lastScored;
    const candidates = this.#findCandidates(totals).map((id) => ({ id, chunk: this.#getChunk(id) }));
    return groupScores.map((scores) => ({
      get: (chunk) => scores[this.#getId(chunk)] || undefined,
      *[Symbol.iterator]() {
        for (const { id, chunk } of candidates) if (scores[id]) yield [chunk, scores[id]];
      },
    }));
  }

  getDocument(chunk: Chunk): ChunkedDocument {
    return this.#locations.get(chunk.source)?.document ?? { source: chunk.source, chunks: [chunk] };
  }

  findByTitle(key: string): readonly ChunkedDocument[] {
    const found = this.#slices.flatMap((slice) =>
      slice.segment.findFilesByTitle(key).flatMap((fileIndex) => {
        const file = slice.files[fileIndex];
        return file ? { document: this.#getStoredDocument(slice, file), firstId: this.#getIdRange(file)[0] } : [];
      }),
    );
    if (found.length <= CANDIDATES.minDocuments) for (const { firstId } of found) this.#namedIds.add(firstId);
    return found.map(({ document }) => document).filter(({ chunks }) => chunks.length > 0);
  }

  /** Multiplies the scores of `chunk` by `factor`, and removes the penalty for its length. */
  boostChunk(chunk: Chunk, factor: number): void {
    const id = this.#getId(chunk);
    this.#weights[id]! *= factor;
    this.#lengthNorms[id] = 0;
  }

  /** Excludes all of `files` but the `maxCount` chunks that match `terms` best, whose scores `factor` scales. */
  limitFiles(files: readonly IndexedFile[], terms: readonly WeightedTerm[], maxCount: number, factor: number): void {
    if (files.length === 0) return;
    const scores = this.#scoreGroup(terms, new Float32Array(this.#weights.length));
    const matching: number[] = [];
    for (const [start, end] of files.map((file) => this.#getIdRange(file))) {
      for (let id = start; id < end; id++) if (scores[id]) matching.push(id);
      this.#weights.fill(0, start, end);
    }
    for (const id of matching.sort((a, b) => scores[b]! - scores[a]!).slice(0, maxCount)) this.#weights[id] = factor;
    this.#matchesByTerm.clear();
  }

  /** The BM25 score of each chunk for `terms`, which is also added to `totals`. */
  #scoreGroup(terms: readonly WeightedTerm[], totals: Float32Array): Float32Array {
    const scores = new Float32Array(totals.length);
    const [weights, lengthNorms, isCode] = [this.#weights, this.#lengthNorms, this.#isCode];
    for (const [term, weight, isCodeOnly] of terms) {
      const { ids, counts } = this.#findMatches(term);
      const termWeight = weight * computeIdf(ids.length, this.chunkCount);
      for (let index = 0; index < ids.length; index++) {
        const id = ids[index]!;
        if (isCodeOnly && !isCode[id]) continue;
        const score = (termWeight * weights[id]! * counts[index]!) / (counts[index]! + lengthNorms[id]!);
        scores[id]! += score;
        totals[id]! += score;
      }
    }
    return scores;
  }

  /** The position lists of `term` in each slice. */
  #findPositions(term: string): Uint32Array[][] {
    let lists = this.#positionsByTerm.get(term);
    if (!lists) {
      const patterns = splitTerm(term);
      this.#positionsByTerm.set(term, (lists = this.#slices.map(({ segment }) => segment.findPositions(patterns))));
    }
    return lists;
  }

  #findMatches(term: string): Matches {
    const cached = this.#matchesByTerm.get(term);
    if (cached) return cached;
    const listsBySlice = this.#findPositions(term);
    const [weights, counts, matched] = [this.#weights, this.#counts, this.#matchedIds];
    matched.length = 0;
    for (const [sliceIndex, { firstId }] of this.#slices.entries()) {
      for (const positions of listsBySlice[sliceIndex]!) {
        for (let index = 0; index < positions.length; index++) {
          const id = firstId + (positions[index]! >>> WORD_BITS);
          if (weights[id] !== 0 && counts[id]!++ === 0) matched.push(id);
        }
      }
    }
    const matches = { ids: matched.array.slice(0, matched.length), counts: new Uint32Array(matched.length) };
    for (let index = 0; index < matched.length; index++) {
      matches.counts[index] = counts[matches.ids[index]!]!;
      counts[matches.ids[index]!] = 0;
    }
    this.#matchesByTerm.set(term, matches);
    return matches;
  }

  #findCandidates(totals: Float32Array): number[] {
    const documents: { start: number; end: number; bestScore: number }[] = [];
    for (const { segment, firstId } of this.#slices) {
      const { firstChunks } = segment.fields;
      for (let fileIndex = 0; fileIndex < segment.records.length; fileIndex++) {
        const start = firstId + firstChunks[fileIndex]!;
        const end = firstId + firstChunks[fileIndex + 1]!;
        let bestScore = 0;
        for (let id = start; id < end; id++) if (totals[id]! > bestScore) bestScore = totals[id]!;
        if (bestScore > 0) documents.push({ start, end, bestScore });
      }
    }
    const minScore = Float32Array.from(documents, ({ bestScore }) => bestScore)
      .sort()
      .at(-CANDIDATES.maxDocuments);
    const best = documents
      .filter(({ start, bestScore }) => bestScore >= (minScore ?? 0) || this.#namedIds.has(start))
      .sort((a, b) => b.bestScore - a.bestScore);
    const ids: number[] = [];
    let chunkCount = 0;
    for (const [rank, { start, end }] of best.entries()) {
      const isFull =
        rank >= CANDIDATES.maxDocuments || (rank >= CANDIDATES.minDocuments && chunkCount >= CANDIDATES.maxChunks);
      if (isFull && !this.#namedIds.has(start)) continue;
      for (let id = start; id < end; id++) if (totals[id]) ids.push(id);
      chunkCount += end - start;
    }
    return ids;
  }

  #getIdRange({ segment, fileIndex }: IndexedFile): [start: number, end: number] {
    const { firstId } = this.#slices.find((slice) => slice.segment === segment)!;
    const [start, end] = segment.getChunkRange(fileIndex);
    return [firstId + start, firstId + end];
  }

  /** -1 for a chunk of another index. */
  #getId(chunk: Chunk): number {
    const location = this.#locations.get(chunk.source);
    return location ? location.firstId + getChunkIndex(chunk) : -1;
  }

  #getChunk(id: number): Chunk {
    const slice = this.#slices[findLowerBound(this.#firstIds, id + 1) - 1]!;
    const chunkIndex = id - slice.firstId;
    return this.#getStoredDocument(slice, slice.files[slice.segment.getFileIndex(chunkIndex)]!).getChunk(chunkIndex);
  }

  #getStoredDocument({ documents, firstId }: SegmentSlice, file: IndexedFile): StoredDocument {
    let document = documents[file.fileIndex];
    if (!document) {
      document = documents[file.fileIndex] = new StoredDocument(file, this.#weights.subarray(firstId));
      this.#locations.set(document.source, { document, firstId });
    }
    return document;
  }
}
