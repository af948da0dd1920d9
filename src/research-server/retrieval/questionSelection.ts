import { PassageCollector } from './passageCollector.ts';
import type { Chunk, ChunkedDocument } from './document.ts';
import { selectSurvey, type TokenBudget } from './selection.ts';
import { sortByScore } from './ranking/keywordScores.ts';
import type { AnalyzedQuery } from './query/analyzedQuery.ts';
import { addContextScores, type PassageRanking } from './ranking/rankPassages.ts';
import { findTableStart } from './ranking/tables.ts';
import type { TermIndex } from './termIndex.ts';

/** A passage below this score is not worth its tokens. */
const MIN_SCORE = 0.05;
/** With several entities, a passage of another document needs this score to precede their shares. */
const MIN_PRIORITY_SCORE = 0.55;
const BEST_SECTION_COUNT = 2;
const SECTION_OPENING_CHUNKS = 2;
const BUDGET_SHARE = {
  /** For other documents, before the entities' shares. */
  others: 0.25,
  /** For those and the entities' equal shares together. */
  entities: 0.9,
  /** For the aspect keywords, of an entity's share and of a survey. */
  entityAspect: 0.65,
  surveyAspect: 0.4,
};

/** The ranked passages, the best first. The rows of a table come after its first rows. */
function listRankedChunks(index: TermIndex, { scores }: PassageRanking): Chunk[] {
  const chunks = sortByScore(scores).flatMap(([chunk, score]) => (score >= MIN_SCORE ? chunk : []));
  return [...new Set(chunks.flatMap((chunk) => [findTableStart(index.getDocument(chunk).chunks, chunk), chunk]))];
}

/** Adds the passages of `document` that match the aspect keywords, then an overview, within `share` tokens. */
function addEntityShare(
  collector: PassageCollector,
  index: TermIndex,
  document: ChunkedDocument,
  { aspectScores }: PassageRanking,
  share: number,
): void {
  const start = collector.tokenCount;
  const matching = new Map([...aspectScores].filter(([{ source }]) => source === document.source));
  const ranked = sortByScore(addContextScores(index, matching)).map(([chunk]) => chunk);
  // "Which lives longer?" matches one passage under "Lifespan", and the figure is in another.
  const bestSections = ranked
    .slice(0, BEST_SECTION_COUNT)
    .flatMap((best) => [
      best,
      ...document.chunks.filter(({ section }) => section === best.section).slice(0, SECTION_OPENING_CHUNKS),
    ]);
  collector.addWithinBudget(
    [...bestSections, ...ranked.filter((chunk) => matching.has(chunk))],
    start + share * BUDGET_SHARE.entityAspect,
  );
  collector.addWithinBudget(
    document.chunks.filter(({ section }) => section === document.chunks[0]?.section),
    start + share,
  );
  collector.addWithinBudget(
    [...selectSurvey(document, [], start + share - collector.tokenCount), ...ranked],
    start + share,
  );
}

/** Selects passages for a question: each entity's lead, an equal share for each entity, and the best of the rest. */
export function selectForQuestion(
  index: TermIndex,
  { entities }: AnalyzedQuery,
  ranking: PassageRanking,
  budget: number,
): Chunk[] {
  const ranked = listRankedChunks(index, ranking);
  const collector = new PassageCollector();
  collector.addWithinBudget(
    [...ranked.slice(0, 1), ...entities.flatMap(({ document }) => document.chunks.slice(0, 1))],
    budget,
  );
  if (entities.length > 1) {
    const entitySources = new Set(entities.map(({ document }) => document.source));
    const others = ranked.filter(
      (chunk) => !entitySources.has(chunk.source) && (ranking.scores.get(chunk) ?? 0) >= MIN_PRIORITY_SCORE,
    );
    collector.addWithinBudget(others, collector.tokenCount + budget * BUDGET_SHARE.others);
    const share = (budget * BUDGET_SHARE.entities - collector.tokenCount) / entities.length;
    for (const { document } of entities) addEntityShare(collector, index, document, ranking, share);
  }
  collector.addWithinBudget([...ranking.bestMatches, ...ranked], budget);
  return collector.chunks;
}

/** Selects the passages that match the aspect keywords, if there are any, and then a survey of `subject`. */
export function selectForTopic(
  index: TermIndex,
  subject: ChunkedDocument,
  ranking: PassageRanking,
  budget: TokenBudget,
): Chunk[] {
  const ranked = listRankedChunks(index, ranking);
  const collector = new PassageCollector();
  collector.addWithinBudget(
    ranked.filter((chunk) => ranking.aspectScores.has(chunk)),
    budget.survey * BUDGET_SHARE.surveyAspect,
  );
  const related = ranked.filter((chunk) => chunk.source !== subject.source && ranking.nameMatches.has(chunk));
  collector.addWithinBudget(selectSurvey(subject, related, budget.survey - collector.tokenCount), budget.survey);
  return collector.chunks;
}
