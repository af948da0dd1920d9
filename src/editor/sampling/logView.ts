import * as vscode from 'vscode';
import { throttle } from '../../common/scheduling.ts';
import { hasEnded, type RequestRecord } from '../../sampling/record.ts';
import type { ServerSpending } from '../../sampling/service.ts';
import { formatUsageCost, formatDollars, formatTime, formatInteger } from '../format.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { getSamplingSettings } from '../settings.ts';
import { formatRequestLabel, summarizeRecord } from './describe.ts';
import type { LazySamplingService } from './lazyService.ts';

const REFRESH_INTERVAL_MS = 1000;
/** The editor renders every visible row on each refresh, so older rows are collapsed. */
const RECENT_COUNT = 15;

export interface RequestNode {
  readonly kind: 'request';
  readonly record: RequestRecord;
}

type LogNode =
  | RequestNode
  | { readonly kind: 'today'; readonly spending: readonly ServerSpending[] }
  | { readonly kind: 'spending'; readonly spending: ServerSpending }
  | { readonly kind: 'recent' | 'earlier'; readonly records: readonly RequestRecord[] };

const STATUS_ICONS: Record<RequestRecord['status'], [icon: string, color?: string]> = {
  preparing: ['loading~spin'],
  waiting: ['bell-dot', 'notificationsWarningIcon.foreground'],
  queued: ['watch'],
  writing: ['loading~spin'],
  retrying: ['watch', 'notificationsWarningIcon.foreground'],
  reviewingAnswer: ['bell-dot', 'notificationsWarningIcon.foreground'],
  answered: ['pass', 'testing.iconPassed'],
  denied: ['circle-slash'],
  cancelled: ['debug-stop'],
  failed: ['error', 'testing.iconFailed'],
};

function buildRequestItem(node: RequestNode): vscode.TreeItem {
  const { record } = node;
  const isRefusal = record.status === 'answered' && record.stopReason === 'refusal';
  const [icon, color] = STATUS_ICONS[isRefusal ? 'failed' : record.status];
  return {
    id: record.id,
    label: formatRequestLabel([record]),
    description: summarizeRecord(record),
    tooltip: `${formatTime(record.times.received)} · ${summarizeRecord(record)}\n${sanitizeUiText(record.preview)}`,
    iconPath: new vscode.ThemeIcon(icon, color === undefined ? undefined : new vscode.ThemeColor(color)),
    contextValue: hasEnded(record) ? 'request' : 'request-open',
    command: { command: 'precis.openLogEntry', title: vscode.l10n.t('Open'), arguments: [node] },
  };
}

function toTreeItem(node: LogNode): vscode.TreeItem {
  const collapsibleState = vscode.TreeItemCollapsibleState.Expanded;
  switch (node.kind) {
    case 'request':
      return buildRequestItem(node);
    case 'recent':
      return { id: node.kind, label: vscode.l10n.t('Recent requests'), collapsibleState };
    case 'earlier':
      return {
        id: node.kind,
        label: vscode.l10n.t('Earlier requests'),
        description: formatInteger(node.records.length),
        collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
      };
    case 'today': {
      const cost = node.spending.reduce((total, spending) => total + spending.cost, 0);
      const spent = formatUsageCost({ cost, isEstimate: node.spending.some(({ isEstimate }) => isEstimate) });
      const description = vscode.l10n.t('{0} of {1}', spent, formatDollars(getSamplingSettings().dailyBudget));
      return { id: node.kind, label: vscode.l10n.t('Spent today'), description, collapsibleState };
    }
    case 'spending': {
      const { server, requests } = node.spending;
      const count = requests === 1 ? vscode.l10n.t('1 request') : vscode.l10n.t('{0} requests', requests);
      return {
        label: sanitizeUiText(server),
        description: `${formatUsageCost(node.spending)} · ${count}`,
        iconPath: new vscode.ThemeIcon('server'),
      };
    }
  }
}

/** Today's spending by server, and the recent requests. */
export function registerLogView(context: vscode.ExtensionContext, sampling: LazySamplingService): void {
  const getChildren = async (parent?: LogNode): Promise<LogNode[]> => {
    if (parent?.kind === 'today') return parent.spending.map((spending) => ({ kind: 'spending', spending }));
    if (parent && 'records' in parent) return parent.records.map((record) => ({ kind: 'request', record }));
    const service = await sampling.service();
    const spending = await service.getSpendingToday();
    const records = service.log.list();
    const groups: LogNode[] = [];
    if (spending.length > 0) groups.push({ kind: 'today', spending });
    if (records.length > 0) groups.push({ kind: 'recent', records: records.slice(0, RECENT_COUNT) });
    if (records.length > RECENT_COUNT) groups.push({ kind: 'earlier', records: records.slice(RECENT_COUNT) });
    return groups;
  };
  const changed = new vscode.EventEmitter<void>();
  const refresh = throttle(() => changed.fire(), REFRESH_INTERVAL_MS);
  const lastStatus = new WeakMap<RequestRecord, RequestRecord['status']>();
  context.subscriptions.push(
    changed,
    vscode.window.createTreeView('precis.sampling', {
      treeDataProvider: { onDidChangeTreeData: changed.event, getChildren, getTreeItem: toTreeItem },
    }),
    sampling.onDidChangeRequest((record) => {
      if (lastStatus.get(record) !== record.status) refresh();
      lastStatus.set(record, record.status);
    }),
    // Other windows may have spent, and the date may have changed.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('precis.sampling') && refresh()),
  );
}
