import type { Chunk } from '../document.ts';
import { normalizeForSearch } from '../../text/normalize.ts';
import { addScore, getMaxScore, sortByScore, type ChunkScores, type KeywordScores } from './keywordScores.ts';
import type { AnalyzedQuery } from '../query/analyzedQuery.ts';
import type { TermIndex } from '../termIndex.ts';

/** A passage with this many keywords is on topic whatever it names. */
const SUFFICIENT_KEYWORD_COUNT = 4;
/** Without a name in the query, a document needs this share of the best passage's score. */
const MIN_DOCUMENT_SCORE = 0.5;
/** Code shares fewer words with a question than prose does. */
const MIN_CODE_SCORE = 0.2;
/** Allows for a middle name or an inflection inside a name. */
const NAME_SLACK_CHARACTERS = 20;

/** The stem of a three-letter name is the prefix of unrelated words: "cat" and "cation". */
function containsName(searchText: string, { stem }: KeywordScores): boolean {
  const forms = /^ [a-z]{3}$/.test(stem) ? [`${stem} `, `${stem}s `] : [stem];
  return forms.some((form) => searchText.includes(form));
}

export function hasAllKeywords({ searchText }: Pick<Chunk, 'searchText'>, keywords: readonly KeywordScores[]): boolean {
  return keywords.every((keyword) => containsName(searchText, keyword));
}

/** A name of over two words is often made of common words, which must then be adjacent. */
function mentionsExactly(chunk: Chunk, name: string, nameKeywords: readonly KeywordScores[]): boolean {
  const [first] = nameKeywords;
  if (!first || nameKeywords.length <= 2) return hasAllKeywords(chunk, nameKeywords);
  return chunk.searchText
    .split(first.stem)
    .slice(1)
    .some((rest) => {
      const searchText = first.stem + rest.slice(0, name.length + NAME_SLACK_CHARACTERS);
      return hasAllKeywords({ searchText }, nameKeywords);
    });
}

/**
 * The documents that cover the whole query by their titles: the sides of a comparison, or a table whose title has
 * at least half of the keywords. Returns undefined if there are none.
 */
export function findCoveringSources(
  scores: ChunkScores,
  { entities }: AnalyzedQuery,
  keywords: readonly KeywordScores[],
): Set<Chunk['source']> | undefined {
  const matches = sortByScore(scores).flatMap(([chunk, score]) => (score >= MIN_DOCUMENT_SCORE ? chunk : []));
  const hasKeywordsInTitle = ({ source }: Chunk): boolean => {
    const title = ` ${normalizeForSearch(source.title)} `;
    return keywords.filter(({ stem }) => title.includes(stem)).length >= Math.max(2, keywords.length / 2);
  };
  const row = matches.find((chunk) => chunk.kind === 'row' && hasKeywordsInTitle(chunk));
  const best = row ?? (entities.length > 1 ? matches[0] : undefined);
  return best && new Set([best.source, ...entities.map(({ document }) => document.source)]);
}

/** The passages that hold every keyword of one of the query's names. */
export function findNameMatches(
  index: TermIndex,
  { names, isIndexPartial }: Pick<AnalyzedQuery, 'names' | 'isIndexPartial'>,
  keywords: readonly KeywordScores[],
): Set<Chunk> {
  const matches = names.flatMap((name) => {
    const nameKeywords = keywords.filter(({ keyword }) => name.includes(keyword));
    const [rarest, ...others] = nameKeywords.map(({ stem }) => index.getPostings(stem)).sort((a, b) => a.size - b.size);
    const chunks = [...(rarest?.keys() ?? [])].filter((chunk) => others.every((postings) => postings.has(chunk)));
    // A full index has too many candidates to read, and its IDF already ranks them.
    return isIndexPartial ? chunks.filter((chunk) => mentionsExactly(chunk, name, nameKeywords)) : chunks;
  });
  return new Set(matches);
}

/**
 * Removes from `scores` the passages that share only common words with the query. BM25 cannot tell them apart
 * among a few fetched documents, where the topic's own name is frequent and so weighs least.
 */
export function removeOffTopic(
  index: TermIndex,
  scores: ChunkScores,
  query: AnalyzedQuery,
  keywords: readonly KeywordScores[],
  nameMatches: ReadonlySet<Chunk>,
): ChunkScores {
  // "new" and "world" are not two matches for "Brave New World".
  const longNames = query.isIndexPartial && nameMatches.size > 0 ? query.names.map((name) => name.split(' ')) : [];
  const longNameWords = new Set(longNames.filter((words) => words.length > 2).flat());
  const keywordCounts: ChunkScores = new Map();
  const stemPostings = keywords.map(({ stem }) => index.getPostings(stem));
  for (const chunk of scores.keys()) {
    const matched = keywords.filter((_, position) => stemPostings[position]?.has(chunk));
    const nameWordCount = nameMatches.has(chunk)
      ? 0
      : matched.filter(({ keyword }) => longNameWords.has(keyword)).length;
    addScore(keywordCounts, chunk, matched.length - Math.max(0, nameWordCount - 1));
  }
  const minCount = nameMatches.size > 0 ? Math.min(keywords.length, SUFFICIENT_KEYWORD_COUNT - 1) : 1;
  const sufficientCount = Math.max(minCount, Math.min(getMaxScore(keywordCounts), SUFFICIENT_KEYWORD_COUNT));
  const sources = new Set(query.entities.map(({ document }) => document.source));
  for (const [chunk, score] of scores) {
    const isNamed =
      nameMatches.size === 0 || nameMatches.has(chunk) || (keywordCounts.get(chunk) ?? 0) >= sufficientCount;
    if (isNamed && (score >= MIN_DOCUMENT_SCORE || (score >= MIN_CODE_SCORE && chunk.kind === 'code')))
      sources.add(chunk.source);
  }
  return new Map(
    [...scores].filter(
      ([chunk]) =>
        sources.has(chunk.source) || nameMatches.has(chunk) || (keywordCounts.get(chunk) ?? 0) >= sufficientCount,
    ),
  );
}

/** Deletes from `scores` each passage that neither belongs to one of the query's entities nor mentions one. */
export function keepEntityPassages(
  scores: ChunkScores,
  index: TermIndex,
  { entities, isIndexPartial }: AnalyzedQuery,
  keywords: readonly KeywordScores[],
): void {
  const mentioning = findNameMatches(index, { names: entities.map(({ name }) => name), isIndexPartial }, keywords);
  for (const chunk of scores.keys()) {
    if (!mentioning.has(chunk) && entities.every(({ document }) => document.source !== chunk.source))
      scores.delete(chunk);
  }
}
