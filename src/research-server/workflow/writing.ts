import { inputRequired, type CreateMessageRequestParams } from '@modelcontextprotocol/server';
import { escapeMarkdown, findCitations } from '../../report/markers.ts';
import { CAN_SEARCH_KEY, isRefusal, SECTION_KEY } from '../../report/protocol.ts';
import { addNotices, markCutOff } from '../../report/merge.ts';
import { isSectionWritten } from '../../report/partialReport.ts';
import type { Report, Passage } from '../../report/schema.ts';
import { STEP_LIMITS, type StepName } from '../../report/steps.ts';
import { checkSections } from '../citations/checkReport.ts';
import { ResearchError } from '../errors.ts';
import { buildWritingSystemPrompt, getModelParams } from './prompts.ts';
import { parseSamplingResult, type SamplingResult } from './samplingResult.ts';
import { answerToolCalls, buildSearchTool, isSearchAllowed } from './searchTool.ts';
import type {
  Conversation,
  InputResponses,
  InputRequiredStep,
  WorkflowContext,
  WorkflowStep,
  WritingPrompt,
  WritingState,
} from './state.ts';

const STEP_NAMES: Record<WritingState['phase'], StepName> = {
  writeBrief: 'brief',
  writeSections: 'section',
  writeLead: 'lead',
  writeFollowUp: 'followUp',
};

/** The tool calls that each conversation of `state` may make. */
function getMaxSearches(context: WorkflowContext, { phase, report }: WritingState): number {
  return context.canUseTools && isSearchAllowed(report) ? STEP_LIMITS[STEP_NAMES[phase]].maxSearches : 0;
}

function buildWritingRequest(
  { phase, report }: WritingState,
  { sectionIndex, messages, callCount }: Conversation,
  maxSearches: number,
): CreateMessageRequestParams {
  const canSearch = callCount < maxSearches;
  return {
    systemPrompt: buildWritingSystemPrompt(report, maxSearches > 0),
    messages,
    ...getModelParams(STEP_NAMES[phase]),
    // The definition stays after the last search, because `messages` refers to it.
    ...(maxSearches > 0 && { tools: [buildSearchTool(report)], toolChoice: { mode: canSearch ? 'auto' : 'none' } }),
    _meta: { [SECTION_KEY]: sectionIndex, ...(canSearch && { [CAN_SEARCH_KEY]: true }) },
  };
}

/** Whether the phase has paid text to return, even if all its pending requests fail. */
function hasText({ phase, report, conversations }: WritingState): boolean {
  const sections = phase === 'writeFollowUp' ? report.sections.slice(-1) : report.sections;
  return sections.some(isSectionWritten) || conversations.some(({ fallback }) => fallback);
}

function requestConversations(context: WorkflowContext, state: WritingState): InputRequiredStep {
  context.reportProgress({ stage: 'writing', report: state.report });
  const requests = state.conversations.map((conversation) => {
    const params = buildWritingRequest(state, conversation, getMaxSearches(context, state));
    return [conversation.sectionIndex, inputRequired.createMessage(params)] as const;
  });
  return { requests: Object.fromEntries(requests), state, isOptional: hasText(state) };
}

/** Enters a writing `phase`, with one sampling request for each section index in `prompts`. */
export function requestSections(
  context: WorkflowContext,
  phase: WritingState['phase'],
  report: Report,
  prompts: Map<number, WritingPrompt>,
): InputRequiredStep {
  const conversations = [...prompts].map(([sectionIndex, prompt]) => ({ ...prompt, sectionIndex, callCount: 0 }));
  return requestConversations(context, { phase, report, conversations });
}

/** The section text in `result`. Next to a tool call, text without a citation is a preamble. */
function getAnswer(result: SamplingResult): SamplingResult | undefined {
  const isAnswer = result.toolCalls.length > 0 ? findCitations(result.text).length > 0 : result.text !== '';
  return isAnswer ? result : undefined;
}

function storeAnswer(report: Report, { sectionIndex, fallback }: Conversation, result: SamplingResult): void {
  const section = report.sections[sectionIndex];
  const answer = getAnswer(result);
  const { text, model } = answer ?? fallback ?? {};
  if (!section || !text) return;
  section.markdown = text;
  report.model = model ?? report.model;
  if (/max|length|window/i.test(answer?.stopReason ?? '')) markCutOff(report, section);
}

/**
 * Stores and checks each response that is text, and runs the searches that the others request.
 * @returns The requests that continue after their searches or, if there are none, the report.
 * @throws `modelRefused` or `answerNotText` if the phase ends without text.
 */
export async function continueWriting(
  context: WorkflowContext,
  state: WritingState,
  responses: InputResponses,
): Promise<WorkflowStep> {
  const { phase, report } = state;
  const conversations: Conversation[] = [];
  const endedIndexes: number[] = [];
  let refusal: ResearchError | undefined;
  // Sequential, so that passage numbers do not depend on which search ends first.
  for (const conversation of state.conversations) {
    const result = parseSamplingResult(responses[conversation.sectionIndex]);
    const remainingCount = getMaxSearches(context, state) - conversation.callCount;
    if (result.toolCalls.length > 0 && remainingCount > 0) {
      const fallback = getAnswer(result) ? { text: result.text, model: result.model } : conversation.fallback;
      conversations.push(
        await answerToolCalls(context, report, { ...conversation, fallback }, result.toolCalls, remainingCount),
      );
      continue;
    }
    storeAnswer(report, conversation, result);
    endedIndexes.push(conversation.sectionIndex);
    if (isRefusal(result.stopReason)) refusal = new ResearchError({ code: 'modelRefused', model: result.model });
  }
  if (refusal) addNotices(report, { code: 'refused' });
  const next = { phase, report: checkSections(report, endedIndexes), conversations };
  if (conversations.length > 0) return requestConversations(context, next);
  if (!hasText(next)) throw refusal ?? new ResearchError({ code: 'answerNotText' });
  return { report: next.report };
}

/** Formats each passage verbatim, as a block quote that ends with its citation marker. */
export function formatExcerpts(passages: readonly Passage[]): string {
  return passages
    .map(({ text, number }) => {
      const lines = escapeMarkdown(text).split(/\n+/);
      return `> ${lines.join('  \n> ')} [${number}]`;
    })
    .join('\n\n');
}
