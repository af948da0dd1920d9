import { getRunCall, type ServerIdentity, type ToolCall } from '../../common/requestContext.ts';
import type { SamplingJob } from '../job.ts';
import type { RequestRecord } from '../record.ts';
import type { RunOffer } from '../service.ts';
import { isSameServer } from './permissions.ts';

/** What the user has allowed for one run, and how much of it is used. Costs are in US dollars. */
export class RunAllowance {
  /** The user opened a review, so each further request needs its own approval. */
  isReviewed = false;
  /** The cost of the ended attempts that this allowance covered. Undefined until the user accepts an offer. */
  spentCost: number | undefined;
  /** Undefined before the first approval, and once a request does not fit. */
  #offer: RunOffer | undefined;
  #remainingCost = 0;
  readonly #admittedJobs = new Set<SamplingJob>();
  /** The jobs that hold their `maxCost`, each with its billed cost at the time of the reservation. */
  readonly #reservations = new Map<SamplingJob, number>();
  #released = Promise.withResolvers<void>();

  get isActive(): boolean {
    return this.#offer !== undefined && !this.isReviewed;
  }

  accept(offer: RunOffer): void {
    this.#offer = offer;
    this.#remainingCost = offer.maxCost;
    this.#admittedJobs.clear();
    this.spentCost ??= 0;
  }

  revoke(): void {
    this.#offer = undefined;
  }

  /** Reserves one attempt, waiting while others may release enough. If it cannot fit, revokes and returns false. */
  async reserve(job: SamplingJob): Promise<boolean> {
    while (!this.tryReserve(job)) {
      if (!this.#isInScope(job) || this.#reservations.size === 0) {
        this.revoke();
        return false;
      }
      job.update({ status: 'queued', error: undefined }, { retry: undefined });
      await job.raceAbort(this.#released.promise);
    }
    return true;
  }

  /** Settles the previous attempt of `job`, and reserves the next one if it fits now. */
  tryReserve(job: SamplingJob): boolean {
    this.release(job);
    const reservedCost = [...this.#reservations.keys()].reduce((sum, other) => sum + other.maxCost, 0);
    if (!this.#isInScope(job) || reservedCost + job.maxCost > this.#remainingCost) return false;
    this.#admittedJobs.add(job);
    this.#reservations.set(job, job.record.usage.cost);
    return true;
  }

  /** Replaces the reservation of `job` with its billed cost. */
  release(job: SamplingJob): void {
    const previousCost = this.#reservations.get(job);
    if (previousCost === undefined) return;
    this.#reservations.delete(job);
    const cost = job.record.usage.cost - previousCost;
    this.#remainingCost -= cost;
    this.spentCost = (this.spentCost ?? 0) + cost;
    this.#released.resolve();
    this.#released = Promise.withResolvers();
  }

  /** Whether the accepted offer names the model of `job`, and has a request left for it. */
  #isInScope(job: SamplingJob): boolean {
    if (!this.#offer || this.isReviewed) return false;
    const { models, maxRequests } = this.#offer;
    return (
      models.some(({ id }) => id === job.record.plan?.model.id) &&
      (this.#admittedJobs.has(job) || this.#admittedJobs.size < maxRequests)
    );
  }
}

/** The allowances of the open runs. Each lives as long as its `ToolCall`. */
export class RunAllowanceRegistry {
  readonly #byServer = new Map<string, { server: ServerIdentity; byCall: WeakMap<ToolCall, RunAllowance> }>();

  /** Returns `undefined` unless `record` belongs to a declared run. */
  getAllowance(record: Pick<RequestRecord, 'server' | 'calls'>): RunAllowance | undefined {
    const call = getRunCall(record);
    if (!call) return undefined;
    const { server } = record;
    const entry = this.#byServer.get(server.identity) ?? { server, byCall: new WeakMap<ToolCall, RunAllowance>() };
    this.#byServer.set(server.identity, entry);
    const allowance = entry.byCall.get(call) ?? new RunAllowance();
    entry.byCall.set(call, allowance);
    return allowance;
  }

  /** Called for a block, so that removing the block does not restore the allowances of `server`. */
  removeAllowances(server: ServerIdentity): void {
    for (const [identity, entry] of this.#byServer)
      if (isSameServer(entry.server, server)) this.#byServer.delete(identity);
  }
}
