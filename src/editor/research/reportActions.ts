import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Translator } from '../../report/format.ts';
import type { SavedReport } from '../../report/schema.ts';
import type { ReportStore } from '../../research/reportStore.ts';
import { formatReportTitle } from '../../research/request.ts';
import type { PageAction } from '../../webview/messages.ts';
import type { ActionRegistry } from '../pages/webviewHost.ts';
import { showNotification } from '../notifications.ts';
import { createCommandAction } from '../userMessage.ts';

export interface ReportNode {
  readonly kind: 'report';
  readonly id: string;
  /** Set by a panel, whose report may be unsaved. */
  readonly report?: SavedReport;
}

const translate: Translator = (message, ...args) => vscode.l10n.t(message, ...args);

export async function exportMarkdown(report: SavedReport, footnotes: boolean): Promise<string> {
  const { renderReportMarkdown } = await import('../../report/render/exportMarkdown.ts');
  return renderReportMarkdown(report, { title: report.title, t: translate, footnotes });
}

async function exportHtml(report: SavedReport): Promise<string> {
  const { renderReportHtml } = await import('../../report/render/exportHtml.ts');
  return renderReportHtml(report, { t: translate });
}

export async function copyReport(report: SavedReport): Promise<void> {
  await vscode.env.clipboard.writeText(await exportMarkdown(report, true));
  vscode.window.setStatusBarMessage(vscode.l10n.t('Copied the report as Markdown'), 3000);
}

export async function exportReport(report: SavedReport): Promise<void> {
  const format = await vscode.window.showQuickPick(
    [
      { label: 'Markdown', description: vscode.l10n.t('With footnotes'), extension: 'md' },
      { label: 'HTML', description: vscode.l10n.t('One self-contained file'), extension: 'html' },
    ],
    { title: vscode.l10n.t('Export Report') },
  );
  if (!format) return;
  const name =
    report.title
      .replaceAll(/[^\p{L}\p{M}\p{N}+#()-]+/gu, ' ')
      .trim()
      .slice(0, 60)
      .toWellFormed() || 'report';
  const directory = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const target = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(directory, `${name}.${format.extension}`),
    filters: { [format.label]: [format.extension] },
  });
  if (!target) return;
  const text = await (format.extension === 'html' ? exportHtml(report) : exportMarkdown(report, true));
  await vscode.workspace.fs.writeFile(target, Buffer.from(text));
  showNotification('info', {
    message: vscode.l10n.t('The report is exported to {0}.', vscode.workspace.asRelativePath(target)),
    actions: [createCommandAction(vscode.l10n.t('Open File'), 'vscode.open', target)],
  });
}

export async function renameReport(store: ReportStore, { id, title }: SavedReport): Promise<void> {
  const typed = await vscode.window.showInputBox({
    title: vscode.l10n.t('Rename Report'),
    value: title,
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === '' ? vscode.l10n.t('A report needs a title.') : undefined),
  });
  if (typed) await store.update(id, (report) => ({ ...report, title: formatReportTitle(typed.trim()) }));
}

export async function deleteReport(store: ReportStore, { id, title }: SavedReport): Promise<void> {
  const undo = await store.delete(id);
  showNotification('info', {
    message: vscode.l10n.t('Deleted “{0}”.', title),
    actions: [{ label: vscode.l10n.t('Undo'), run: undo }],
  });
}

export function buildReportToolbar(report: SavedReport, isSaved: boolean, registry: ActionRegistry): PageAction[] {
  const node: ReportNode = { kind: 'report', id: report.id, report };
  const addButton = (command: string, label: string, icon: string): PageAction =>
    registry.add(command, createCommandAction(label, command, node), { icon });
  return [
    addButton('precis.copyReport', vscode.l10n.t('Copy as Markdown'), 'copy'),
    addButton('precis.exportReport', vscode.l10n.t('Export…'), 'export'),
    addButton('precis.researchAgain', vscode.l10n.t('Research Again'), 'refresh'),
    ...(isSaved
      ? [
          addButton('precis.renameReport', vscode.l10n.t('Rename…'), 'edit'),
          addButton('precis.deleteReport', vscode.l10n.t('Delete'), 'trash'),
        ]
      : []),
  ];
}
