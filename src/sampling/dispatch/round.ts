import type { RequestContext, InputRound } from '../../common/requestContext.ts';
import type { SamplingError } from '../errors.ts';
import type { SamplingJob } from '../job.ts';
import type { PreparedRequest } from '../provider.ts';

/** Synchronizes the requests of one modern-era `input_required` round, so that none is billed unless all can be sent. */
export class SamplingRound {
  readonly jobs: SamplingJob[] = [];
  /** One error discards every response: the server gets none, and the caller keeps no partial results. */
  readonly isAtomic: boolean;
  /** The first error, which becomes the tool call's error. */
  error: SamplingError | undefined;
  readonly #size: number;
  /** The requests that may exceed the context window, largest first. */
  readonly #largeRequests: { job: SamplingJob; inputTokens: number; answered: PromiseWithResolvers<void> }[] = [];
  #hasStarted = false;
  #barrier: (PromiseWithResolvers<void> & { count: number }) | undefined;

  constructor({ round, calls }: RequestContext) {
    this.#size = round?.requestCount ?? 1;
    this.isAtomic = this.#size > 1 && !calls.some(({ keepsPartialResults }) => keepsPartialResults);
  }

  add(job: SamplingJob): void {
    this.jobs.push(job);
    if (this.error) job.abort({ code: 'roundFailed' });
  }

  /** In US dollars: the sum of the cost ceilings if the round is atomic, and otherwise the highest. */
  getRequiredBudget(): number {
    const costs = this.jobs.map(({ maxCost }) => maxCost);
    return this.isAtomic ? costs.reduce((sum, cost) => sum + cost, 0) : Math.max(...costs);
  }

  /** A barrier: the last request to arrive runs `action`, and all get its outcome. */
  synchronize(job: SamplingJob, action: () => void | Promise<void>): Promise<void> {
    job.signal.throwIfAborted();
    const barrier = (this.#barrier ??= { ...Promise.withResolvers(), count: 0 });
    if (++barrier.count === this.#size) {
      this.#barrier = undefined;
      barrier.resolve((async () => action())());
    }
    return job.raceAbort(barrier.promise);
  }

  /** Call it for every request before the last barrier. */
  registerPreparedRequest(job: SamplingJob, prepared: PreparedRequest): void {
    if (!this.isAtomic || !prepared.mayExceedContextWindow) return;
    this.#largeRequests.push({ job, inputTokens: prepared.estimatedInputTokens, answered: Promise.withResolvers() });
    this.#largeRequests.sort((a, b) => b.inputTokens - a.inputTokens);
  }

  /** Call it after the last barrier. Requests that may be too long go first, one at a time, since that error is free. */
  async waitToSend(job: SamplingJob): Promise<void> {
    this.#hasStarted = true;
    for (const request of this.#largeRequests) {
      if (request.job === job) return;
      await job.raceAbort(request.answered.promise);
    }
  }

  recordResponse(job: SamplingJob): void {
    this.#largeRequests.find((request) => request.job === job)?.answered.resolve();
  }

  /** Aborts the other requests, except those that are streaming, whose responses the log then shows. */
  recordError(error: SamplingError): void {
    if (this.error || (this.#hasStarted && !this.isAtomic)) return;
    this.error = error;
    for (const job of this.jobs) if (job.record.status !== 'writing') job.abort({ code: 'roundFailed' });
  }
}

const rounds = new WeakMap<InputRound, SamplingRound>();

/** A legacy-era request is a round of its own. */
export function getSamplingRound(context: RequestContext): SamplingRound {
  const round = (context.round && rounds.get(context.round)) ?? new SamplingRound(context);
  if (context.round) rounds.set(context.round, round);
  return round;
}
