import { inputRequired } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { findCitations } from '../../report/markers.ts';
import { addNotices, addPassages } from '../../report/merge.ts';
import type { Passage, Report } from '../../report/schema.ts';
import { STEP_LIMITS } from '../../report/steps.ts';
import { ResearchError } from '../errors.ts';
import { truncateLabel } from '../retrieval/document.ts';
import type { Evidence } from '../retrieval/evidence.ts';
import { sortInReadingOrder } from '../retrieval/selection.ts';
import { collapseWhitespace } from '../text/normalize.ts';
import { buildLeadPrompt, buildPlanPrompt, buildSectionPrompt } from './prompts.ts';
import { retrievePassages } from './retrieve.ts';
import {
  outlineSchema,
  type InputRequiredStep,
  type InputResponses,
  type PlannedOutline,
  type WorkflowContext,
} from './state.ts';
import { parseSamplingResult } from './samplingResult.ts';
import { requestSections } from './writing.ts';

const MAX_SECTIONS = STEP_LIMITS.section.maxCount;
const SECTION_BUDGET = { question: STEP_LIMITS.section.passageTokens, survey: STEP_LIMITS.section.passageTokens };

/** Enters the `plan` phase. The main document's headings are the fallback for an invalid plan. */
export function requestPlan(survey: Report, { subject, documents }: Evidence): InputRequiredStep {
  const headings = new Set((subject ?? documents[0])?.chunks.flatMap(({ section }) => section[0] ?? []));
  const outline = (headings.size > 0 ? [...headings] : [survey.topic]).map((heading) => ({ heading, search: '' }));
  return {
    requests: { plan: inputRequired.createMessage(buildPlanPrompt(survey)) },
    state: { phase: 'plan', report: survey, fallbackOutline: outline.slice(0, MAX_SECTIONS) },
  };
}

/** The outline in the response to `requestPlan`, or undefined if it is invalid. */
export function parseOutline(responses: InputResponses): PlannedOutline | undefined {
  const { text } = parseSamplingResult(responses['plan']);
  try {
    const plan: unknown = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
    return z.object({ sections: outlineSchema.min(1) }).parse(plan).sections;
  } catch {
    return undefined;
  }
}

/** Retrieves passages for each section of `outline`, and enters the `writeSections` phase. */
export async function requestBodySections(
  context: WorkflowContext,
  survey: Report,
  outline: PlannedOutline,
): Promise<InputRequiredStep> {
  const { topic } = survey;
  const report: Report = {
    ...survey,
    passages: [],
    sources: [],
    sections: [{ role: 'lead', markdown: '', flags: [] }],
  };
  const passagesBySection = new Map<number, Passage[]>();
  const skippedHeadings: string[] = [];
  let lastError = new ResearchError({ code: 'noResults', topic, suggestions: [] });

  context.reportProgress({ stage: 'searching' });
  for (const planned of outline.slice(0, MAX_SECTIONS)) {
    const heading = truncateLabel(collapseWhitespace(planned.heading));
    const keywords = truncateLabel(planned.search) || heading;
    try {
      const retrieved = await retrievePassages(context, survey, {
        query: `${heading} ${keywords}`,
        budget: SECTION_BUDGET,
        isSection: true,
        isSubquery: true,
        isCacheOnly: report.notices.some(({ code }) => code === 'sourceUnavailable'),
      });
      const passages = addPassages(report, sortInReadingOrder(retrieved.chunks, retrieved.documents));
      passagesBySection.set(report.sections.length, passages);
      report.sections.push({ role: 'body', heading, markdown: '', flags: [] });
      addNotices(report, ...retrieved.notices);
    } catch (error) {
      if (!(error instanceof ResearchError)) throw error;
      skippedHeadings.push(heading);
      lastError = error;
    }
  }
  if (passagesBySection.size === 0) throw lastError;
  if (skippedHeadings.length > 0) addNotices(report, { code: 'unfinished', headings: skippedHeadings });
  const prompts = [...passagesBySection].map(
    ([index, passages]) => [index, buildSectionPrompt(report, index, passages)] as const,
  );
  return requestSections(context, 'writeSections', report, new Map(prompts));
}

/** Enters the `writeLead` phase. */
export function requestLead(context: WorkflowContext, report: Report): InputRequiredStep {
  const cited = new Set(report.sections.flatMap(({ markdown }) => findCitations(markdown).map(({ number }) => number)));
  const passages = report.passages.filter(({ number }, index) => cited.has(number) || index === 0);
  const prompts = new Map([[0, buildLeadPrompt(report, passages)]]);
  return requestSections(context, 'writeLead', report, prompts);
}
