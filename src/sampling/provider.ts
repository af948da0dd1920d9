import type { RequestContext } from '../common/requestContext.ts';
import type { SamplingErrorDetails } from './errors.ts';
import type { SamplingPrompt } from './prompt.ts';
import type { ModelChoice, PlanSummary, RequestRecord } from './record.ts';
import type { ModelPreferences, SamplingRequest, ToolUseBlock } from './request/types.ts';

export interface ModelCriteria {
  readonly preferences: ModelPreferences;
  /** The model ID that the user pinned, which overrides `preferences`. */
  readonly pinnedId: string | undefined;
  readonly allowExpensiveModels: boolean;
}

export interface ModelSelection<M extends ModelChoice = ModelChoice> {
  readonly model: M;
  /** The server's first hint, if `model` does not match it. */
  readonly replacedHint?: string;
}

/** The models that one API key can use. Both methods throw `unknownModel` if no model matches. */
export interface ModelCatalog<M extends ModelChoice = ModelChoice> {
  getModel(id: string): M;
  selectModel(criteria: ModelCriteria): ModelSelection<M>;
}

export interface ModelResponse {
  readonly model: string;
  readonly text: string;
  readonly toolUses: readonly ToolUseBlock[];
  /** The MCP stop reason, such as `endTurn`. */
  readonly stopReason: string;
  /** Such as `bio`. Only with the `stopReason` `refusal`, which has no text or tool uses, and only if the API gave one. */
  readonly refusalCategory?: string;
}

export interface RateLimitBucket {
  /** The capacity, which the API refills continuously over a minute. */
  readonly limit: number;
  /** The API rounds token counts to the nearest thousand. */
  readonly remaining: number;
  /** The time from the response until the bucket is full. */
  readonly resetMs: number | undefined;
}

/** The rate-limit headers of one response. A gateway may send none. */
export interface RateLimitState {
  readonly requests?: RateLimitBucket;
  readonly inputTokens?: RateLimitBucket;
  readonly outputTokens?: RateLimitBucket;
}

export type AttemptUsage = RequestRecord['usage'];

export interface AttemptError {
  readonly details: SamplingErrorDetails;
  /** Whether the same request may succeed later. */
  readonly isRetryable: boolean;
  readonly retryAfterMs?: number;
}

/** The result of one attempt. `usage` is absent if it was not billed. */
export type AttemptResult = { readonly usage?: AttemptUsage } & (
  | { readonly response: ModelResponse }
  | { readonly error: AttemptError }
);

/** A request that is ready to send to one model. */
export interface PreparedRequest {
  readonly summary: PlanSummary;
  /** An overestimate for most text, but not an upper bound. */
  readonly estimatedInputTokens: number;
  /** Equal for requests that share rate limits: the API origin and the model. */
  readonly rateLimitKey: string;
  /** Only the API can tell whether the prompt fits the model's context window. */
  readonly mayExceedContextWindow: boolean;
  buildPrompt(): SamplingPrompt;
  /** Makes one attempt. Rejects only if nothing was sent. Calls `onRateLimits` with the headers of any response. */
  send(
    signal: AbortSignal,
    onText: (delta: string) => void,
    onRateLimits?: (state: RateLimitState) => void,
  ): Promise<AttemptResult>;
}

export interface AdaptedRequest<M extends ModelChoice = ModelChoice> {
  prepare(model: M, maxTokens: number): PreparedRequest;
}

/** The interface to a model API. Every error that it throws is a `CodedError<SamplingErrorDetails>`. */
export interface ModelProvider<M extends ModelChoice = ModelChoice> {
  /** Translates `request`, with no API key or network access. Throws `invalidRequest` if no model supports it. */
  adapt(request: SamplingRequest): AdaptedRequest<M>;
  /** Prompts for an API key if none is stored. Refreshes the catalog if it does not list `pinnedId`. */
  connect(context: RequestContext, pinnedId: string | undefined): Promise<ModelCatalog<M>>;
  /** Newest first. Never prompts for an API key. */
  listModels(): Promise<readonly M[]>;
}
