import * as vscode from 'vscode';
import { isWaitingForRateLimit, type RequestRecord } from '../../sampling/record.ts';
import type { ApprovalDecision, ApprovalRequest } from '../../sampling/service.ts';
import type { PageBanner } from '../../webview/messages.ts';
import { formatTime } from '../format.ts';
import type { ActionRegistry } from '../pages/webviewHost.ts';
import { createCommandAction, type MessageAction, type UserMessage } from '../userMessage.ts';
import { describeApproval, getApprovalPreview } from './describe.ts';
import { localizeSamplingError } from './errorMessages.ts';
import type { LazySamplingService } from './lazyService.ts';

export interface ApprovalNode {
  readonly kind: 'approval';
  readonly approval: ApprovalRequest;
}

export async function submitDecision(
  sampling: LazySamplingService,
  approval: ApprovalRequest,
  decision: ApprovalDecision,
): Promise<void> {
  await (await sampling.service()).approvals.decide(approval.id, decision);
}

/** The actions of `approval`, shared by the notification, the quick pick and the panels. */
export function getApprovalActions(approval: ApprovalRequest, offersReview = true): MessageAction[] {
  const node: ApprovalNode = { kind: 'approval', approval };
  const review = offersReview ? [createCommandAction(vscode.l10n.t('Review'), 'precis.reviewRequest', node)] : [];
  if (approval.stage === 'answer') {
    return [
      ...review,
      createCommandAction(vscode.l10n.t('Send to Server'), 'precis.allowRequest', node),
      createCommandAction(vscode.l10n.t('Withhold'), 'precis.denyRequest', node),
    ];
  }
  return [
    createCommandAction(vscode.l10n.t('Allow'), 'precis.allowRequest', node),
    createCommandAction(vscode.l10n.t('Allow More…'), 'precis.allowMore', node),
    ...review,
    createCommandAction(vscode.l10n.t('Deny'), 'precis.denyRequest', node),
  ];
}

function describeRetry({ error, times }: RequestRecord): string {
  const cause = error && localizeSamplingError(error)?.message;
  return `${cause ?? ''} ${vscode.l10n.t('Trying again at {0}.', formatTime(times.retry ?? Date.now()))}`;
}

/** One message for all of `records`, which are `retrying`. */
export function describeWait(records: readonly RequestRecord[]): string {
  const [next] = records.toSorted((a, b) => (a.times.retry ?? 0) - (b.times.retry ?? 0));
  if (!next) return '';
  if (!isWaitingForRateLimit(next)) return describeRetry(next);
  const { error, times } = next;
  const count = records.filter(isWaitingForRateLimit).length;
  return [
    error?.code === 'overRate'
      ? vscode.l10n.t('This server is limited to {0} sampling requests a minute.', error.limit)
      : vscode.l10n.t('Your account has reached the API’s rate limit.'),
    count > 1 && vscode.l10n.t('{0} requests are waiting.', count),
    vscode.l10n.t('Sending resumes at {0}.', formatTime(times.retry ?? Date.now())),
  ]
    .filter(Boolean)
    .join(' ');
}

export async function cancelRequests(sampling: LazySamplingService, records: readonly RequestRecord[]): Promise<void> {
  const { log } = await sampling.service();
  for (const { id } of records) log.cancel(id);
}

/** Returns `undefined` unless the model refused the request. */
export function describeRefusal({ stopReason, refusalCategory, plan, server }: RequestRecord): UserMessage | undefined {
  if (stopReason !== 'refusal') return undefined;
  const model = plan?.model.name ?? 'Claude';
  return {
    message:
      refusalCategory === undefined
        ? vscode.l10n.t('{0} refused to answer. Another model may answer.', model)
        : vscode.l10n.t('{0} refused to answer (category: {1}). Another model may answer.', model, refusalCategory),
    actions: [createCommandAction(vscode.l10n.t('Choose Model'), 'precis.chooseModel', { server: server.name })],
  };
}

/** The banners for those of `records` that await approval or a retry. */
export function buildWaitingBanners(
  sampling: LazySamplingService,
  records: readonly RequestRecord[],
  buttons: ActionRegistry,
): PageBanner[] {
  const approvalBanners = sampling.findApprovals(records).map((approval): PageBanner => ({
    ...buttons.addBanner(approval.id, 'question', {
      message: describeApproval(approval),
      actions: getApprovalActions(approval),
    }),
    quote: getApprovalPreview(approval),
  }));
  const retrying = records.filter(({ status }) => status === 'retrying');
  if (retrying.length === 0) return approvalBanners;
  const cancel = { label: vscode.l10n.t('Cancel Waiting Requests'), run: () => cancelRequests(sampling, retrying) };
  return [
    ...approvalBanners,
    { tone: 'info', message: describeWait(retrying), actions: [buttons.add('cancelWait', cancel)] },
  ];
}
