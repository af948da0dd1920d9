import type { CreateMessageResultWithTools } from '@modelcontextprotocol/client';
import { getRunCall, type RequestContext } from '../common/requestContext.ts';
import { recordResponse, reviseResponse, toCreateMessageResult } from './response.ts';
import { RequestDispatcher } from './dispatch/dispatcher.ts';
import { SamplingError, toSamplingError } from './errors.ts';
import { GrantStore } from './approval/grantStore.ts';
import type { SamplingJob } from './job.ts';
import { BudgetLedger } from './budget/ledger.ts';
import { checkToolLoop, AdmissionController } from './dispatch/admission.ts';
import { InMemoryRequestLog } from './log.ts';
import { measureJsonSize } from './request/params.ts';
import { isSameServer, PermissionPolicy, type PermissionState } from './approval/permissions.ts';
import { RequestPreparer } from './request/preparer.ts';
import type { ReviewEdits } from './prompt.ts';
import type { ModelResponse, ModelProvider, PreparedRequest } from './provider.ts';
import { RunAllowanceRegistry } from './approval/runAllowance.ts';
import { buildRunOffer } from './approval/runOffer.ts';
import { getExistingApproval, InMemoryApprovalQueue, type ApprovalResult } from './approval/approvalQueue.ts';
import { getSamplingRound, type SamplingRound } from './dispatch/round.ts';
import type { SamplingService, SamplingSettings } from './service.ts';
import { buildPreview } from './request/textEdits.ts';
import { validateRequest } from './request/validate.ts';

export interface SamplingServiceOptions {
  readonly provider: ModelProvider;
  readonly settings: () => SamplingSettings;
  /** Shared by all windows. */
  readonly storageDir: string;
}

