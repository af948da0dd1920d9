import * as vscode from 'vscode';
import type { ReportSearch } from '../../research/reportSearch.ts';
import { formatDay } from '../format.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { runAndShowErrors } from '../notifications.ts';

const MAX_MATCHES = 50;

/** Searches the reports' text as the user types, and resolves to the id of the one that they choose. */
export function showReportSearch(search: ReportSearch): Promise<string | undefined> {
  const box = vscode.window.createQuickPick<vscode.QuickPickItem & { readonly id?: string }>();
  box.title = vscode.l10n.t('Search Reports');
  box.placeholder = vscode.l10n.t('Words in a report’s title or text');
  // A report's page can take the focus well after it was opened, or after the palette has closed.
  box.ignoreFocusOut = true;
  const update = async (query: string): Promise<void> => {
    box.busy = true;
    const matches = await search.find(query, MAX_MATCHES);
    if (query !== box.value) return;
    box.busy = false;
    const items = matches.map(({ id, title, createdAt, snippet, isPinned }) => ({
      id,
      label: sanitizeUiText(title),
      description: formatDay(createdAt),
      detail: sanitizeUiText(snippet),
      iconPath: new vscode.ThemeIcon(isPinned ? 'pinned' : 'book'),
      alwaysShow: true,
    }));
    box.items =
      items.length > 0 ? items : [{ label: vscode.l10n.t('No report contains all of these words'), alwaysShow: true }];
  };
  return new Promise((resolve) => {
    box.onDidChangeValue((query) => runAndShowErrors(() => update(query)));
    box.onDidAccept(() => {
      resolve(box.activeItems[0]?.id);
      box.hide();
    });
    box.onDidHide(() => {
      resolve(undefined);
      box.dispose();
    });
    box.show();
    runAndShowErrors(() => update(''));
  });
}
