import { onAbort } from '../../common/abort.ts';
import { SamplingError } from '../errors.ts';
import type { RateLimitState } from '../provider.ts';
import { RateLimiter, type PendingAttempt } from './rateLimiter.ts';

/** The longest that one request waits for a rate limit, the API's or its server's. */
export const MAX_RATE_LIMIT_WAIT_MS = 30 * 60_000;
/** A 429 arrives quickly, so an attempt with no response for this long no longer delays others. */
const RESPONSE_TIMEOUT_MS = 2000;
/** Every bucket refills within this time, so a request that is still rejected must not block the queue. */
const HEAD_OF_LINE_TIMEOUT_MS = 120_000;
/** A smaller change in the expected start time is not reported. */
const REPORT_RESOLUTION_MS = 1000;

export interface ScheduledRequest {
  readonly rateLimitKey: string;
  readonly inputTokens: number;
  readonly signal: AbortSignal;
  /** Called while a rate limit delays the request, with the time until the first request of its queue starts. */
  onWait(delayMs: number): void;
}

/** Permission for one attempt, which occupies one of the `maxInFlight` slots until `release`. */
export interface SendPermit {
  /** Whether a 429 has paused the queue since the permit was issued. */
  isPaused(): boolean;
  recordHeaders(state: RateLimitState): void;
  /** Reports a 429. Returns false if waiting cannot help. */
  recordRejection(retryAfterMs: number | undefined): boolean;
  release(): void;
}

/** A request's state across its attempts. */
interface QueueTicket {
  readonly request: ScheduledRequest;
  sequence: number;
  deadline?: number;
  firstRejectionTime?: number;
}

interface PermitWaiter extends Pick<PromiseWithResolvers<SendPermit>, 'resolve' | 'reject'> {
  readonly ticket: QueueTicket;
  reportedTime?: number;
}

interface RateLimitQueue {
  readonly limiter: RateLimiter;
  /** In order of `ticket.sequence`. */
  waiters: PermitWaiter[];
}

/**
 * Decides when each attempt starts. Requests that share rate limits form one first-in, first-out queue, in which a
 * rejected request keeps its position, so small requests cannot starve a large one.
 */
