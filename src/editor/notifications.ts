import * as vscode from 'vscode';
import { getErrorMessage, getErrorDetails } from '../common/errors.ts';
import { isCancellation } from './cancellation.ts';
import { sanitizeUiText } from './sanitize.ts';
import { localizeResearchError } from './research/errorMessages.ts';
import { localizeSamplingError } from './sampling/errorMessages.ts';
import { localizeServerError } from './servers/errorMessages.ts';
import type { MessageAction, UserMessage } from './userMessage.ts';

const shownErrors = new WeakSet<object>();

export function localizeError(error: unknown): UserMessage {
  const details = getErrorDetails(error);
  const localized =
    details && (localizeSamplingError(details) ?? localizeResearchError(details) ?? localizeServerError(details));
  return localized ?? { message: getErrorMessage(error), actions: [] };
}

/** For an error that a page already shows, so that no notification repeats it. */
export function markShown(error: unknown): void {
  if (error instanceof Error) shownErrors.add(error);
}

export function showError(error: unknown): void {
  if (isCancellation(error) || (error instanceof Error && shownErrors.has(error))) return;
  markShown(error);
  showNotification('error', localizeError(error));
}

/** Runs `action` without awaiting it, and shows any error in a notification. */
export function runAndShowErrors(action: () => unknown): void {
  (async () => action())().catch(showError);
}

/** Shows a modal dialog, and resolves to whether the user chose `acceptLabel`. */
export async function confirmAction(message: string, detail: string, acceptLabel: string): Promise<boolean> {
  // The first button has the focus, and a keystroke meant for the editor must not accept.
  const buttons = [vscode.l10n.t('Deny'), acceptLabel];
  return (await vscode.window.showWarningMessage(message, { modal: true, detail }, ...buttons)) === acceptLabel;
}

export function showNotification(tone: 'info' | 'error', { message, actions }: UserMessage): void {
  const show = tone === 'info' ? vscode.window.showInformationMessage : vscode.window.showErrorMessage;
  const buttons = actions.map((action: MessageAction) => ({
    title: sanitizeUiText(action.label, 60),
    run: action.run,
  }));
  runAndShowErrors(async () => (await show(sanitizeUiText(message, 900), ...buttons))?.run());
}
