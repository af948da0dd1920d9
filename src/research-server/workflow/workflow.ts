import { addNotices, addPassages } from '../../report/merge.ts';
import { isSectionWritten } from '../../report/partialReport.ts';
import type { Report, ResearchDepth } from '../../report/schema.ts';
import { STEP_LIMITS } from '../../report/steps.ts';
import { finalizeSections } from '../citations/checkReport.ts';
import { ResearchError } from '../errors.ts';
import { selectEvidence } from '../retrieval/evidence.ts';
import { sortInReadingOrder, type TokenBudget } from '../retrieval/selection.ts';
import type { MeaningChoice } from '../sources/sourceProvider.ts';
import { parseOutline, requestBodySections, requestLead, requestPlan } from './deepReport.ts';
import { parseMeaningChoice, requestMeaning } from './disambiguation.ts';
import { buildBriefPrompt, buildFollowUpPrompt } from './prompts.ts';
import { retrieveDocuments, retrievePassages } from './retrieve.ts';
import type { InputResponses, WorkflowContext, WorkflowState, WorkflowStep } from './state.ts';
import { continueWriting, formatExcerpts, requestSections } from './writing.ts';

// The phases in brackets wait for the client, and are stored in `WorkflowState.phase`.
//
//   excerpts    retrieve ⇄ [disambiguate]
//   brief       retrieve ⇄ [disambiguate] → [writeBrief] → check
//   deep        retrieve ⇄ [disambiguate] → [plan] → retrieve → [writeSections] → check → [writeLead] → check
//   follow-up   retrieve → [writeFollowUp] → check
//
// [writeBrief], [writeSections] and [writeFollowUp] repeat when the model calls the `search` tool.

export interface ResearchInput {
  readonly topic: string;
  readonly language: string;
  readonly script?: string;
  readonly depth: ResearchDepth;
  /** Overrides the default budget of `depth`. */
  readonly budget?: TokenBudget;
}

const BUDGETS: Record<ResearchDepth, TokenBudget> = {
  excerpts: { question: 1200, survey: 2500 },
  brief: { question: 3800, survey: STEP_LIMITS.brief.passageTokens },
  // For the plan prompt only: each section retrieves its own passages.
  deep: { question: 1500, survey: STEP_LIMITS.plan.passageTokens },
};

/** Retrieves the passages for a new report, and enters its first phase. */
export async function startResearch(
  context: WorkflowContext,
  input: ResearchInput,
  choice?: MeaningChoice,
): Promise<WorkflowStep> {
  const { language, script } = input;
  const depth = context.canSample ? input.depth : 'excerpts';
  context.reportProgress({ stage: 'searching' });
  const retrieved = await retrieveDocuments(context, {
    query: input.topic,
    language,
    script,
    choice,
    stopIfAmbiguous: context.canElicit,
  });
  if (retrieved.ambiguity) return requestMeaning(input.topic, retrieved.ambiguity);

  const { notices, scope } = retrieved;
  const topic = choice?.meaning ?? retrieved.resolvedTopic ?? input.topic;
  const query = retrieved.rewrittenQuery ?? topic;
  const evidence = await selectEvidence(retrieved, { query, language, budget: input.budget ?? BUDGETS[depth] });
  const { chunks, documents } = evidence;
  const kind = depth === 'excerpts' ? 'excerpts' : 'summary';
  const report: Report = {
    topic,
    language,
    ...(script && { script }),
    depth,
    source: context.source.names,
    kind,
    sections: [],
    passages: [],
    sources: [],
    notices,
    ...scope,
  };
  const passages = addPassages(report, depth === 'excerpts' ? chunks : sortInReadingOrder(chunks, documents));

  switch (depth) {
    case 'excerpts':
      report.sections.push({ role: 'lead', markdown: formatExcerpts(passages), flags: [] });
      return { report };
    case 'brief':
      report.sections.push({ role: 'lead', markdown: '', flags: [] });
      return requestSections(context, 'writeBrief', report, new Map([[0, buildBriefPrompt(report)]]));
    case 'deep':
      return requestPlan(report, evidence);
  }
}

/** Retrieves the passages for `question`, and appends its section to `report`. */
export async function startFollowUp(context: WorkflowContext, report: Report, question: string): Promise<WorkflowStep> {
  const usesModel = context.canSample && report.kind !== 'excerpts';
  context.reportProgress({ stage: 'searching' });
  const budget = BUDGETS[usesModel ? 'brief' : 'excerpts'];
  const { chunks, documents, notices, scope } = await retrievePassages(context, report, { query: question, budget });
  const passages = addPassages(report, usesModel ? sortInReadingOrder(chunks, documents) : chunks);
  Object.assign(report, scope);
  addNotices(report, ...notices);
  const sectionIndex = report.sections.length;
  const markdown = usesModel ? '' : formatExcerpts(passages);
  report.sections.push({ role: 'followUp', heading: question, markdown, flags: [] });
  if (!usesModel) return { report };
  const prompts = new Map([[sectionIndex, buildFollowUpPrompt(report, passages)]]);
  return requestSections(context, 'writeFollowUp', report, prompts);
}

/**
 * Completes `state.phase` with the client's `responses`, and enters the next phase.
 * @param input The arguments of `startResearch`, which the `disambiguate` phase calls again.
 */
export async function resumeWorkflow(
  context: WorkflowContext,
  state: WorkflowState,
  responses: InputResponses,
  input?: ResearchInput,
): Promise<WorkflowStep> {
  switch (state.phase) {
    case 'disambiguate':
      if (!input) throw new ResearchError({ code: 'meaningNotChosen' });
      return startResearch(context, input, parseMeaningChoice(state, responses));
    case 'plan':
      return requestBodySections(context, state.report, parseOutline(responses) ?? state.fallbackOutline);
    case 'writeBrief':
    case 'writeSections':
    case 'writeLead':
    case 'writeFollowUp': {
      const step = await continueWriting(context, state, responses);
      if ('requests' in step) return step;
      const { report } = step;
      const isBodyComplete = report.sections.every((section) => section.role !== 'body' || isSectionWritten(section));
      return state.phase === 'writeSections' && isBodyComplete ? requestLead(context, report) : finishReport(report);
    }
  }
}

/** The last step of every workflow that used the model. */
function finishReport(report: Report): WorkflowStep {
  return { report: finalizeSections(report) };
}
