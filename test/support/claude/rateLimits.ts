import type { StatusError } from './script.ts';

/** Capacities for each period. An omitted one is unlimited, and has no headers. */
export interface RateLimitOptions {
  requests?: number;
  inputTokens?: number;
  outputTokens?: number;
  /** The time in which an empty bucket refills. The API's is a minute. */
  periodMs?: number;
}

class TokenBucket {
  readonly name: string;
  readonly capacity: number;
  readonly #refillPerMs: number;
  #level: number;
  #updatedAt = Date.now();

  constructor(name: string, capacity: number, periodMs: number) {
    this.name = name;
    this.capacity = this.#level = capacity;
    this.#refillPerMs = capacity / periodMs;
  }

  getLevel(): number {
    const now = Date.now();
    this.#level = Math.min(this.capacity, this.#level + (now - this.#updatedAt) * this.#refillPerMs);
    this.#updatedAt = now;
    return this.#level;
  }

  consume(count: number): void {
    this.#level = this.getLevel() - count;
  }

  /** A `count` above the capacity is admitted by a full bucket, and overdraws it. */
  getWaitMs(count: number): number {
    return Math.max(0, Math.min(count, this.capacity) - this.getLevel()) / this.#refillPerMs;
  }
}

/** The limits of one model. Input is consumed on admission, and output as it is generated. */
export class RateLimiter {
  readonly #buckets: Record<'requests' | 'input' | 'output', TokenBucket | undefined>;
  readonly #periodMs: number;

  constructor({ requests, inputTokens, outputTokens, periodMs = 60_000 }: RateLimitOptions) {
    const createBucket = (name: string, capacity?: number) =>
      capacity === undefined ? undefined : new TokenBucket(name, capacity, periodMs);
    this.#periodMs = periodMs;
    this.#buckets = {
      requests: createBucket('requests', requests),
      input: createBucket('input-tokens', inputTokens),
      output: createBucket('output-tokens', outputTokens),
    };
  }

  /** Returns a 429, or consumes one request and `inputTokens`. */
  admitRequest(inputTokens: number): StatusError | undefined {
    const { requests, input, output } = this.#buckets;
    const waitMs = Math.max(requests?.getWaitMs(1) ?? 0, input?.getWaitMs(inputTokens) ?? 0, output?.getWaitMs(1) ?? 0);
    if (waitMs > 0) {
      // Whole seconds at the API's period, and proportionally finer at a shorter one.
      const seconds = (Math.ceil((60 * waitMs) / this.#periodMs) * this.#periodMs) / 60_000;
      const message = 'This request would exceed the rate limit for your organization.';
      return {
        status: 429,
        type: 'rate_limit_error',
        message,
        headers: { 'retry-after': seconds.toFixed(3).replace('.000', '') },
      };
    }
    requests?.consume(1);
    input?.consume(inputTokens);
    return undefined;
  }

  consumeOutput(count: number): void {
    this.#buckets.output?.consume(count);
  }

  getHeaders(): Map<string, string> {
    const headers = new Map<string, string>();
    for (const bucket of Object.values(this.#buckets)) {
      if (!bucket) continue;
      const prefix = `anthropic-ratelimit-${bucket.name}`;
      headers.set(`${prefix}-limit`, String(bucket.capacity));
      headers.set(`${prefix}-remaining`, String(Math.max(0, Math.floor(bucket.getLevel()))));
      headers.set(`${prefix}-reset`, new Date(Date.now() + Math.ceil(bucket.getWaitMs(Infinity))).toISOString());
    }
    return headers;
  }
}
