import type { Tool, ToolResultContent, ToolUseContent } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { truncateText } from '../../common/text.ts';
import { addNotices, addPassages } from '../../report/merge.ts';
import type { ModelSearch, Passage, Report } from '../../report/schema.ts';
import { listSourceNames } from '../../report/sourceNames.ts';
import { MAX_QUERY_LENGTH, MAX_SEARCHES, SEARCH_PASSAGE_TOKENS } from '../../report/steps.ts';
import { ResearchError } from '../errors.ts';
import { sortInReadingOrder } from '../retrieval/selection.ts';
import { isWikiArticle } from '../sources/sourceSelection.ts';
import { getLanguageName } from '../text/language.ts';
import { formatPassages } from './prompts.ts';
import { retrievePassages } from './retrieve.ts';
import type { ModelToolCall } from './samplingResult.ts';
import type { Conversation, WorkflowContext } from './state.ts';

const TOOL_NAME = 'search';
/** A passage's marker and its share of the headings. */
const PASSAGE_OVERHEAD_TOKENS = 12;
const callSchema = z.object({ name: z.literal(TOOL_NAME), input: z.object({ query: z.string() }) });

interface SearchOutcome {
  readonly text: string;
  readonly passageNumbers: readonly number[];
  readonly isError?: boolean;
}

const isWikiOnly = (source: Report['source']): boolean => listSourceNames(source).join() === 'wikipedia';

/**
 * A query can repeat anything in the prompt. Beside another source, `selectSource` never sends it to the wiki. With the
 * wiki alone, the report must have no other text: no workspace file, supplied document or third-party tool's text.
 */
export function isSearchAllowed({ source, kind, folders, sources }: Report): boolean {
  return !isWikiOnly(source) || (kind === 'summary' && !folders && sources.every(isWikiArticle));
}

export function buildSearchTool({ source, sources, language }: Report): Tool {
  const isLocal = !isWikiOnly(source);
  const queryLanguage = isLocal ? 'the language of the passages' : getLanguageName(sources[0]?.language ?? language);
  const description = `A name, a title or a few keywords for one missing fact or subject, in ${queryLanguage}.`;
  return {
    name: TOOL_NAME,
    description: `Searches ${isLocal ? "the user's documents" : 'the wiki'}, and returns further numbered passages to cite. You can search at most ${MAX_SEARCHES} times.`,
    inputSchema: { type: 'object', properties: { query: { type: 'string', description } }, required: ['query'] },
  };
}

/** The query of `call` as one line, or an empty string if `call` is invalid. */
function parseQuery(call: ModelToolCall): string {
  const query = callSchema.safeParse(call).data?.input.query ?? '';
  // Without its scheme a URL is only keywords, so the model cannot choose what is fetched, or from which host.
  const keywords = query.toWellFormed().replace(/(?:https?:|[\s\p{Cc}]|\/\/)+/giu, ' ');
  return truncateText(keywords.trim(), MAX_QUERY_LENGTH);
}

/**
 * Adds the passages for `query` to `report`, from its own source and folders, except those with `shownNumbers`.
 * @returns `undefined` if the source is unavailable.
 */
async function findNewPassages(
  context: WorkflowContext,
  report: Report,
  query: string,
  shownNumbers: readonly number[],
): Promise<Passage[] | undefined> {
  const { chunks, documents, notices } = await retrievePassages({ ...context, reportProgress: () => {} }, report, {
    query,
    // The best matches may be shown already. With no survey budget, a query that matches nothing selects nothing.
    budget: { question: 2 * SEARCH_PASSAGE_TOKENS, survey: 0 },
    isSubquery: true,
    isSelfContained: true,
  });
  if (notices.some(({ code }) => code === 'sourceUnavailable')) return undefined;
  addNotices(report, ...notices.filter(({ code }) => code === 'articlesUnread'));
  const numbered = addPassages({ passages: [...report.passages], sources: [...report.sources] }, chunks);
  let remainingTokens = SEARCH_PASSAGE_TOKENS;
  const selected = chunks
    .filter((_, index) => !shownNumbers.includes(numbered[index]?.number ?? 0))
    .filter(({ tokens }) => (remainingTokens -= tokens + PASSAGE_OVERHEAD_TOKENS) >= 0);
  return addPassages(report, sortInReadingOrder(selected, documents));
}

/** Runs one search, and records it in the section of `conversation`. Only a cancellation throws. */
async function runSearch(
  context: WorkflowContext,
  report: Report,
  { sectionIndex, passageNumbers: shownNumbers }: Conversation,
  query: string,
): Promise<SearchOutcome> {
  const search: ModelSearch = { query };
  const section = report.sections[sectionIndex];
  if (section) section.searches = [...(section.searches ?? []), search];
  context.reportProgress({ stage: 'modelSearch', query });
  const passages = await findNewPassages(context, report, query, shownNumbers).catch((error: unknown) => {
    context.signal.throwIfAborted();
    return error instanceof ResearchError && error.details.code === 'noResults' ? [] : undefined;
  });
  if (!passages) return { text: 'The search failed.', passageNumbers: [], isError: true };
  const { text, passageNumbers } = formatPassages(report, passages, SEARCH_PASSAGE_TOKENS);
  search.passageCount = passageNumbers.length;
  return { text: passageNumbers.length > 0 ? text : 'The search found no new passage.', passageNumbers };
}

/**
 * Answers the first `remainingCount` of `calls`, and appends them and their results to `conversation`. An invalid call
 * counts as a search, so every conversation ends. Calls are replayed in normalized form, which bounds the prompt's size
 * and keeps it valid whatever the model sent.
 */
export async function answerToolCalls(
  context: WorkflowContext,
  report: Report,
  conversation: Conversation,
  calls: readonly ModelToolCall[],
  remainingCount: number,
): Promise<Conversation> {
  const next = structuredClone(conversation);
  const uses: ToolUseContent[] = [];
  const results: ToolResultContent[] = [];
  const acceptedCalls = calls.slice(0, remainingCount);
  for (const call of acceptedCalls) {
    const id = `search_${++next.callCount}`;
    const query = parseQuery(call);
    const { text, passageNumbers, isError }: SearchOutcome = query
      ? await runSearch(context, report, next, query)
      : {
          text: `Invalid call. The only tool is "${TOOL_NAME}", and "query" must be a non-empty string.`,
          passageNumbers: [],
          isError: true,
        };
    next.passageNumbers.push(...passageNumbers);
    const isLast = uses.length + 1 === remainingCount;
    const instruction = isLast ? '\n\nNo search remains. Write now, from all the passages.' : '';
    // A provider can need the call's `_meta` back, such as a signature of its reasoning.
    uses.push({ type: 'tool_use', id, name: TOOL_NAME, input: { query }, _meta: call._meta });
    results.push({
      type: 'tool_result',
      toolUseId: id,
      content: [{ type: 'text', text: text + instruction }],
      isError,
    });
  }
  next.messages.push({ role: 'assistant', content: uses }, { role: 'user', content: results });
  return next;
}
