import type { Chunk, ChunkedDocument } from './document.ts';
import { getTitleKeys } from './query/entities.ts';

/** Term frequency by chunk. */
export interface Postings extends Iterable<[Chunk, number]> {
  readonly size: number;
  has(chunk: Chunk): boolean;
  keys(): Iterable<Chunk>;
  /** Those of `keys` that begin their document, if the index finds them faster than its caller. */
  getFirstChunks?(): Iterable<Chunk>;
}

export type WeightedTerm = readonly [term: string, weight: number, isCodeOnly?: boolean];

/** `get` knows the score of every chunk. A large index iterates only over the best candidates. */
export interface SparseScores extends Iterable<[Chunk, number]> {
  get(chunk: Chunk): number | undefined;
}

/** All that ranking and hops read from a set of documents. */
export interface TermIndex {
  readonly chunkCount: number;
  readonly meanChunkTokens: number;
  /** `term` is a substring of normalized text, in which a space matches a word boundary. */
  getPostings(term: string): Postings;
  /** An upper bound of the size of `getPostings`, if the index knows one at less cost. */
  countOccurrences?(term: string): number;
  /** The BM25 scores for each group of terms, if the index computes them faster than from `getPostings`. */
  scoreTerms?(groups: readonly (readonly WeightedTerm[])[]): SparseScores[];
  getDocument(chunk: Chunk): ChunkedDocument;
  /** The documents that have `key` among their `getTitleKeys`. */
  findByTitle(key: string): readonly ChunkedDocument[];
}

function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/**
 * An in-memory inverted index of space-separated words. A substring is sought in the vocabulary, and a phrase in
 * the chunks of its rarest word, so scripts without spaces need no tokenizer.
 */
export class MemoryIndex implements TermIndex {
  readonly chunkCount: number;
  readonly meanChunkTokens: number;
  /** One entry for each occurrence of the word. */
  readonly #occurrences = new Map<string, Chunk[]>();
  /** Every word once, with a space on each side. */
  readonly #vocabulary: string;
  readonly #documentsBySource: Map<ChunkedDocument['source'], ChunkedDocument>;
  readonly #documentsByTitle = new Map<string, ChunkedDocument[]>();

  constructor(documents: readonly ChunkedDocument[]) {
    const chunks = documents.flatMap((document) => document.chunks);
    this.chunkCount = chunks.length;
    this.meanChunkTokens = chunks.reduce((sum, { tokens }) => sum + tokens, 0) / chunks.length;
    for (const chunk of chunks) {
      for (const word of chunk.searchText.trim().split(' ')) append(this.#occurrences, word, chunk);
    }
    this.#vocabulary = ` ${[...this.#occurrences.keys()].join(' ')} `;
    this.#documentsBySource = new Map(documents.map((document) => [document.source, document]));
    for (const document of documents) {
      const keys = document.chunks.length > 0 ? getTitleKeys([document.source.title, ...(document.aliases ?? [])]) : [];
      for (const key of keys) append(this.#documentsByTitle, key, document);
    }
  }

  getPostings(term: string): Postings {
    const postings = new Map<Chunk, number>();
    const words = term.trim().split(' ');
    if (words.length === 1) {
      for (const chunk of this.#findOccurrences(term)) postings.set(chunk, (postings.get(chunk) ?? 0) + 1);
      return postings;
    }
    const wholeWords = term.split(' ').slice(1, -1);
    const [candidates = this.#findOccurrences(` ${words.at(-1)}`)] = wholeWords
      .map((word) => this.#occurrences.get(word) ?? [])
      .sort((a, b) => a.length - b.length);
    for (const chunk of candidates) {
      if (!postings.has(chunk) && chunk.searchText.includes(term))
        postings.set(chunk, chunk.searchText.split(term).length - 1);
    }
    return postings;
  }

  /** `term` has no space but at its ends. */
  #findOccurrences(term: string): readonly Chunk[] {
    if (!term.trim()) return [];
    if (term.startsWith(' ') && term.endsWith(' ')) return this.#occurrences.get(term.trim()) ?? [];
    const vocabulary = this.#vocabulary;
    // A pattern that starts with a space would stop the scan at every word, so the space is checked afterwards.
    const pattern = term.trimStart();
    const lists: Chunk[][] = [];
    for (let offset = vocabulary.indexOf(pattern); offset >= 0; offset = vocabulary.indexOf(pattern, offset + 1)) {
      const start = vocabulary.lastIndexOf(' ', offset) + 1;
      if (pattern !== term && start !== offset) continue;
      lists.push(this.#occurrences.get(vocabulary.slice(start, vocabulary.indexOf(' ', offset))) ?? []);
    }
    return lists.flat();
  }

  getDocument(chunk: Chunk): ChunkedDocument {
    return this.#documentsBySource.get(chunk.source) ?? { source: chunk.source, chunks: [chunk] };
  }

  findByTitle(key: string): readonly ChunkedDocument[] {
    return this.#documentsByTitle.get(key) ?? [];
  }
}
