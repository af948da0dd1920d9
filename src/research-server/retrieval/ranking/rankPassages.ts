import type { Chunk, ChunkedDocument } from '../document.ts';
import { DOCUMENT_WEIGHT, NEIGHBOR_WEIGHT } from './bm25.ts';
import { HopSearch } from './hops.ts';
import type { Mention } from './mentions.ts';
import { getMaxScore, raiseScore, scoreKeywords, sortByScore, sumScores, type ChunkScores } from './keywordScores.ts';
import type { AnalyzedQuery } from '../query/analyzedQuery.ts';
import { orderTableRows } from './tables.ts';
import type { TermIndex } from '../termIndex.ts';
import {
  findCoveringSources,
  findNameMatches,
  hasAllKeywords,
  keepEntityPassages,
  removeOffTopic,
} from './topicFilter.ts';

export interface PassageRanking {
  /** From 0 to 1, with hops. */
  readonly scores: ChunkScores;
  /** The best direct match of each of the best documents, which hops must not displace. */
  readonly bestMatches: readonly Chunk[];
  /** BM25 for the aspect keywords alone, which orders the passages of one entity. */
  readonly aspectScores: ChunkScores;
  /** The passages that hold one of the query's names. */
  readonly nameMatches: ReadonlySet<Chunk>;
  /** Names in the best passages for which `index` has no document. */
  readonly unresolvedMentions: readonly Mention[];
  readonly unmatchedKeywords: readonly string[];
}

const MAX_CANDIDATES = 400;
/** A part of a split paragraph completes the part that matches. In a long fetched article it competes with more matches. */
const PARAGRAPH_SHARE = { partialIndex: 0.85, fullIndex: 1 };
const BEST_DOCUMENT_COUNT = 4;
const MIN_HOP_SCORE = 0.3;
/** Above 1, it lowers weak direct matches relative to the hops from strong ones. */
const DIRECT_EXPONENT = 1.3;

/** Adds to each candidate's score a share of its neighbors' and of its document's best, and scales them to 1. */
export function addContextScores(index: TermIndex, totals: ChunkScores): ChunkScores {
  const candidates = sortByScore(totals).slice(0, MAX_CANDIDATES);
  const scores: ChunkScores = new Map();
  for (const { chunks } of new Set(candidates.map(([chunk]) => index.getDocument(chunk)))) {
    const own = orderTableRows(
      chunks,
      chunks.map((chunk) => totals.get(chunk) ?? 0),
    );
    const best = own.reduce((max, score) => Math.max(max, score), 0);
    for (const [position, chunk] of chunks.entries()) {
      const neighbor = Math.max(own[position - 1] ?? 0, own[position + 1] ?? 0);
      scores.set(chunk, (own[position] ?? 0) + NEIGHBOR_WEIGHT * neighbor + DOCUMENT_WEIGHT * best);
    }
  }
  const max = getMaxScore(scores);
  return new Map(Array.from(scores, ([chunk, score]) => [chunk, score / max]));
}

function completeParagraphs(index: TermIndex, scores: ChunkScores, share: number): void {
  for (const [chunk, score] of sortByScore(scores).slice(0, MAX_CANDIDATES / 10)) {
    const { chunks } = index.getDocument(chunk);
    const position = chunks.indexOf(chunk);
    const raiseAt = (other: number): void =>
      raiseScore(scores, chunks[other] ?? chunk, score * share ** Math.abs(other - position));
    for (let next = position + 1; chunks[next]?.isContinuation; next++) raiseAt(next);
    for (let previous = position; chunks[previous]?.isContinuation; previous--) raiseAt(previous - 1);
  }
}

function getBestChunk({ chunks }: ChunkedDocument, scores: ChunkScores): Chunk | undefined {
  return chunks.reduce<Chunk | undefined>(
    (best, chunk) => (!best || (scores.get(chunk) ?? 0) > (scores.get(best) ?? 0) ? chunk : best),
    undefined,
  );
}

/** Scores the passages of `index` by BM25, keeps those on topic, and adds those that hops from the best reach. */
export function rankPassages(index: TermIndex, query: AnalyzedQuery): PassageRanking {
  const keywords = scoreKeywords(index, query.keywords, query.language);
  const nameMatches = findNameMatches(index, query, keywords);
  const directScores = removeOffTopic(
    index,
    addContextScores(index, sumScores(keywords)),
    query,
    keywords,
    nameMatches,
  );
  const coveringSources = query.isIndexPartial ? findCoveringSources(directScores, query, keywords) : undefined;
  for (const chunk of directScores.keys()) {
    if (coveringSources && !coveringSources.has(chunk.source) && !hasAllKeywords(chunk, keywords))
      directScores.delete(chunk);
  }
  const aspectScores = sumScores(keywords.filter(({ keyword }) => query.aspectKeywords.includes(keyword)));
  const scores: ChunkScores = new Map(Array.from(directScores, ([chunk, score]) => [chunk, score ** DIRECT_EXPONENT]));
  for (const { document } of query.entities) {
    for (const chunk of [document.chunks[0], getBestChunk(document, aspectScores)]) {
      if (chunk) raiseScore(scores, chunk, 1);
    }
  }
  const directMatches = sortByScore(directScores).map(([chunk]) => chunk);
  const bestText = directMatches[0]?.searchText ?? '';
  const hops = new HopSearch(index, keywords, query).run(scores);
  // A comparison may need a hop from each side, whereas a table's links are its cells.
  const hopSources = query.entities.length > 1 ? undefined : coveringSources;
  for (const [chunk, score] of hops.scores) {
    if (score >= MIN_HOP_SCORE && (hopSources?.has(chunk.source) ?? true)) raiseScore(scores, chunk, score);
  }
  completeParagraphs(index, scores, query.isIndexPartial ? PARAGRAPH_SHARE.partialIndex : PARAGRAPH_SHARE.fullIndex);
  if (query.isEntityScoped) keepEntityPassages(scores, index, query, keywords);
  return {
    scores,
    bestMatches: [...Map.groupBy(directMatches, ({ source }) => source).values()]
      .slice(0, BEST_DOCUMENT_COUNT)
      .flatMap(([best]) => (best && scores.has(best) ? best : [])),
    aspectScores,
    nameMatches,
    unresolvedMentions: hops.mentions,
    unmatchedKeywords: keywords.filter(({ stem }) => !bestText.includes(stem)).map(({ keyword }) => keyword),
  };
}
