import type { RateLimitBucket, RateLimitState } from '../provider.ts';

const REFILL_PERIOD_MS = 60_000;
/** After a 429 without `retry-after`. The sum exceeds the refill period, so a 429 after all of them is not a rate limit. */
const BACKOFF_MS = [500, 1000, 2000, 4000, 8000, 16_000, 32_000];
/** Bounds the request rate if the API keeps answering `retry-after: 0`. */
const MIN_PAUSE_STEP_MS = 50;
/** After a 429, this many accepted requests raise the number that may await a response by one. */
const ACCEPTANCES_PER_PROBE = 4;

/** An attempt whose response headers have not arrived. */
export interface PendingAttempt {
  readonly inputTokens: number;
  readonly startedAt: number;
}

/** The time from a response until its `bucket` holds `count`. A `count` above the capacity needs a full bucket. */
function getRefillMs(bucket: RateLimitBucket | undefined, count: number): number {
  if (!bucket) return 0;
  const { limit, remaining, resetMs = Infinity } = bucket;
  const deficit = Math.min(count, limit) - remaining;
  if (deficit <= 0) return 0;
  // The earlier of the two estimates: a premature request costs only a 429, which corrects the state.
  return deficit * Math.min(REFILL_PERIOD_MS / limit, resetMs / (limit - remaining));
}

/** What the API has reported about one set of rate limits. Times are `performance.now()` values. */
export class RateLimiter {
  readonly #pending = new Set<PendingAttempt>();
  #state: RateLimitState = {};
  #stateTime = 0;
  #pauseStart = -Infinity;
  #pauseEnd = 0;
  #consecutiveRejections = 0;
  /** Accepted requests since the last 429, or `Infinity` if there is no backlog from one. */
  #acceptedCount = Infinity;

  get pauseEnd(): number {
    return this.#pauseEnd;
  }

  /** The earliest time at which a request of `inputTokens` is expected to be accepted. */
  getStartTime(inputTokens: number): number {
    const { requests, inputTokens: input, outputTokens: output } = this.#state;
    const refillMs = Math.max(getRefillMs(requests, 1), getRefillMs(input, inputTokens), getRefillMs(output, 1));
    return Math.max(this.#pauseEnd, this.#stateTime + refillMs);
  }

  /** Whether the responses to pending attempts must arrive before a request of `inputTokens` starts. */
  needsResponse(inputTokens: number, now: number): boolean {
    if (this.#pending.size === 0) return false;
    if (this.#pending.size > this.#acceptedCount / ACCEPTANCES_PER_PROBE) return true;
    const totalTokens = [...this.#pending].reduce((sum, attempt) => sum + attempt.inputTokens, inputTokens);
    const isInsufficient = (bucket: RateLimitBucket | undefined, count: number): boolean =>
      bucket !== undefined && (count > bucket.limit || this.#stateTime + getRefillMs(bucket, count) > now);
    return (
      isInsufficient(this.#state.requests, this.#pending.size + 1) ||
      isInsufficient(this.#state.inputTokens, totalTokens)
    );
  }

  addPending(attempt: PendingAttempt): void {
    this.#pending.add(attempt);
  }

  removePending(attempt: PendingAttempt): void {
    this.#pending.delete(attempt);
  }

  recordHeaders(state: RateLimitState): void {
    this.#state = state;
    this.#stateTime = performance.now();
  }

  recordAcceptance({ startedAt }: PendingAttempt, hasBacklog: boolean): void {
    if (startedAt <= this.#pauseStart) return;
    this.#consecutiveRejections = 0;
    this.#acceptedCount = hasBacklog ? this.#acceptedCount + 1 : Infinity;
  }

  /** Pauses all requests after a 429. Returns false if the backoff for 429s without `retryAfterMs` is exhausted. */
  recordRejection({ startedAt }: PendingAttempt, retryAfterMs: number | undefined): boolean {
    const now = performance.now();
    // Attempts that were in flight together count as one rejection.
    if (startedAt > this.#pauseStart) {
      this.#consecutiveRejections = now - this.#pauseEnd > REFILL_PERIOD_MS ? 1 : this.#consecutiveRejections + 1;
      this.#pauseStart = now;
    }
    this.#acceptedCount = 0;
    const index = Math.max(this.#consecutiveRejections - 1, 0);
    const backoffMs = BACKOFF_MS[index];
    // The jitter separates windows that share a key.
    const delayMs = retryAfterMs ?? (backoffMs && backoffMs * (1 + Math.random() / 4));
    if (delayMs === undefined) return false;
    this.#pauseEnd = Math.max(this.#pauseEnd, now + Math.max(delayMs, index * MIN_PAUSE_STEP_MS));
    return true;
  }

  /** Makes the next request probe the API within one refill period, since the key or its limits may have changed. */
  shortenPause(): void {
    this.#pauseEnd = Math.min(this.#pauseEnd, performance.now() + REFILL_PERIOD_MS);
  }

  /** Whether the API reports a full input bucket that is smaller than `inputTokens`, so that waiting cannot help. */
  exceedsCapacity(inputTokens: number): boolean {
    const bucket = this.#state.inputTokens;
    return bucket !== undefined && bucket.remaining >= bucket.limit && inputTokens > bucket.limit;
  }
}