export function createSamplingService({ provider, settings, storageDir }: SamplingServiceOptions): SamplingService {
  const log = new InMemoryRequestLog();
  const admission = new AdmissionController();
  const grantStore = new GrantStore(storageDir);
  const permissions = new PermissionPolicy(grantStore);
  const approvals = new InMemoryApprovalQueue(permissions);
  const allowances = new RunAllowanceRegistry();
  const ledger = new BudgetLedger(storageDir, () => settings().dailyBudget);
  const dispatcher = new RequestDispatcher(ledger, () => settings().maxInFlight);
  let isDisposed = false;

  /** Throws if the server is blocked or the call is denied. */
  function checkPermission({ record }: SamplingJob): PermissionState {
    const permission = permissions.getPermissionState(record);
    // The block may be from another window.
    if (permission === 'blocked') allowances.removeAllowances(record.server);
    if (permission === 'blocked' || permission === 'denied') throw new SamplingError({ code: permission });
    return permission;
  }

  /** The user can revoke a grant or block the server between approval and sending. */
  function assertAllowed(job: SamplingJob, { isByGrant, allowance }: ApprovalResult): void {
    if (allowance) return void checkPermission(job);
    const permission = permissions.getPermissionState(job.record);
    if (permission === 'blocked') throw new SamplingError({ code: 'blocked' });
    if (isByGrant && permission !== 'granted')
      throw new SamplingError({ code: permission === 'denied' ? permission : 'grantRevoked' });
  }

  /** An edit must not raise the cost of a request, or of its atomic round, past the budget. */
  function revisePrompt(job: SamplingJob, round: SamplingRound, preparer: RequestPreparer, edits: ReviewEdits): void {
    preparer.revise(edits, (maxCost) => {
      if (maxCost > job.maxCost)
        ledger.assertAffordable(maxCost + (round.isAtomic ? round.getRequiredBudget() - job.maxCost : 0));
    });
  }

  function obtainApproval(
    job: SamplingJob,
    round: SamplingRound,
    preparer: RequestPreparer,
    permission: PermissionState,
  ): ApprovalResult | Promise<ApprovalResult> {
    const allowance = allowances.getAllowance(job.record);
    const existing = getExistingApproval(permission, allowance);
    if (existing) return existing;
    const declaration = getRunCall(job.record)?.run;
    const offer =
      declaration &&
      buildRunOffer(declaration, preparer.prepared.summary, (request) => preparer.planDeclaredRequest(request));
    const run = allowance && offer ? { allowance, offer } : undefined;
    return approvals.requestApproval('prompt', job, (edits) => revisePrompt(job, round, preparer, edits), run);
  }

  async function processRequest(job: SamplingJob, round: SamplingRound, canWait: boolean): Promise<ModelResponse> {
    job.size = measureJsonSize(job.content.rawParams);
    const request = validateRequest(job.content.rawParams);
    job.update({ preview: buildPreview(request) });
    await permissions.migrateLegacyGrants(job.record.server);
    job.signal.throwIfAborted();
    const permission = checkPermission(job);
    const current = settings();
    checkToolLoop(request, current);
    await round.synchronize(job, () => admission.admit(job.record.server.identity, round.jobs, current, canWait));
    const preparer = await RequestPreparer.create(job, request, provider, current);
    await round.synchronize(job, () =>
      permission === 'granted' ? undefined : ledger.checkAffordable(round.getRequiredBudget()),
    );
    let approval = await obtainApproval(job, round, preparer, permission);
    await waitToDispatch(job, round, preparer.prepared);
    let dispatched: ModelResponse | undefined;
    while (!(dispatched = await dispatchRequest(job, round, preparer.prepared, approval))) {
      job.update({ status: 'queued', error: undefined }, { retry: undefined });
      approval = await obtainApproval(job, round, preparer, checkPermission(job));
    }
    let response = dispatched;
    dispatcher.releaseBudget(job);
    round.recordResponse(job);
    recordResponse(job, response);
    if (approval.reviewAnswer) {
      await approvals.requestApproval('answer', job, (edits) => void (response = reviseResponse(job, response, edits)));
    }
    return response;
  }

  async function waitToDispatch(job: SamplingJob, round: SamplingRound, prepared: PreparedRequest): Promise<void> {
    round.registerPreparedRequest(job, prepared);
    await round.synchronize(job, () => (round.isAtomic ? dispatcher.commitBudget(round.jobs, job.signal) : undefined));
    await round.waitToSend(job);
    await admission.waitForStartTime(job);
  }

  /** Resolves to `undefined` if the next attempt does not fit the allowance of `approval`. */
  async function dispatchRequest(
    job: SamplingJob,
    round: SamplingRound,
    prepared: PreparedRequest,
    approval: ApprovalResult,
  ): Promise<ModelResponse | undefined> {
    const { allowance } = approval;
    const assertSendable = (): void => {
      if (round.error) throw new SamplingError({ code: 'roundFailed' });
      assertAllowed(job, approval);
    };
    try {
      if (allowance && !(await allowance.reserve(job))) return undefined;
      return await dispatcher.send(job, prepared, assertSendable, () => allowance?.tryReserve(job) ?? true);
    } finally {
      allowance?.release(job);
    }
  }

  async function createMessage(params: unknown, context: RequestContext): Promise<CreateMessageResultWithTools> {
    const job = log.open(params, context);
    if (isDisposed) job.abort({ code: 'withdrawn' });
    const round = getSamplingRound(context);
    round.add(job);
    let samplingError: SamplingError | undefined;
    try {
      // A legacy-era server gets the error and can retry. In the modern era an error ends the tool call.
      return toCreateMessageResult(await processRequest(job, round, context.round !== undefined));
    } catch (error) {
      samplingError = toSamplingError(error);
      round.recordError(samplingError);
      throw round.error ?? samplingError;
    } finally {
      dispatcher.releaseBudget(job);
      admission.release(job);
      log.close(job, samplingError?.details);
    }
  }

  return {
    createMessage,
    approvals,
    log,
    grants: {
      list: () => grantStore.list(),
      listForServer: (server) => permissions.listForServer(server),
      onDidChange: grantStore.onDidChange,
      revoke: (grant) => grantStore.remove(grant),
      async block(server) {
        const stopRequests = (): void => {
          allowances.removeAllowances(server);
          for (const job of log.listOpenJobs()) {
            if (isSameServer(job.record.server, server)) job.abort({ code: 'blocked' });
          }
        };
        // Repeated afterwards for requests that arrive while the block is being saved.
        stopRequests();
        await permissions.block(server).finally(stopRequests);
      },
    },
    getSpendingToday: () => ledger.getSpendingToday(),
    listModels: () => provider.listModels(),
    dispose() {
      isDisposed = true;
      for (const job of log.listOpenJobs()) job.abort({ code: 'withdrawn' });
    },
  };
}
