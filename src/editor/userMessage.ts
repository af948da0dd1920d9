import * as vscode from 'vscode';
import type { ErrorDetails } from '../common/errors.ts';
import { openSetting } from './userSettings.ts';

/** A button that takes the user's next step. */
export interface MessageAction {
  readonly label: string;
  readonly run: () => unknown;
}

/** A localized message. `message` may hold untrusted text, which the caller must sanitize before display. */
export interface UserMessage {
  readonly message: string;
  readonly actions: readonly MessageAction[];
}

export function createCommandAction(label: string, command: string, ...args: unknown[]): MessageAction {
  return { label, run: () => vscode.commands.executeCommand(command, ...args) };
}

export function createSettingAction(label: string, setting: string): MessageAction {
  return { label, run: () => openSetting(setting) };
}

/** For each error code of `Details`, its message and then its actions. */
export type ErrorMessageTable<Details extends ErrorDetails> = {
  readonly [Code in Details['code']]: (details: Extract<Details, { code: Code }>) => [string, ...MessageAction[]];
};

export function localizeErrorDetails(
  table: Readonly<Record<string, (details: never) => [string, ...MessageAction[]]>>,
  details: ErrorDetails,
): UserMessage | undefined {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `ErrorMessageTable` pairs each code with its own details.
  const [message, ...actions] = table[details.code]?.(details as never) ?? [];
  return message === undefined ? undefined : { message, actions };
}
