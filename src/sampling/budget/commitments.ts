import { raceAbort } from '../../common/abort.ts';
import type { SamplingJob } from '../job.ts';

/**
 * The cost ceilings of the unsent requests of admitted rounds, in this window. Other requests leave that much of the
 * budget unreserved, so that a partly paid round can finish. It is not spending, and causes no refusal.
 */
export class BudgetCommitments {
  readonly #costs = new Map<SamplingJob, number>();
  #change = Promise.withResolvers<void>();

  /** US dollars. */
  getTotal(): number {
    return [...this.#costs.values()].reduce((sum, cost) => sum + cost, 0);
  }

  has(job: SamplingJob): boolean {
    return this.#costs.has(job);
  }

  add(job: SamplingJob, cost: number): void {
    this.#costs.set(job, cost);
  }

  /** Sets the commitment of `job`, if it has one: 0 while the ledger holds its reservation. */
  update(job: SamplingJob, cost: number): void {
    if (this.has(job)) this.add(job, cost);
  }

  remove(job: SamplingJob): void {
    if (!this.#costs.delete(job)) return;
    this.#change.resolve();
    this.#change = Promise.withResolvers();
  }

  waitForRemoval(signal: AbortSignal): Promise<void> {
    return raceAbort(this.#change.promise, signal);
  }
}
