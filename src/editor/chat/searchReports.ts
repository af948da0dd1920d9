import * as vscode from 'vscode';
import { getQuotedFoldersOutside } from '../../common/reportFolders.ts';
import type { SavedReport } from '../../report/schema.ts';
import { sanitizeUiText } from '../sanitize.ts';
import type { ResearchServices } from '../research/index.ts';
import { getOpenFolders } from '../research/workspace.ts';
import { exportMarkdown } from '../research/reportActions.ts';

const MAX_REPORTS_RETURNED = 3;
/** More than are returned, so that other reports can replace those that the user withholds. */
const MAX_REPORTS_READ = 30;

function getOtherProjectFolders(report: SavedReport): string[] {
  return getQuotedFoldersOutside(report, getOpenFolders());
}

/**
 * Asks during the invocation, about reports that are already in memory. A confirmation from `prepareInvocation` cannot
 * be tied to the result, and the editor skips it for every folder once the user has always allowed the tool.
 */
async function confirmSharing(reports: readonly SavedReport[]): Promise<boolean> {
  const lines = reports.flatMap((report) =>
    getOtherProjectFolders(report).map((folder) =>
      vscode.l10n.t('“{0}”, from {1}', sanitizeUiText(report.title, 100), sanitizeUiText(folder, 4096)),
    ),
  );
  if (lines.length === 0) return true;
  const share = vscode.l10n.t('Share');
  // The first button has the focus, and a keystroke meant for the editor must not share anything.
  const withhold = vscode.l10n.t('Withhold');
  const detail = [vscode.l10n.t('These reports quote files that are not open in this window:'), ...lines].join('\n');
  const message = vscode.l10n.t('Share reports from another project with the agent?');
  const buttons = [{ title: withhold }, { title: share }];
  return (await vscode.window.showWarningMessage(message, { modal: true, detail }, ...buttons))?.title === share;
}

/** The result of `precis_searchReports`, as Markdown. */
export async function searchReportsForAgent(
  { store, search }: ResearchServices,
  query: string,
  signal: AbortSignal,
): Promise<string> {
  const matches = await search.find(query, MAX_REPORTS_READ);
  // A report may be deleted between the search and the read.
  const results = await Promise.allSettled(matches.map(({ id }) => store.read(id)));
  const reports = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  const isConfirmed = await confirmSharing(reports.slice(0, MAX_REPORTS_RETURNED));
  signal.throwIfAborted();
  const shared = isConfirmed ? reports : reports.filter((report) => getOtherProjectFolders(report).length === 0);
  const texts = await Promise.all(shared.slice(0, MAX_REPORTS_RETURNED).map((report) => exportMarkdown(report, false)));
  if (!isConfirmed) texts.push(vscode.l10n.t('The user withheld reports from other projects.'));
  return texts.join('\n\n---\n\n') || vscode.l10n.t('No report contains all of these words');
}
