import type { Chunk } from '../document.ts';
import { BIGRAM_WEIGHT, buildWordTerms, computeIdf, computeLengthNorm, getStem } from './bm25.ts';
import { buildCodeTerms } from './codeTerms.ts';
import { normalizeForSearch, isUnspaced } from '../../text/normalize.ts';
import { getScriptVariants } from '../../text/writingSystems.ts';
import type { SparseScores, TermIndex, WeightedTerm } from '../termIndex.ts';

export type ChunkScores = Map<Chunk, number>;

/** One keyword's BM25 scores. They are kept apart so that a hop can weigh the keywords that are still unmatched. */
export interface KeywordScores {
  readonly keyword: string;
  readonly stem: string;
  readonly scores: SparseScores;
}

export function addScore(scores: ChunkScores, chunk: Chunk, score: number): void {
  scores.set(chunk, (scores.get(chunk) ?? 0) + score);
}

export function raiseScore(scores: ChunkScores, chunk: Chunk, score: number): void {
  if (score > (scores.get(chunk) ?? 0)) scores.set(chunk, score);
}

/** The entries of `scores`, the highest first. */
export function sortByScore<Key>(scores: ReadonlyMap<Key, number>): [Key, number][] {
  return [...scores].sort((a, b) => b[1] - a[1]);
}

export function getMaxScore(scores: ChunkScores): number {
  return [...scores.values()].reduce((max, score) => Math.max(max, score), 0);
}

function scorePostings(index: TermIndex, terms: readonly WeightedTerm[]): ChunkScores {
  const scores: ChunkScores = new Map();
  for (const [term, weight, isCodeOnly] of terms) {
    const postings = index.getPostings(term);
    const idf = computeIdf(postings.size, index.chunkCount);
    for (const [chunk, count] of postings) {
      if (isCodeOnly && chunk.kind !== 'code') continue;
      const lengthNorm = computeLengthNorm(chunk.tokens, index.meanChunkTokens);
      addScore(scores, chunk, (weight * idf * count) / (count + lengthNorm));
    }
  }
  return scores;
}

export function scoreKeywords(index: TermIndex, keywords: readonly string[], language: string): KeywordScores[] {
  const words = keywords.flatMap((keyword) =>
    normalizeForSearch(keyword)
      .split(' ')
      .filter(Boolean)
      .map((word) => ({ keyword, word })),
  );
  const groups = words.map(({ keyword, word }, position) => {
    const terms = [
      word,
      ...getScriptVariants(keyword, language)
        .map(normalizeForSearch)
        .filter((form) => form !== word),
    ].flatMap(buildWordTerms);
    const previous = words[position - 1]?.word;
    if (previous) terms.push([[previous, word].join(isUnspaced(word) ? '' : ' '), BIGRAM_WEIGHT]);
    return [...terms, ...buildCodeTerms(word)];
  });
  const scores = index.scoreTerms?.(groups) ?? groups.map((terms) => scorePostings(index, terms));
  return words.map(({ keyword, word }, position) => ({
    keyword,
    stem: getStem(word),
    scores: scores[position] ?? new Map<Chunk, number>(),
  }));
}

export function sumScores(keywords: readonly KeywordScores[]): ChunkScores {
  const totals: ChunkScores = new Map();
  for (const { scores } of keywords) for (const [chunk, score] of scores) addScore(totals, chunk, score);
  return totals;
}
