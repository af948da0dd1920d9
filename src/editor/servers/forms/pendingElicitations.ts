// An elicitation can arrive while the user is typing, so nothing here takes the focus.
import * as vscode from 'vscode';
import { onAbort } from '../../../common/abort.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { showNotification, runAndShowErrors } from '../../notifications.ts';

const { l10n } = vscode;

/** The underscore marks a command that is internal, here to the status bar item. */
const PICK_COMMAND = '_precis.pickElicitation';

type ElicitationAction = 'accept' | 'decline' | 'cancel';

interface PendingElicitation {
  readonly message: string;
  readonly choices: readonly { readonly label: string; run(): void }[];
}

const waiting = new Set<PendingElicitation>();
let statusBar: { readonly item: vscode.StatusBarItem; readonly command: vscode.Disposable } | undefined;

async function pickChoice(): Promise<void> {
  const items = [...waiting].flatMap(({ message, choices }) =>
    choices.map((choice) => ({ ...choice, detail: sanitizeUiText(message, 900) })),
  );
  (await vscode.window.showQuickPick(items, { title: l10n.t('Questions from MCP Servers') }))?.run();
}

/** Notifications hide automatically, so a status bar item stays while any elicitation is pending. */
function updateStatusBar(): void {
  if (waiting.size === 0) {
    statusBar?.item.dispose();
    statusBar?.command.dispose();
    statusBar = undefined;
    return;
  }
  statusBar ??= {
    item: vscode.window.createStatusBarItem('precis.elicitations', vscode.StatusBarAlignment.Right, 100),
    command: vscode.commands.registerCommand(PICK_COMMAND, () => runAndShowErrors(pickChoice)),
  };
  const { item } = statusBar;
  const label =
    waiting.size === 1 ? l10n.t('1 server question waiting') : l10n.t('{0} server questions waiting', waiting.size);
  item.name = l10n.t('Questions from MCP Servers');
  item.text = `$(question) Precis: ${label}`;
  item.command = PICK_COMMAND;
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  item.show();
}

/** Resolves when the user chooses `acceptLabel` or Decline, or to `cancel` when `signal` aborts. */
export async function waitForUserAction(
  message: string,
  acceptLabel: string,
  signal: AbortSignal,
): Promise<ElicitationAction> {
  if (signal.aborted) return 'cancel';
  const { promise, resolve } = Promise.withResolvers<ElicitationAction>();
  // An extension cannot close its notification, so a button may be pressed after the elicitation has ended.
  const choose = (action: ElicitationAction): void =>
    waiting.has(elicitation)
      ? resolve(action)
      : showNotification('info', { message: l10n.t('That request is no longer waiting.'), actions: [] });
  const elicitation: PendingElicitation = {
    message,
    choices: [
      { label: acceptLabel, run: () => choose('accept') },
      { label: l10n.t('Decline'), run: () => choose('decline') },
    ],
  };
  const stopListening = onAbort(signal, () => resolve('cancel'));
  waiting.add(elicitation);
  updateStatusBar();
  showNotification('info', { message, actions: elicitation.choices });
  try {
    return await promise;
  } finally {
    stopListening();
    waiting.delete(elicitation);
    updateStatusBar();
  }
}
