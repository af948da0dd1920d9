import * as vscode from 'vscode';
import { getErrorDetails } from '../../common/errors.ts';
import type { SavedReport } from '../../report/schema.ts';
import type { ReportStore, ReportListItem } from '../../research/reportStore.ts';
import { registerCommand, setContext } from '../commands.ts';
import { formatDay } from '../format.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { runAndShowErrors, localizeError } from '../notifications.ts';
import type { ReportNode } from './reportActions.ts';
import { formatSourceNames } from './sources.ts';

/** The number of report files that the first render reads. */
const PAGE_SIZE = 50;

type ReportTreeNode = (ReportNode | { readonly kind: 'more' }) & { readonly item: vscode.TreeItem };

function createReportItem(
  { title, createdAt, kind, depth, source, topic }: SavedReport,
  isPinned: boolean,
): vscode.TreeItem {
  const labels = [
    formatDay(createdAt),
    kind === 'excerpts' && vscode.l10n.t('Excerpts'),
    kind === 'summary' && depth === 'deep' && vscode.l10n.t('Deep'),
    source !== 'wikipedia' && formatSourceNames(source),
  ];
  const icon = kind === 'excerpts' ? 'quote' : 'book';
  return {
    label: sanitizeUiText(title),
    description: labels.filter(Boolean).join(' · '),
    tooltip: sanitizeUiText(topic),
    iconPath: new vscode.ThemeIcon(isPinned ? 'pinned' : icon),
    contextValue: isPinned ? 'report-pinned' : 'report',
  };
}

function createUnreadableItem(id: string, error: unknown): vscode.TreeItem {
  const isNewer = getErrorDetails(error)?.code === 'reportTooNew';
  return {
    label: isNewer ? vscode.l10n.t('Saved by a newer Precis') : vscode.l10n.t('Damaged report'),
    description: `${id}.json`,
    tooltip: localizeError(error).message,
    iconPath: new vscode.ThemeIcon('warning', new vscode.ThemeColor('list.warningForeground')),
  };
}

async function createReportNode(store: ReportStore, { id, isPinned }: ReportListItem): Promise<ReportTreeNode> {
  const item = await store.read(id).then(
    (report) => createReportItem(report, isPinned),
    (error: unknown) => createUnreadableItem(id, error),
  );
  const node: ReportNode = { kind: 'report', id };
  const command = { command: 'precis.openReport', title: vscode.l10n.t('Open'), arguments: [node] };
  return { ...node, item: Object.assign(item, { id, command }) };
}

function createMoreNode(count: number): ReportTreeNode {
  const label = vscode.l10n.t('Show more ({0} left)', count);
  return {
    kind: 'more',
    item: {
      label,
      iconPath: new vscode.ThemeIcon('ellipsis'),
      command: { command: 'precis.showMoreReports', title: label },
    },
  };
}

interface ReportsViewListener {
  onSelect(id: string): void;
  onRender(): void;
}

export function registerReportsView(
  context: vscode.ExtensionContext,
  store: ReportStore,
  listener: ReportsViewListener,
): void {
  let shownCount = PAGE_SIZE;
  let knownRevision: number | undefined;
  const changed = new vscode.EventEmitter<void>();
  const getChildren = async (): Promise<ReportTreeNode[]> => {
    const listings = await store.list();
    const nodes: ReportTreeNode[] = [];
    for (let start = 0; start < shownCount; start += PAGE_SIZE) {
      nodes.push(
        ...(await Promise.all(
          listings.slice(start, start + PAGE_SIZE).map((listing) => createReportNode(store, listing)),
        )),
      );
    }
    listener.onRender();
    return listings.length > shownCount ? [...nodes, createMoreNode(listings.length - shownCount)] : nodes;
  };
  const view = vscode.window.createTreeView<ReportTreeNode>('precis.reports', {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren,
      getTreeItem: ({ item }) => item,
      getParent: () => undefined,
    },
  });
  const recordRevision = async (): Promise<void> => {
    setContext('hasReports', (await store.list()).length > 0);
    knownRevision = store.getRevision();
  };
  const refresh = (): void => {
    changed.fire();
    runAndShowErrors(recordRevision);
  };
  const showChanged = (id: string): void => {
    refresh();
    // The summary moves to the changed report, so the selection does too, unless the report is gone.
    if (view.visible) view.reveal({ kind: 'report', id, item: { id } }).then(undefined, () => {});
  };
  const refreshIfChanged = (): void => {
    if (store.getRevision() !== knownRevision) refresh();
  };
  registerCommand(context, 'precis.showMoreReports', () => {
    shownCount *= 2;
    changed.fire();
  });
  context.subscriptions.push(
    view,
    changed,
    store.onDidChange(showChanged),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && runAndShowErrors(refreshIfChanged)),
    view.onDidChangeSelection(({ selection: [node] }) => node?.kind === 'report' && listener.onSelect(node.id)),
  );
  runAndShowErrors(recordRevision);
}
