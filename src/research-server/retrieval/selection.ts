import { findSentences } from '../text/sentences.ts';
import { estimateTokens } from '../text/tokens.ts';
import { PassageCollector } from './passageCollector.ts';
import type { RetrievalResult } from '../sources/sourceProvider.ts';
import type { Chunk, ChunkedDocument } from './document.ts';
import { rankChunks } from './ranking/bm25.ts';

/** Prompt tokens for passages: `question` for a specific query, and `survey` for a broad topic. */
export interface TokenBudget {
  readonly question: number;
  readonly survey: number;
}

export interface SelectionOptions {
  readonly query: string;
  readonly language: string;
  readonly budget: TokenBudget;
}

/** The minimum score of a selected passage, as a fraction of the best score. */
const MIN_RELATIVE_SCORE = 0.1;
const RELATED_PER_DOCUMENT = 2;
/** The cumulative fraction of a survey's budget after each stage; `related` is reserved for other documents. */
const BUDGET_SHARES = { lead: 0.17, facts: 0.22, sections: 0.85, related: 0.12 };

/** Merges `groups` in round-robin order. */
function interleaveGroups(groups: Iterable<Chunk[]>): Chunk[] {
  return [...groups]
    .flatMap((group) => group.map((chunk, position) => ({ chunk, position })))
    .sort((a, b) => a.position - b.position)
    .map(({ chunk }) => chunk);
}

function sortProseFirst(chunks: readonly Chunk[]): Chunk[] {
  return chunks.toSorted((a, b) => Number(b.kind === 'prose') - Number(a.kind === 'prose'));
}

/** Keeps the first sentences or lines of `chunk`, so that a survey can cover many sections. */
function truncateChunk(chunk: Chunk, maxTokens: number): Chunk {
  if (chunk.tokens <= maxTokens) return chunk;
  const ends =
    chunk.kind === 'prose'
      ? findSentences(chunk.text).map(({ end }) => end)
      : Array.from(chunk.text.matchAll(/\n/g), ({ index }) => index).slice(chunk.caption ? 1 : 0);
  const end = ends.findLast((offset) => offset <= (chunk.text.length * maxTokens) / chunk.tokens) ?? ends[0];
  const text = chunk.text.slice(0, end);
  return { ...chunk, text, tokens: estimateTokens(text, chunk.source.language ?? 'en') };
}

/** Selects the lead, then a sample of each section and subsection, then the best of `related`. */
export function selectSurvey(subject: ChunkedDocument, related: readonly Chunk[], budget: number): Chunk[] {
  // A file often has one heading above all the others, as its title.
  const depth = subject.chunks.every(({ section }) => section[0] === subject.chunks[0]?.section[0]) ? 1 : 0;
  const lead = subject.chunks.filter(({ section }) => section.length <= depth);
  const body = subject.chunks.filter(({ section }) => section.length > depth);
  const sections = [...Map.groupBy(body, ({ section }) => section[depth]).values()].map((chunks) =>
    interleaveGroups(Map.groupBy(sortProseFirst(chunks), ({ section }) => section).values()),
  );
  const perSection = (budget * (BUDGET_SHARES.sections - BUDGET_SHARES.facts)) / sections.length - 15;
  const openings = sections.flatMap(([first]) => (first ? truncateChunk(first, perSection) : []));
  const others = [...Map.groupBy(related, ({ source }) => source).values()];

  const collector = new PassageCollector();
  collector.addWithinBudget(sortProseFirst(lead).slice(0, 1), budget);
  collector.addWithinBudget(sortProseFirst(lead), budget * BUDGET_SHARES.lead);
  collector.addWithinBudget(lead, budget * BUDGET_SHARES.facts);
  collector.addWithinBudget(openings, budget);
  const rest = [...interleaveGroups(sections.map((chunks) => chunks.slice(1))), ...lead];
  collector.addWithinBudget(rest, budget * (1 - BUDGET_SHARES.related));
  collector.addWithinBudget(interleaveGroups(others.map((chunks) => chunks.slice(0, RELATED_PER_DOCUMENT))), budget);
  collector.addWithinBudget(rest, budget);
  return collector.chunks;
}

/** Selects passages by descending score for a question, or in document order for a broad topic. */
export function selectPassages(
  { documents, subject }: Pick<RetrievalResult, 'documents' | 'subject'>,
  options: SelectionOptions,
): Chunk[] {
  const ranked = rankChunks(documents, options.query, options.language);
  const minScore = (ranked[0]?.score ?? 0) * MIN_RELATIVE_SCORE;
  const relevant = ranked.filter(({ score }) => score >= minScore).map(({ chunk }) => chunk);
  // A search engine can match what the text does not say, such as the title of a redirect.
  const surveyed = subject ?? (relevant.length === 0 ? documents[0] : undefined);
  if (surveyed) {
    const related = relevant.filter(({ source }) => source !== surveyed.source);
    return sortInReadingOrder(selectSurvey(surveyed, related, options.budget.survey), documents);
  }
  const collector = new PassageCollector();
  collector.addWithinBudget(relevant, options.budget.question);
  return collector.chunks;
}

/** Groups `chunks` by document, in document order, so that a prompt names each section once. */
export function sortInReadingOrder(chunks: readonly Chunk[], documents: readonly ChunkedDocument[]): Chunk[] {
  return [...Map.groupBy(chunks, ({ source }) => source)].flatMap(([source, group]) => {
    const all = documents.find((document) => document.source === source)?.chunks ?? [];
    const getIndex = (chunk: Chunk): number => all.findIndex(({ searchText }) => searchText === chunk.searchText);
    return group.toSorted((a, b) => getIndex(a) - getIndex(b));
  });
}
