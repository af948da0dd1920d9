import { randomUUID } from 'node:crypto';
import { Emitter } from '../../common/emitter.ts';
import { createInvalidRequestError, SamplingError, toSamplingError, type SamplingErrorDetails } from '../errors.ts';
import type { SamplingJob } from '../job.ts';
import type { PermissionPolicy, PermissionState } from './permissions.ts';
import type { ReviewEdits } from '../prompt.ts';
import type { ApprovalDecision, ApprovalRequest, ApprovalQueue, RunOffer } from '../service.ts';
import type { RunAllowance } from './runAllowance.ts';

/** Requests that arrive within this interval of each other share an approval, for up to `MAX_BATCH_DELAY_MS`. */
const BATCH_DEBOUNCE_MS = 50;
const MAX_BATCH_DELAY_MS = 500;

export interface ApprovalResult {
  /** The user did not see this request, so its grant must still exist when it is sent. */
  readonly isByGrant: boolean;
  readonly reviewAnswer: boolean;
  /** Set if the request is approved only as far as it fits this allowance. */
  readonly allowance?: RunAllowance;
}

/** The run that a request belongs to, and what Allow would cover of it. */
export interface PendingRun {
  readonly allowance: RunAllowance;
  readonly offer: RunOffer;
}

/** The approval that a grant or an active `allowance` gives a request, if any. */
export function getExistingApproval(
  state: PermissionState,
  allowance: RunAllowance | undefined,
): ApprovalResult | undefined {
  if (state === 'granted') return { isByGrant: true, reviewAnswer: false };
  return state === 'undecided' && allowance?.isActive
    ? { isByGrant: false, reviewAnswer: false, allowance }
    : undefined;
}

interface ApprovalWaiter {
  readonly job: SamplingJob;
  readonly revise: (edits: ReviewEdits) => void;
  readonly approve: (approval: ApprovalResult) => void;
  /** The error of the user's last edit. While it is set, the request cannot be approved. */
  editError?: SamplingErrorDetails;
}

interface ApprovalBatch extends Pick<ApprovalRequest, 'id' | 'stage' | 'server' | 'folders'> {
  readonly waiters: Set<ApprovalWaiter>;
  readonly run: PendingRun | undefined;
  isUnderReview?: boolean;
  reviewAnswer: boolean;
}

function getRunOffer(run: PendingRun | undefined): RunOffer | undefined {
  return run && !run.allowance.isReviewed ? { ...run.offer, spentCost: run.allowance.spentCost } : undefined;
}

/** The requests and responses that await the user's approval. */
export class InMemoryApprovalQueue implements ApprovalQueue {
  readonly #changes = new Emitter();
  readonly onDidChange = this.#changes.listen;
  readonly #permissions: PermissionPolicy;
  readonly #openBatches = new Map<
    string | RunAllowance,
    { batch: ApprovalBatch; timer: NodeJS.Timeout; since: number }
  >();
  readonly #publishedBatches = new Map<string, ApprovalBatch>();

  constructor(permissions: PermissionPolicy) {
    this.#permissions = permissions;
  }

