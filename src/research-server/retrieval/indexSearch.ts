import type { RetrievalRequest, RetrievalResult } from '../sources/sourceProvider.ts';
import type { ChunkedDocument } from './document.ts';
import { extractKeywords } from '../text/keywords.ts';
import { getBareTopic, getSpanKeys, listSpans, matchEntities, toTitleKey, type EntityMatch } from './query/entities.ts';
import { scoreKeywords, sortByScore, sumScores } from './ranking/keywordScores.ts';
import { correctFromTitles } from './query/spelling.ts';
import type { TermIndex } from './termIndex.ts';

const MAX_DOCUMENTS = 50;
const SPELLING_HIT_COUNT = 5;
const SEARCH_HIT_COUNT = 20;

/** The documents of `index` that match `query`, ordered by their best passage. */
function searchDocuments(index: TermIndex, query: string, language: string): ChunkedDocument[] {
  const ranked = sortByScore(sumScores(scoreKeywords(index, extractKeywords(query, language), language)));
  const documents = new Set<ChunkedDocument>();
  for (const [chunk] of ranked) if (documents.add(index.getDocument(chunk)).size === MAX_DOCUMENTS) break;
  return [...documents];
}

/** The documents of `index` that `query` names. Among homonyms, the first in `hits` is chosen. */
export function findEntities(
  index: TermIndex,
  query: string,
  language: string,
  hits: readonly ChunkedDocument[],
): EntityMatch<ChunkedDocument>[] {
  return matchEntities(listSpans(query, language), (span) => {
    const homonyms = getSpanKeys(span)
      .map((key) => index.findByTitle(key))
      .find((documents) => documents.length > 0);
    const target = hits.find((hit) => homonyms?.includes(hit)) ?? homonyms?.[0];
    return target && { target, isSearchHit: hits.slice(0, SEARCH_HIT_COUNT).includes(target) };
  });
}

/** Implements `SourceProvider.retrieve` for an indexed source. `documents` is empty if nothing matches. */
export function searchIndex(
  index: TermIndex,
  { query, language, knownSources }: Pick<RetrievalRequest, 'query' | 'language' | 'knownSources'>,
): RetrievalResult {
  const documents = searchDocuments(index, query, language);
  if (knownSources) return { documents, index, notices: [] };
  const titles = documents.slice(0, SPELLING_HIT_COUNT).flatMap(({ aliases = [] }) => aliases);
  const corrected = correctFromTitles(query, titles, (word) => index.getPostings(` ${word} `).size > 0);
  const resolvedTopic = corrected ?? query;
  const matches = findEntities(index, resolvedTopic, language, documents);
  const rewrittenQuery = getBareTopic(resolvedTopic, matches, language) ?? resolvedTopic;
  const homonyms = index.findByTitle(toTitleKey(rewrittenQuery));
  return {
    documents,
    subject: documents.find((document) => homonyms.includes(document)),
    entities: matches.map(({ span, target }) => ({ name: span.text, document: target })),
    resolvedTopic,
    rewrittenQuery,
    index,
    notices: corrected ? [{ code: 'spellingCorrected', typed: query, corrected }] : [],
  };
}