export class RequestScheduler {
  readonly #getMaxInFlight: () => number;
  readonly #queues = new Map<string, RateLimitQueue>();
  readonly #tickets = new WeakMap<ScheduledRequest, QueueTicket>();
  #nextSequence = 0;
  #inFlightCount = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(getMaxInFlight: () => number) {
    this.#getMaxInFlight = getMaxInFlight;
  }

  /** Pass the same `request` for each attempt. Rejects with its signal's reason, or `apiRateLimited` past the wait limit. */
  async acquirePermit(request: ScheduledRequest): Promise<SendPermit> {
    request.signal.throwIfAborted();
    const ticket = this.#tickets.get(request) ?? { request, sequence: this.#nextSequence++ };
    this.#tickets.set(request, ticket);
    const queue = this.#queues.get(request.rateLimitKey) ?? { limiter: new RateLimiter(), waiters: [] };
    this.#queues.set(request.rateLimitKey, queue);
    const { promise, resolve, reject } = Promise.withResolvers<SendPermit>();
    const waiter: PermitWaiter = { ticket, resolve, reject };
    const index = queue.waiters.findLastIndex((other) => other.ticket.sequence < ticket.sequence) + 1;
    queue.waiters.splice(index, 0, waiter);
    const stopListening = onAbort(request.signal, () => {
      queue.waiters = queue.waiters.filter((other) => other !== waiter);
      if (queue.waiters.length === 0) queue.limiter.shortenPause();
      reject(request.signal.reason);
      // Deferred, so that requests which are cancelled together do not start in turn.
      queueMicrotask(() => this.#dispatch());
    });
    this.#dispatch();
    return promise.finally(stopListening);
  }

  #dispatch(): void {
    clearTimeout(this.#timer);
    const now = performance.now();
    while (this.#inFlightCount < this.#getMaxInFlight()) {
      const queue = this.#findReadyQueue(now);
      const waiter = queue?.waiters.shift();
      if (!queue || !waiter) break;
      waiter.resolve(this.#createPermit(queue, waiter.ticket));
    }
    const wakeTime = Math.min(...Array.from(this.#queues.values(), (queue) => this.#reportWait(queue, now)));
    if (wakeTime < Infinity) this.#timer = setTimeout(() => this.#dispatch(), Math.ceil(wakeTime - now));
  }

  /** Of the queues whose first request can start, the one with the oldest request. */
  #findReadyQueue(now: number): RateLimitQueue | undefined {
    let oldest: { queue: RateLimitQueue; sequence: number } | undefined;
    for (const queue of this.#queues.values()) {
      const ticket = queue.waiters[0]?.ticket;
      if (!ticket || (oldest && oldest.sequence < ticket.sequence)) continue;
      const { inputTokens } = ticket.request;
      if (queue.limiter.getStartTime(inputTokens) > now || queue.limiter.needsResponse(inputTokens, now)) continue;
      oldest = { queue, sequence: ticket.sequence };
    }
    return oldest?.queue;
  }

  /** Notifies the waiters of a rate-limited `queue`, and rejects those past their deadline. Returns when to dispatch again. */
  #reportWait(queue: RateLimitQueue, now: number): number {
    const [first] = queue.waiters;
    const startTime = first ? queue.limiter.getStartTime(first.ticket.request.inputTokens) : now;
    if (startTime <= now) return Infinity;
    const { expired = [], waiting = [] } = Object.groupBy(queue.waiters, ({ ticket }) => {
      ticket.deadline ??= now + MAX_RATE_LIMIT_WAIT_MS;
      return startTime > ticket.deadline ? 'expired' : 'waiting';
    });
    queue.waiters = waiting;
    for (const { reject } of expired) reject(new SamplingError({ code: 'apiRateLimited' }));
    for (const waiter of waiting) {
      if (Math.abs(startTime - (waiter.reportedTime ?? -Infinity)) < REPORT_RESOLUTION_MS) continue;
      waiter.reportedTime = startTime;
      waiter.ticket.request.onWait(startTime - now);
    }
    return expired.length > 0 ? now : startTime;
  }

  #createPermit(queue: RateLimitQueue, ticket: QueueTicket): SendPermit {
    const { limiter } = queue;
    const attempt: PendingAttempt = { inputTokens: ticket.request.inputTokens, startedAt: performance.now() };
    let isRejected = false;
    const endPending = (): void => {
      clearTimeout(timeout);
      limiter.removePending(attempt);
      this.#dispatch();
    };
    const timeout = setTimeout(endPending, RESPONSE_TIMEOUT_MS);
    limiter.addPending(attempt);
    this.#inFlightCount++;
    return {
      isPaused: () => limiter.pauseEnd > performance.now(),
      recordHeaders: (state) => {
        limiter.recordHeaders(state);
        // If these are the headers of a 429, `recordRejection` is called before this callback.
        setImmediate(() => {
          if (!isRejected) limiter.recordAcceptance(attempt, queue.waiters.length > 0);
          endPending();
        });
      },
      recordRejection: (retryAfterMs) => {
        isRejected = true;
        return this.#recordRejection(queue, ticket, attempt, retryAfterMs);
      },
      release: () => {
        this.#inFlightCount--;
        endPending();
      },
    };
  }

  #recordRejection(
    queue: RateLimitQueue,
    ticket: QueueTicket,
    attempt: PendingAttempt,
    retryAfterMs: number | undefined,
  ): boolean {
    const { limiter } = queue;
    const isRepeated = ticket.firstRejectionTime !== undefined;
    if (isRepeated && limiter.exceedsCapacity(attempt.inputTokens)) return false;
    if ((retryAfterMs ?? 0) > MAX_RATE_LIMIT_WAIT_MS || !limiter.recordRejection(attempt, retryAfterMs)) return false;
    ticket.firstRejectionTime ??= attempt.startedAt;
    if (attempt.startedAt - ticket.firstRejectionTime > HEAD_OF_LINE_TIMEOUT_MS) {
      ticket.sequence = this.#nextSequence++;
      ticket.firstRejectionTime = undefined;
    }
    return true;
  }
}
