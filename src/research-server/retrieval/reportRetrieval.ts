import type { Report, ReportSource } from '../../report/schema.ts';
import type { RetrievalRequest, RetrievalResult } from '../sources/sourceProvider.ts';
import { createDocument, type ChunkedDocument } from './document.ts';
import type { TokenBudget } from './selection.ts';
import { isSourceError } from '../errors.ts';
import { extractKeywords } from '../text/keywords.ts';
import { getTitleKeys } from './query/entities.ts';
import { findEntities } from './indexSearch.ts';
import { isQuestion } from './query/instructions.ts';
import { scoreKeywords, sumScores } from './ranking/keywordScores.ts';
import { hasAllKeywords } from './ranking/topicFilter.ts';
import { selectEvidence, type Evidence } from './evidence.ts';
import { MemoryIndex } from './termIndex.ts';

export interface ReportQuery extends Pick<RetrievalRequest, 'query' | 'isSubquery' | 'isCacheOnly'> {
  readonly budget: TokenBudget;
  /** A section stays with the report's entities, whereas a follow-up may lead away from them. */
  readonly isSection?: boolean;
  /** `query` names its own subject, as a search by the model does, so the report's entities are not added. */
  readonly isSelfContained?: boolean;
}

export type ReportEvidence = Evidence & Pick<RetrievalResult, 'notices' | 'scope'>;

interface NamedSource {
  readonly name: string;
  readonly source: ReportSource;
}

const MAX_CONTEXT_LENGTH = 100;

/** The passages of `report` as documents, one for each source. */
export function getStoredDocuments({ sources, passages }: Report): ChunkedDocument[] {
  return sources.map((source, position) => {
    const own = passages.filter((passage) => passage.source === position);
    const document = createDocument(
      source,
      own.map(({ section, anchor, line, page, cell, text }) => ({
        kind: 'prose',
        section,
        anchor,
        line,
        page,
        cell,
        text,
      })),
    );
    return {
      ...document,
      aliases: source.file ? [source.title.replace(/^.*\/|\.\w+$/g, ''), ...(own[0]?.section.slice(0, 1) ?? [])] : [],
    };
  });
}

/** The sources among `stored` that `text` names, each with its name. */
function findNamedSources(text: string, language: string, stored: readonly ChunkedDocument[]): NamedSource[] {
  const matches = findEntities(new MemoryIndex(stored), text, language, stored);
  return matches.map(({ span, target }) => ({ name: span.text, source: target.source }));
}

/** What stands for a topic that names no source: its own words, or for a question its first source's name. */
function getContextWords({ topic }: Report, [first]: readonly ChunkedDocument[]): string {
  if (topic.length <= MAX_CONTEXT_LENGTH && !isQuestion(topic)) return topic;
  return first?.aliases?.at(-1) ?? first?.source.title ?? '';
}

/**
 * Retrieves for a follow-up or a section of `report`. "Which one lives longer?" names nothing, so the report's
 * entities are added to the query. If the source fails, the report's own passages are ranked.
 */
export async function retrieveForReport(
  retrieve: (request: Omit<RetrievalRequest, 'signal'>) => Promise<RetrievalResult>,
  report: Report,
  { budget, isSection, isSelfContained, ...request }: ReportQuery,
): Promise<ReportEvidence> {
  const { language, script } = report;
  const stored = getStoredDocuments(report);
  const named = findNamedSources(request.query, language, stored);
  const namedByTopic = isSelfContained ? [] : findNamedSources(report.topic, language, stored);
  for (const entity of namedByTopic) if (named.every(({ source }) => source !== entity.source)) named.push(entity);
  const context = named.length > 0 ? named.map(({ name }) => name) : [getContextWords(report, stored)];
  const known = named.length > 0 ? named.map(({ source }) => source) : report.sources.slice(0, 1);
  const query = isSelfContained ? request.query : [request.query, ...context].join(' ');
  let result: RetrievalResult = { documents: [], notices: [{ code: 'sourceUnavailable' }] };
  try {
    result = await retrieve({ ...request, query, language, script, knownSources: known, previousReport: report });
  } catch (error) {
    if (!isSourceError(error) || stored.length === 0) throw error;
  }
  const documents = result.documents.length > 0 ? result.documents : stored;
  const index = result.index ?? new MemoryIndex(documents);
  const inherited = named.flatMap(({ name, source }) => {
    const [key = ''] = getTitleKeys([source.title]);
    const document = index.findByTitle(key).find((candidate) => candidate.source.title === source.title);
    return document ? { name, document } : [];
  });
  const own = findEntities(index, request.query, language, [])
    .filter(({ target }) => inherited.every(({ document }) => document !== target))
    .map(({ span, target }) => ({ name: span.text, document: target }));
  // A follow-up whose keywords occur only in other documents has changed the subject, unless those are stray words.
  const keywords = scoreKeywords(index, extractKeywords(request.query, language), language);
  const matches = [...sumScores(keywords).keys()];
  const isNewSubject =
    !isSection &&
    (own.length > 0 || matches.some((chunk) => hasAllKeywords(chunk, keywords))) &&
    !matches.some(({ source }) => known.some(({ title }) => title === source.title));
  const evidence = await selectEvidence(
    { ...result, documents, entities: isNewSubject ? own : [...own, ...inherited] },
    {
      query: isNewSubject ? request.query : query,
      language,
      budget,
      isFocused: true,
      isEntityScoped: isSection && inherited.length > 0,
    },
  );
  return { ...evidence, notices: result.notices, scope: result.scope };
}
