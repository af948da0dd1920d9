import { setTimeout as sleep } from 'node:timers/promises';
import { SamplingError } from '../errors.ts';
import type { SamplingJob } from '../job.ts';
import type { SamplingRequest } from '../request/types.ts';
import { MAX_RATE_LIMIT_WAIT_MS } from './scheduler.ts';
import type { SamplingSettings } from '../service.ts';

const MAX_WAITING = 1000;
const MAX_OPEN_CHARACTERS = 256_000_000;
const MINUTE_MS = 60_000;

export function checkToolLoop({ turns }: SamplingRequest, { maxToolTurns }: SamplingSettings): void {
  const toolTurns = turns.filter(({ blocks }) => blocks.some(({ type }) => type === 'tool_use')).length;
  if (toolTurns > maxToolTurns) throw new SamplingError({ code: 'toolLoopTooLong', limit: maxToolTurns });
}

/** Admission control: enforces the queue size and memory limits, and each server's requests-per-minute limit. */
export class AdmissionController {
  /** By server identity: the start times of its requests, from a minute ago into the future, ascending. */
  readonly #startTimes = new Map<string, number[]>();
  readonly #admitted = new Map<SamplingJob, { readonly startTime: number; readonly limit: number }>();
  #admittedSize = 0;

  /**
   * Admits all of `jobs`, which are from `identity`, or throws for the first limit that they would exceed. Rejected
   * requests count towards no limit. With `canWait`, requests above the rate are admitted with a later start time.
   */
  admit(identity: string, jobs: readonly SamplingJob[], settings: SamplingSettings, canWait: boolean): void {
    if (this.#admitted.size + jobs.length > MAX_WAITING + settings.maxInFlight) {
      throw new SamplingError({ code: 'queueFull', limit: MAX_WAITING });
    }
    if (this.#admittedSize > MAX_OPEN_CHARACTERS) {
      throw new SamplingError({ code: 'queueFull', limit: this.#admitted.size });
    }
    const limit = settings.requestsPerMinute;
    const startTimes = this.#scheduleStarts(identity, jobs.length, limit, canWait ? MAX_RATE_LIMIT_WAIT_MS : 0);
    for (const [index, job] of jobs.entries()) {
      this.#admitted.set(job, { startTime: startTimes[index] ?? 0, limit });
      this.#admittedSize += job.size;
    }
  }

  async waitForStartTime(job: SamplingJob): Promise<void> {
    const admission = this.#admitted.get(job);
    const delayMs = Math.ceil((admission?.startTime ?? 0) - performance.now());
    if (!admission || delayMs <= 0) return;
    job.reportWait({ code: 'overRate', limit: admission.limit }, delayMs);
    await job.raceAbort(sleep(delayMs, undefined, { signal: job.signal }));
  }

  release(job: SamplingJob): void {
    const admission = this.#admitted.get(job);
    if (!admission) return;
    this.#admitted.delete(job);
    this.#admittedSize -= job.size;
    // A request that ends before its start time does not count towards the rate.
    if (admission.startTime <= performance.now()) return;
    const times = this.#startTimes.get(job.record.server.identity) ?? [];
    const index = times.lastIndexOf(admission.startTime);
    if (index >= 0) times.splice(index, 1);
  }

  /** Returns the start time of each request, or 0 if it can start now. */
  #scheduleStarts(identity: string, count: number, limit: number, maxWaitMs: number): number[] {
    const now = performance.now();
    const times = this.#startTimes.get(identity) ?? [];
    this.#startTimes.set(identity, times);
    while ((times[0] ?? now) <= now - MINUTE_MS) times.shift();
    const previousCount = times.length;
    for (let index = 0; index < count; index++) {
      const windowStart = times[times.length - Math.ceil(limit)] ?? -Infinity;
      const startTime = Math.max(now, times.at(-1) ?? now, windowStart + MINUTE_MS);
      if (limit <= 0 || startTime > now + maxWaitMs) {
        times.length = previousCount;
        throw new SamplingError({ code: 'overRate', limit });
      }
      times.push(startTime);
    }
    return times.slice(previousCount).map((startTime) => (startTime > now ? startTime : 0));
  }
}
