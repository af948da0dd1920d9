import type { Report } from './schema.ts';

// The sampling requests of a research run. The server builds its prompts from these limits, and the client derives
// the run's cost ceiling from them.

/** The searches that the model may request for one brief, section or follow-up. Each can add one request. */
export const MAX_SEARCHES = 2;
export const MAX_QUERY_LENGTH = 200;
/** The passage budget of one search result. */
export const SEARCH_PASSAGE_TOKENS = 1500;
/** A prompt omits the passages that exceed this many UTF-8 bytes per budgeted token. Prose stays below it. */
export const MAX_BYTES_PER_TOKEN = 7;
/** Characters of the report's body, and again of its earlier follow-ups, in a follow-up prompt. */
export const MAX_HISTORY_LENGTH = 24_000;
/** UTF-8 bytes of the written sections in the prompt for a deep report's lead. */
export const MAX_BODY_BYTES = 36_000;
/** The system prompt, the task and the tool definition. */
const INSTRUCTION_BYTES = 3500;
/** A heading or a query: 200 characters of up to three bytes, and the text around it. */
const LABEL_BYTES = 900;

export interface StepLimits {
  /** The maximum number of texts that the step writes, concurrently. */
  readonly maxCount: number;
  readonly maxTokens: number;
  /** The largest passage budget of the first prompt. */
  readonly passageTokens: number;
  readonly maxSearches: number;
  readonly prefersCheapModel: boolean;
}

export const STEP_LIMITS = {
  brief: { maxCount: 1, maxTokens: 1500, passageTokens: 5200, maxSearches: MAX_SEARCHES, prefersCheapModel: false },
  plan: { maxCount: 1, maxTokens: 600, passageTokens: 2500, maxSearches: 0, prefersCheapModel: true },
  section: { maxCount: 6, maxTokens: 1200, passageTokens: 2500, maxSearches: MAX_SEARCHES, prefersCheapModel: false },
  lead: { maxCount: 1, maxTokens: 600, passageTokens: 10_000, maxSearches: 0, prefersCheapModel: false },
  followUp: { maxCount: 1, maxTokens: 1000, passageTokens: 5200, maxSearches: MAX_SEARCHES, prefersCheapModel: false },
} as const satisfies Record<string, StepLimits>;

/** The `modelPreferences` of a step with `prefersCheapModel`. Other steps send none. */
export const CHEAP_MODEL_PREFERENCES = {
  hints: [{ name: 'haiku' }],
  costPriority: 1,
  speedPriority: 0.8,
  intelligencePriority: 0.2,
};

export type StepName = keyof typeof STEP_LIMITS;

export interface RequestBound {
  readonly maxTokens: number;
  /** UTF-8 bytes of the system prompt, the messages' content and the tool definition. */
  readonly maxPromptBytes: number;
  readonly prefersCheapModel: boolean;
}

export interface RunStep extends StepLimits {
  readonly name: StepName;
  /** Every request that the step can send: `maxCount * (1 + maxSearches)`. */
  readonly requests: readonly RequestBound[];
}

const countBytes = (text: string): number => new TextEncoder().encode(text).length;

/** @param inputBytes The size of the first prompt without its instructions and passages. */
function createRunStep(name: StepName, inputBytes: number): RunStep {
  const { maxCount, maxTokens, passageTokens, maxSearches, prefersCheapModel } = STEP_LIMITS[name];
  const firstBytes = INSTRUCTION_BYTES + inputBytes + passageTokens * MAX_BYTES_PER_TOKEN;
  const searchBytes = LABEL_BYTES + SEARCH_PASSAGE_TOKENS * MAX_BYTES_PER_TOKEN;
  // The second request has every search result if the model batches its calls, but then there is no third.
  const requests = Array.from({ length: 1 + maxSearches }, (_, searchCount) => ({
    maxTokens,
    maxPromptBytes: firstBytes + searchCount * searchBytes,
    prefersCheapModel,
  }));
  return { name, ...STEP_LIMITS[name], requests: Array.from({ length: maxCount }, () => requests).flat() };
}

/** The steps of a new report, in order. */
export function getResearchSteps({ depth, topic }: Pick<Report, 'depth' | 'topic'>): RunStep[] {
  // An article's title can replace the topic.
  const topicBytes = Math.max(countBytes(topic), LABEL_BYTES);
  switch (depth) {
    case 'excerpts':
      return [];
    case 'brief':
      return [createRunStep('brief', topicBytes)];
    case 'deep':
      return [
        createRunStep('plan', topicBytes),
        createRunStep('section', topicBytes + (STEP_LIMITS.section.maxCount + 1) * LABEL_BYTES),
        createRunStep('lead', topicBytes + MAX_BODY_BYTES),
      ];
  }
}

/** The steps of a follow-up `question` about `report`. */
export function getFollowUpSteps(report: Pick<Report, 'kind' | 'topic' | 'sections'>, question: string): RunStep[] {
  if (report.kind === 'excerpts') return [];
  const history = report.sections.map(({ heading = '', markdown }) => `### ${heading}\n${markdown}\n\n`).join('');
  const historyBytes = Math.min(countBytes(history), 2 * MAX_HISTORY_LENGTH * 3);
  return [createRunStep('followUp', countBytes(report.topic + question) + historyBytes)];
}
