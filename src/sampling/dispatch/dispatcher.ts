import { setTimeout as sleep } from 'node:timers/promises';
import { addUsage, NO_USAGE } from '../../common/usage.ts';
import { createEventLoopLimiter } from '../../common/scheduling.ts';
import { BudgetCommitments } from '../budget/commitments.ts';
import { SamplingError } from '../errors.ts';
import type { SamplingJob } from '../job.ts';
import type { BudgetLedger } from '../budget/ledger.ts';
import type { ModelResponse, AttemptResult, AttemptError, PreparedRequest } from '../provider.ts';
import { RequestScheduler, type SendPermit, type ScheduledRequest } from './scheduler.ts';

const MAX_ATTEMPTS = 4;
const STARTS_PER_TICK = 8;
const INITIAL_RETRY_DELAY_MS = 500;
/** A longer `retry-after` fails the request instead of delaying it. */
const MAX_RETRY_DELAY_MS = 60_000;

function getRetryDelay({ isRetryable, retryAfterMs }: AttemptError, attempts: number): number | undefined {
  // Exponential backoff, with jitter so that requests which failed together do not retry together.
  const delay = retryAfterMs ?? INITIAL_RETRY_DELAY_MS * 2 ** (attempts - 1) * (0.75 + Math.random() / 2);
  return isRetryable && attempts < MAX_ATTEMPTS && delay <= MAX_RETRY_DELAY_MS ? Math.ceil(delay) : undefined;
}

/** Sends approved requests: it acquires a permit, reserves budget for each attempt, and retries transient errors. */
export class RequestDispatcher {
  readonly #scheduler: RequestScheduler;
  readonly #commitments = new BudgetCommitments();
  readonly #yieldToEventLoop = createEventLoopLimiter(STARTS_PER_TICK);
  readonly #ledger: BudgetLedger;

  constructor(ledger: BudgetLedger, getMaxInFlight: () => number) {
    this.#ledger = ledger;
    this.#scheduler = new RequestScheduler(getMaxInFlight);
  }

  /** Commits budget to all of `jobs`, waiting while other requests may release some. Rejects with `overBudget`. */
  async commitBudget(jobs: readonly SamplingJob[], signal: AbortSignal): Promise<void> {
    const cost = jobs.reduce((sum, job) => sum + job.maxCost, 0);
    for (const job of jobs) job.update({ status: 'queued' });
    do {
      await this.#ledger.waitForBudget(cost, signal);
      if (this.#isBlockedByCommitments(cost)) await this.#commitments.waitForRemoval(signal);
    } while (!this.#ledger.hasBudget(cost + this.#commitments.getTotal()));
    signal.throwIfAborted();
    for (const job of jobs) this.#commitments.add(job, job.maxCost);
  }

  releaseBudget(job: SamplingJob): void {
    this.#commitments.remove(job);
  }

  /**
   * `assertAllowed` is called just before each attempt, and throws if the request is no longer approved.
   * Resolves to `undefined` if `reserveRetry` returns false after a failed attempt.
   */
  async send(
    job: SamplingJob,
    prepared: PreparedRequest,
    assertAllowed: () => void,
    reserveRetry: () => boolean,
  ): Promise<ModelResponse | undefined> {
    job.update({ status: 'queued', error: undefined }, { retry: undefined });
    const request: ScheduledRequest = {
      rateLimitKey: prepared.rateLimitKey,
      inputTokens: prepared.estimatedInputTokens,
      signal: job.signal,
      onWait: (delayMs) => job.reportWait({ code: 'apiRateLimited' }, delayMs),
    };
    let permit = await this.#scheduler.acquirePermit(request);
    for (;;) {
      let nextPermit: Promise<SendPermit> | undefined;
      try {
        await this.#yieldToEventLoop();
        const attempt = await this.#sendAttempt(job, prepared, permit, assertAllowed);
        job.signal.throwIfAborted();
        if (attempt && 'response' in attempt) return attempt.response;
        if (attempt && !handleRateLimit(attempt, permit)) {
          await waitToRetry(job, attempt.error, ++job.errorCount);
          if (!reserveRetry()) return undefined;
        }
        // Enqueued before the slot is released, so that no later request overtakes it.
        if (!this.#mustYieldBudget(job)) nextPermit = this.#scheduler.acquirePermit(request);
      } finally {
        permit.release();
      }
      if (!nextPermit) await this.#commitments.waitForRemoval(job.signal);
      permit = await (nextPermit ?? this.#scheduler.acquirePermit(request));
    }
  }

  #isBlockedByCommitments(cost: number): boolean {
    const committed = this.#commitments.getTotal();
    return committed > 0 && !this.#ledger.hasBudget(cost + committed);
  }

  #mustYieldBudget(job: SamplingJob): boolean {
    return !this.#commitments.has(job) && this.#isBlockedByCommitments(job.maxCost);
  }

  /** Resolves to `undefined`, with nothing reserved or sent, if the request must return to the queue. */
  async #sendAttempt(
    job: SamplingJob,
    prepared: PreparedRequest,
    permit: SendPermit,
    assertAllowed: () => void,
  ): Promise<AttemptResult | undefined> {
    const { record, content, signal } = job;
    const { model, maxCost } = prepared.summary;
    const attempts = record.attempts + 1;
    const reservation = { server: record.server.name, model: model.id, attempt: attempts, cost: maxCost };
    const settle = await this.#ledger.reserve(
      reservation,
      signal,
      () => permit.isPaused() || this.#mustYieldBudget(job),
    );
    if (!settle) return undefined;
    this.#commitments.update(job, 0);
    let usage = NO_USAGE;
    try {
      assertAllowed();
      const sent = record.times.sent ?? Date.now();
      job.update({ status: 'writing', attempts, error: undefined }, { sent, retry: undefined });
      const onText = (delta: string): void => {
        content.draft += delta;
        job.update({}, { firstText: record.times.firstText ?? Date.now() });
      };
      const attempt = await prepared.send(signal, onText, (state) => permit.recordHeaders(state));
      usage = attempt.usage ?? NO_USAGE;
      return attempt;
    } finally {
      this.#commitments.update(job, maxCost);
      settle(usage);
      record.usage = addUsage(record.usage, usage);
    }
  }
}

/** Reports an unbilled 429 to the scheduler, and throws if waiting cannot help. Returns false for any other error. */
function handleRateLimit(
  { error, usage }: Extract<AttemptResult, { error: AttemptError }>,
  permit: SendPermit,
): boolean {
  if (error.details.code !== 'apiRateLimited' || !error.isRetryable || (usage?.cost ?? 0) > 0) return false;
  if (!permit.recordRejection(error.retryAfterMs)) throw new SamplingError(error.details);
  return true;
}

async function waitToRetry(job: SamplingJob, error: AttemptError, errorCount: number): Promise<void> {
  const delay = getRetryDelay(error, errorCount);
  if (delay === undefined) throw new SamplingError(error.details);
  job.content.draft = '';
  job.reportWait(error.details, delay);
  await job.raceAbort(sleep(delay, undefined, { signal: job.signal }));
}
