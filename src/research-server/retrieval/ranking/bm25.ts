import { normalizeForSearch, isUnspaced } from '../../text/normalize.ts';
import { extractKeywords, removeArabicPrefix } from '../../text/keywords.ts';
import type { Chunk, ChunkedDocument } from '../document.ts';

// BM25 over substrings of the normalized text. Only the query is tokenized and stemmed, so one
// method serves every script, and a document needs neither tokenization nor an index.

export interface RankedChunk {
  readonly chunk: Chunk;
  readonly score: number;
}

interface ScoredDocument {
  readonly document: ChunkedDocument;
  readonly scores: number[];
  readonly bestScore: number;
}

export const BIGRAM_WEIGHT = 0.3;
const BM25_K1 = 0.9;
const BM25_B = 0.5;
/** A passage often uses a pronoun for an entity that the adjacent passage names. */
export const NEIGHBOR_WEIGHT = 0.15;
export const DOCUMENT_WEIGHT = 0.2;

export function computeIdf(chunkFrequency: number, chunkCount: number): number {
  return Math.log(1 + (chunkCount - chunkFrequency + 0.5) / (chunkFrequency + 0.5));
}

export function computeLengthNorm(tokens: number, meanTokens: number): number {
  return BM25_K1 * (1 - BM25_B + (BM25_B * tokens) / meanTokens);
}

function getNgrams(word: string, size: number): string[] {
  const letters = Array.from(word);
  return letters.slice(size - 1).map((_, index) => letters.slice(index, index + size).join(''));
}

const isCliticScript = (word: string): boolean => /[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(word);
const needsExactMatch = (word: string): boolean => word.length <= 2 || /[\d+#]/.test(word);

/** The substring that best matches the inflections of `word`. A space matches a word boundary. */
export function getStem(word: string): string {
  if (isUnspaced(word)) return word;
  if (/\p{sc=Hangul}/u.test(word)) return ` ${word.slice(0, 2)}`;
  if (isCliticScript(word)) return removeArabicPrefix(word);
  return needsExactMatch(word) ? ` ${word} ` : ` ${word.slice(0, Math.max(4, Math.min(6, word.length - 2)))}`;
}

/** The weighted substrings that represent `word` in a query. */
export function buildWordTerms(word: string): [string, number][] {
  const stem = getStem(word);
  const distributeWeight = (grams: string[], weight: number): [string, number][] =>
    grams.slice(0, 12).map((gram) => [gram, weight / grams.length]);
  if (isUnspaced(word))
    return [[stem, 0.7], ...distributeWeight(getNgrams(word, /\p{sc=Han}/u.test(word) ? 1 : 3), 0.7)];
  if (/\p{sc=Hangul}/u.test(word)) return [[stem, 0.5], ...distributeWeight(getNgrams(word, 2), 0.9)];
  if (isCliticScript(word)) return [[stem, 0.6], ...distributeWeight(getNgrams(stem, 3), 0.8)];
  return needsExactMatch(word)
    ? [[stem, 1.2]]
    : [[` ${word} `, 0.35], [stem, 0.6], ...distributeWeight(getNgrams(word, 5), 0.45)];
}

function getNormalizedKeywords(query: string, language: string): string[] {
  return extractKeywords(query, language).flatMap((keyword) => normalizeForSearch(keyword).split(' '));
}

function getStems(query: string, language: string): string[] {
  return getNormalizedKeywords(query, language).filter(Boolean).map(getStem);
}

function buildQueryTerms(query: string, language: string): Map<string, number> {
  const words = getNormalizedKeywords(query, language);
  const pairs = words.slice(1).map((word, index): [string, number] => {
    return [[words[index], word].join(isUnspaced(word) ? '' : ' '), BIGRAM_WEIGHT];
  });
  const terms = new Map<string, number>();
  for (const [term, weight] of [...words.flatMap(buildWordTerms), ...pairs]) {
    if (term.trim()) terms.set(term, (terms.get(term) ?? 0) + weight);
  }
  return terms;
}

/** `indexOf` with a leading space would stop at every word, so the space is checked after each match. */
function createTermCounter(term: string): (text: string) => number {
  const rest = term.trimStart();
  return (text) => {
    let count = 0;
    for (let offset = text.indexOf(rest); offset >= 0; offset = text.indexOf(rest, offset + 1)) {
      if (rest === term || text[offset - 1] === ' ') count++;
    }
    return count;
  };
}

/** The documents that contain one of `terms`, with the BM25 score of each chunk. */
function scoreDocuments(documents: readonly ChunkedDocument[], terms: Map<string, number>): ScoredDocument[] {
  const chunks = documents.flatMap((document) => document.chunks);
  const meanTokens = chunks.reduce((sum, { tokens }) => sum + tokens, 0) / chunks.length;
  const counters = [...terms.keys()].map(createTermCounter);
  const chunkFrequencies = counters.map(() => 0);
  // Matches all terms against one chunk before the next, for CPU cache locality.
  const counts = new Uint16Array(chunks.length * counters.length);
  chunks.forEach(({ searchText }, row) => {
    counters.forEach((countTerm, column) => {
      const count = countTerm(searchText);
      counts[row * counters.length + column] = count;
      if (count > 0) chunkFrequencies[column] = (chunkFrequencies[column] ?? 0) + 1;
    });
  });
  const weights = [...terms.values()].map(
    (weight, column) => weight * computeIdf(chunkFrequencies[column] ?? 0, chunks.length),
  );

  let cell = 0;
  return documents.flatMap((document) => {
    const scores = document.chunks.map(({ tokens }) => {
      const lengthNorm = computeLengthNorm(tokens, meanTokens);
      return weights.reduce((score, weight) => {
        const count = counts[cell++] ?? 0;
        return count > 0 ? score + (weight * count) / (count + lengthNorm) : score;
      }, 0);
    });
    const bestScore = scores.reduce((maximum, score) => Math.max(maximum, score), 0);
    return bestScore > 0 ? { document, scores, bestScore } : [];
  });
}

/** The chunks of every document that matches `query`, by descending score. */
export function rankChunks(documents: readonly ChunkedDocument[], query: string, language: string): RankedChunk[] {
  return scoreDocuments(documents, buildQueryTerms(query, language))
    .flatMap(({ document, scores, bestScore }) =>
      document.chunks.map((chunk, index) => {
        const neighborScore = Math.max(scores[index - 1] ?? 0, scores[index + 1] ?? 0);
        return { chunk, score: (scores[index] ?? 0) + NEIGHBOR_WEIGHT * neighborScore + DOCUMENT_WEIGHT * bestScore };
      }),
    )
    .sort((a, b) => b.score - a.score);
}

/** Whether one chunk contains the stem of every word of `name`. */
export function mentionsName({ chunks }: ChunkedDocument, name: string, language: string): boolean {
  const stems = getStems(name, language);
  return chunks.some(({ searchText }) => stems.every((stem) => searchText.includes(stem)));
}
