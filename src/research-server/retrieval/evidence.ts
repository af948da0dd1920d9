import type { RetrievalResult } from '../sources/sourceProvider.ts';
import type { Chunk, ChunkedDocument } from './document.ts';
import { getStem } from './ranking/bm25.ts';
import { selectPassages, type TokenBudget } from './selection.ts';
import { normalizeForSearch } from '../text/normalize.ts';
import { extractKeywords } from '../text/keywords.ts';
import { getAspectKeywords } from './query/entities.ts';
import { isInstructionWord, isQuestion } from './query/instructions.ts';
import { findProperNames } from './ranking/mentions.ts';
import type { AnalyzedQuery } from './query/analyzedQuery.ts';
import { rankPassages } from './ranking/rankPassages.ts';
import { selectForQuestion, selectForTopic } from './questionSelection.ts';
import { MemoryIndex } from './termIndex.ts';

export interface EvidenceOptions {
  readonly query: string;
  readonly language: string;
  readonly budget: TokenBudget;
  /** A follow-up or a section asks about one aspect of its report's entities, and never gets a survey. */
  readonly isFocused?: boolean;
  readonly isEntityScoped?: boolean;
}

export interface Evidence {
  /** For a question the best first, for a broad topic in reading order. */
  readonly chunks: Chunk[];
  readonly documents: readonly ChunkedDocument[];
  /** The document that was surveyed. */
  readonly subject?: ChunkedDocument;
}

/** With more aspect keywords than this, a request is a question however it is punctuated. */
const MAX_TOPIC_KEYWORDS = 4;
/** A keyword in this share of a document's passages describes it ("the Apollo 11 mission") and selects nothing. */
const DESCRIPTOR_SHARE = 0.3;
const MIN_SURVEYED_CHUNKS = 12;

function analyzeQuery(
  { query, language, isEntityScoped }: EvidenceOptions,
  { entities = [], index }: RetrievalResult,
): AnalyzedQuery {
  const aspectKeywords = getAspectKeywords(
    query,
    entities.map(({ name }) => name),
    language,
  );
  const names = [...entities.map(({ name }) => name), ...findProperNames(query)];
  const allKeywords = extractKeywords(query, language);
  const hasInstruction = !isQuestion(query) && entities.length > 0;
  const isInName = (word: string): boolean => entities.some(({ name }) => name.includes(word));
  const keywords = allKeywords.filter((word) => !hasInstruction || isInName(word) || !isInstructionWord(word));
  return {
    keywords: keywords.length > 0 ? keywords : allKeywords,
    aspectKeywords,
    entities,
    names,
    isEntityScoped,
    isIndexPartial: index === undefined,
    language,
  };
}

/** If the request is for an overview of its only entity, returns `analyzed` with the keywords that narrow it. */
function toTopicQuery(analyzed: AnalyzedQuery, query: string): AnalyzedQuery | undefined {
  const [entity, ...others] = analyzed.entities;
  if (!entity || others.length > 0) return undefined;
  if (analyzed.aspectKeywords.length === 0) return analyzed;
  if (isQuestion(query)) return undefined;
  const { chunks } = entity.document;
  if (chunks.length < MIN_SURVEYED_CHUNKS || analyzed.aspectKeywords.length > MAX_TOPIC_KEYWORDS) return undefined;
  const getShare = (keyword: string): number => {
    const stem = getStem(normalizeForSearch(keyword));
    return chunks.filter(({ searchText }) => searchText.includes(stem)).length / chunks.length;
  };
  const aspectKeywords = analyzed.aspectKeywords.filter(
    (keyword) => getShare(keyword) > 0 && getShare(keyword) < DESCRIPTOR_SHARE,
  );
  return { ...analyzed, aspectKeywords };
}

/** Selects the passages for a request from a source's `result`, and has the source fetch what the hops lead to. */
export async function selectEvidence(result: RetrievalResult, options: EvidenceOptions): Promise<Evidence> {
  const { query, budget, isFocused } = options;
  const documents = [...result.documents];
  if (result.subject && !isFocused) {
    return { chunks: selectPassages(result, options), documents, subject: result.subject };
  }
  const analyzed = analyzeQuery(options, result);
  let index = result.index ?? new MemoryIndex(documents);
  const topicQuery = isFocused ? undefined : toTopicQuery(analyzed, query);
  let ranking = rankPassages(index, topicQuery ?? analyzed);
  const subject = topicQuery?.entities[0]?.document;

  const needsHop = (topicQuery ?? analyzed).aspectKeywords.length > 0;
  const added = needsHop
    ? await result.expand?.({ mentions: ranking.unresolvedMentions, keywords: ranking.unmatchedKeywords })
    : [];
  if (added?.length) {
    documents.push(...added);
    index = new MemoryIndex(documents);
    ranking = rankPassages(index, topicQuery ?? analyzed);
  }
  let chunks = subject
    ? selectForTopic(index, subject, ranking, budget)
    : selectForQuestion(index, analyzed, ranking, budget.question);
  // A search engine can match what the text does not say, such as the title of a redirect.
  if (chunks.length === 0) chunks = selectPassages(result, options);
  return {
    chunks,
    documents: [...new Set([...documents, ...chunks.map((chunk) => index.getDocument(chunk))])],
    subject,
  };
}
