import * as vscode from 'vscode';
import { memoize, throttle } from '../../common/scheduling.ts';
import type { ApprovalRequest } from '../../sampling/service.ts';
import { isNode, registerCommand, setContext } from '../commands.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { showNotification } from '../notifications.ts';
import { getApprovalActions, submitDecision, type ApprovalNode } from './approvalActions.ts';
import { describeApproval, formatRequestLabel, formatMaxCost, getApprovalPreview } from './describe.ts';
import { pickGrantDuration } from './grants.ts';
import type { RequestPanelManager } from './requestPanelManager.ts';
import type { LazySamplingService } from './lazyService.ts';

function describeWithPreview(approval: ApprovalRequest): string {
  const preview = sanitizeUiText(getApprovalPreview(approval), 140);
  return preview === '' ? describeApproval(approval) : `${describeApproval(approval)} “${preview}”`;
}

function toTreeItem(node: ApprovalNode): vscode.TreeItem {
  const { approval } = node;
  return {
    id: approval.id,
    label: formatRequestLabel(approval.requests),
    description:
      approval.stage === 'answer'
        ? vscode.l10n.t('Answer to review')
        : vscode.l10n.t('At most {0}', formatMaxCost(approval)),
    tooltip: describeWithPreview(approval),
    accessibilityInformation: { label: describeApproval(approval) },
    iconPath: new vscode.ThemeIcon('bell-dot', new vscode.ThemeColor('notificationsWarningIcon.foreground')),
    contextValue: approval.stage,
    command: { command: 'precis.reviewRequest', title: vscode.l10n.t('Review'), arguments: [node] },
  };
}

/** Notifications time out, so pending approvals are also shown in the sidebar and the status bar. */
function registerWaitingView(context: vscode.ExtensionContext, sampling: LazySamplingService): void {
  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<ApprovalNode>('precis.waiting', {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: () => sampling.approvals.map((approval) => ({ kind: 'approval', approval })),
      getTreeItem: toTreeItem,
    },
  });
  const getStatusItem = memoize(() => {
    const item = vscode.window.createStatusBarItem('precis.waiting', vscode.StatusBarAlignment.Right, 100);
    item.name = vscode.l10n.t('Precis: Waiting Requests');
    item.command = 'precis.answerRequest';
    item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    context.subscriptions.push(item);
    return item;
  });
  let notified = new Set<string>();

  const update = (): void => {
    const { approvals } = sampling;
    const count = approvals.reduce((total, { requests }) => total + requests.length, 0);
    const label = count === 1 ? vscode.l10n.t('1 request waiting') : vscode.l10n.t('{0} requests waiting', count);
    view.badge = { value: count, tooltip: label };
    setContext('hasWaiting', count > 0);
    changed.fire();
    getStatusItem().text = `$(bell-dot) Precis: ${label}`;
    if (count > 0) getStatusItem().show();
    else getStatusItem().hide();
    // At most one notification per server, so that a server cannot flood the window.
    const oldest = [...Map.groupBy(approvals, ({ server }) => server.identity).values()].flatMap((group) =>
      group.slice(0, 1),
    );
    for (const approval of oldest.filter(({ id }) => !notified.has(id))) {
      showNotification('info', { message: describeWithPreview(approval), actions: getApprovalActions(approval) });
    }
    notified = new Set(oldest.map(({ id }) => id));
  };
  context.subscriptions.push(view, changed, sampling.onDidChangeApprovals(throttle(update, 50)));
}

async function pickDecision(approval: ApprovalRequest): Promise<void> {
  const picked = await vscode.window.showQuickPick(getApprovalActions(approval), {
    title: sanitizeUiText(describeApproval(approval)),
    placeHolder: sanitizeUiText(getApprovalPreview(approval)),
  });
  await picked?.run();
}

export function registerApprovalCommands(
  context: vscode.ExtensionContext,
  sampling: LazySamplingService,
  panels: RequestPanelManager,
): void {
  registerWaitingView(context, sampling);

  /** Without `named`, uses the oldest pending approval. */
  const runIfPending = (
    named: ApprovalRequest | undefined,
    handle: (approval: ApprovalRequest) => unknown,
  ): unknown => {
    const approval = sampling.approvals.find(({ id }) => !named || id === named.id);
    if (approval) return handle(approval);
    const message = named
      ? vscode.l10n.t('That request is no longer waiting.')
      : vscode.l10n.t('No request is waiting.');
    return showNotification('info', { message, actions: [] });
  };
  const registerApprovalCommand = (id: string, handle: (approval: ApprovalRequest) => unknown): void =>
    registerCommand(context, id, (...args) => {
      const [node] = args;
      if (isNode<ApprovalNode>(node, 'approval')) return runIfPending(node.approval, handle);
      // A click during a tree refresh has an undefined argument. It may not mean the oldest approval, so the user confirms.
      return runIfPending(undefined, args.length === 0 ? handle : pickDecision);
    });

  registerApprovalCommand('precis.answerRequest', pickDecision);
  registerApprovalCommand('precis.reviewRequest', (approval) => panels.open(approval.requests));
  registerApprovalCommand('precis.denyRequest', (approval) => submitDecision(sampling, approval, { verdict: 'deny' }));
  registerApprovalCommand('precis.allowRequest', (approval) =>
    submitDecision(sampling, approval, { verdict: 'allow' }),
  );
  registerApprovalCommand('precis.allowMore', async (approval) => {
    const grant = await pickGrantDuration(approval);
    // The server may have cancelled the request while the quick pick was open.
    if (grant) await runIfPending(approval, (open) => submitDecision(sampling, open, { verdict: 'allow', grant }));
  });
}
