import type { ServerIdentity, ToolCall } from '../common/requestContext.ts';
import type { TokenUsage } from '../common/usage.ts';
import type { SamplingErrorDetails } from './errors.ts';
import type { RequestAdaptation, SamplingPrompt, PromptBlock } from './prompt.ts';

export interface ModelChoice {
  readonly id: string;
  readonly name: string;
  /** US dollars for a million tokens. */
  readonly inputPrice: number;
  readonly outputPrice: number;
  /** The model's price is unknown, so the prices are conservative estimates. */
  readonly isPriceAssumed: boolean;
}

export interface PlanSummary {
  readonly model: ModelChoice;
  readonly maxTokens: number;
  /** The maximum cost of one attempt, in US dollars. */
  readonly maxCost: number;
  readonly adaptations: readonly RequestAdaptation[];
}

export type OpenStatus = 'preparing' | 'waiting' | 'queued' | 'writing' | 'retrying' | 'reviewingAnswer';
export type FinalStatus = 'answered' | 'denied' | 'cancelled' | 'failed';

/** The large fields of a record. The log drops them from old records to bound its memory. */
export interface RequestContent {
  /** The request's parameters as the server sent them. */
  readonly rawParams: unknown;
  /** Built on demand, since most requests are never displayed. Returns `undefined` if preparation failed. */
  buildPrompt(): SamplingPrompt | undefined;
  /** The text streamed in the current attempt, and finally the response's text. */
  readonly draft: string;
  readonly answer?: readonly PromptBlock[];
  /** The model's answer, if the user's edit made `answer` differ from it. */
  readonly originalAnswer?: readonly PromptBlock[];
}

/** One sampling request from arrival to end. The same object is updated in place. */
export interface RequestRecord {
  readonly id: string;
  readonly server: ServerIdentity;
  readonly calls: readonly ToolCall[];
  /** The request's `_meta`. */
  readonly meta: Readonly<Record<string, unknown>> | undefined;
  /** The first 200 characters of the last user turn or, for a single turn, of the system prompt and that turn. */
  readonly preview: string;
  readonly status: OpenStatus | FinalStatus;
  readonly plan?: PlanSummary;
  readonly content?: RequestContent;
  readonly stopReason?: string;
  /** The API's category, if `stopReason` is `refusal` and the API reported one. */
  readonly refusalCategory?: string;
  /** The final error or, while `retrying`, the cause of the delay: a failed attempt or a rate limit. */
  readonly error?: SamplingErrorDetails;
  readonly attempts: number;
  /** Milliseconds since the epoch. */
  readonly times: {
    readonly received: number;
    readonly sent?: number;
    readonly firstText?: number;
    readonly retry?: number;
    readonly ended?: number;
  };
  /** Summed over attempts that have ended. */
  readonly usage: TokenUsage;
}

export function isWaitingForRateLimit({ status, error }: RequestRecord): boolean {
  return status === 'retrying' && (error?.code === 'apiRateLimited' || error?.code === 'overRate');
}

export function hasEnded(record: RequestRecord): boolean {
  return record.times.ended !== undefined;
}