  list(): readonly ApprovalRequest[] {
    return Array.from(this.#publishedBatches.values(), ({ waiters, isUnderReview, run, ...fields }) => ({
      ...fields,
      runOffer: getRunOffer(run),
      editErrors: [...waiters].flatMap(({ editError }) => editError ?? []),
      requests: Array.from(waiters, ({ job }) => job.record),
    }));
  }

  /** Resolves when the user or a new grant approves `job`. A denial aborts it. */
  async requestApproval(
    stage: ApprovalRequest['stage'],
    job: SamplingJob,
    revise: ApprovalWaiter['revise'],
    run?: PendingRun,
  ): Promise<ApprovalResult> {
    job.signal.throwIfAborted();
    const { server, calls } = job.record;
    const folders = [...new Set(calls.flatMap((call) => call.folders))].toSorted();
    const newBatch: ApprovalBatch = {
      id: randomUUID(),
      stage,
      server,
      folders,
      run,
      waiters: new Set(),
      reviewAnswer: false,
    };
    const batch = stage === 'prompt' ? this.#joinBatch(newBatch) : newBatch;
    const approval = new Promise<ApprovalResult>((approve) => {
      const waiter = { job, revise, approve };
      batch.waiters.add(waiter);
      job.signal.addEventListener('abort', () => this.#remove(batch, waiter));
    });
    if (stage === 'answer') this.#publish(batch);
    return job.raceAbort(approval);
  }

  review(approvalId: string, reviewAnswer: boolean): void {
    const batch = this.#publishedBatches.get(approvalId);
    if (!batch) return;
    Object.assign(batch, { isUnderReview: true, reviewAnswer });
    if (!batch.run || batch.run.allowance.isReviewed) return;
    batch.run.allowance.isReviewed = true;
    this.#changes.emit();
  }

  async revise(requestId: string, edits: ReviewEdits): Promise<void> {
    const waiters = [...this.#publishedBatches.values()].flatMap((batch) => [...batch.waiters]);
    const waiter = waiters.find(({ job }) => job.record.id === requestId);
    if (!waiter) throw new SamplingError({ code: 'withdrawn' });
    try {
      waiter.revise(edits);
      waiter.editError = undefined;
    } catch (error) {
      const samplingError = toSamplingError(error);
      waiter.editError = samplingError.details;
      throw samplingError;
    } finally {
      this.#changes.emit();
    }
  }

  async decide(approvalId: string, decision: ApprovalDecision): Promise<void> {
    const batch = this.#publishedBatches.get(approvalId);
    if (!batch) return;
    const waiters = [...batch.waiters];
    if (decision.verdict === 'allow' && waiters.some(({ editError }) => editError)) {
      throw createInvalidRequestError('An edit could not be applied. Correct it in the review, or deny.');
    }
    this.#publishedBatches.delete(approvalId);
    const calls = waiters.flatMap(({ job }) => job.record.calls);
    let granting: Promise<void> | undefined;
    if (decision.verdict === 'deny') {
      this.#permissions.deny(calls);
      for (const { job } of waiters) job.abort({ code: batch.stage === 'prompt' ? 'denied' : 'answerWithheld' });
    } else {
      granting = decision.grant && this.#permissions.grant({ server: batch.server, calls }, decision.grant);
      const run = decision.grant || batch.run?.allowance.isReviewed ? undefined : batch.run;
      run?.allowance.accept(run.offer);
      for (const { approve } of waiters)
        approve({ isByGrant: false, reviewAnswer: batch.reviewAnswer, allowance: run?.allowance });
    }
    this.#changes.emit();
    await granting;
    for (const other of this.#publishedBatches.values()) this.#applyPermissionState(other);
  }

  #joinBatch(newBatch: ApprovalBatch): ApprovalBatch {
    // Each run has its own approval, since Allow covers one tool call.
    const key = newBatch.run?.allowance ?? JSON.stringify([newBatch.server.identity, newBatch.folders]);
    const open = this.#openBatches.get(key);
    if (open) {
      if (performance.now() - open.since < MAX_BATCH_DELAY_MS) open.timer.refresh();
      return open.batch;
    }
    const timer = setTimeout(() => {
      this.#openBatches.delete(key);
      this.#applyPermissionState(newBatch);
      if (newBatch.waiters.size > 0) this.#publish(newBatch);
    }, BATCH_DEBOUNCE_MS);
    this.#openBatches.set(key, { batch: newBatch, timer, since: performance.now() });
    return newBatch;
  }

  #publish(batch: ApprovalBatch): void {
    this.#publishedBatches.set(batch.id, batch);
    for (const { job } of batch.waiters)
      job.update({ status: batch.stage === 'prompt' ? 'waiting' : 'reviewingAnswer' });
    this.#changes.emit();
  }

  /** Resolves or aborts the requests in `batch` that a decision on another approval covers. */
  #applyPermissionState(batch: ApprovalBatch): void {
    if (batch.stage === 'answer') return;
    for (const waiter of batch.waiters) {
      const state = this.#permissions.getPermissionState(waiter.job.record);
      if (state === 'blocked' || state === 'denied') waiter.job.abort({ code: state });
      const approval = getExistingApproval(state, batch.run?.allowance);
      if (!approval || batch.isUnderReview || waiter.editError) continue;
      this.#remove(batch, waiter);
      waiter.approve(approval);
    }
  }

  #remove(batch: ApprovalBatch, waiter: ApprovalWaiter): void {
    if (!batch.waiters.delete(waiter) || !this.#publishedBatches.has(batch.id)) return;
    if (batch.waiters.size === 0) this.#publishedBatches.delete(batch.id);
    this.#changes.emit();
  }
}
