import * as vscode from 'vscode';
import { isObject, type JsonObject } from '../common/json.ts';
import { isCancellation } from './cancellation.ts';
import { sanitizeUiText } from './sanitize.ts';
import { showError, localizeError } from './notifications.ts';

/** Menus pass a `Uri` or a tree node, and every tree node has a `kind`. */
export function isScriptArgument(argument: unknown): argument is JsonObject {
  return isObject(argument) && !(argument instanceof vscode.Uri) && !('kind' in argument);
}

/**
 * Converts `error` to the rejection for a script or an agent. The message is sanitized, since the editor may
 * show it.
 */
export function toRejection(error: unknown): Error {
  if (isCancellation(error)) return new vscode.CancellationError();
  return new Error(sanitizeUiText(localizeError(error).message, 2000), { cause: error });
}

/**
 * Registers `handler` inside the error boundary. Only a script receives the rejection: for the palette or a menu,
 * the editor would show the error a second time, without its actions.
 */
export function registerCommand(
  context: vscode.ExtensionContext,
  id: string,
  handler: (...args: unknown[]) => unknown,
): void {
  const runHandler = async (...args: unknown[]): Promise<unknown> => {
    try {
      return await handler(...args);
    } catch (error) {
      showError(error);
      if (!isScriptArgument(args[0])) return undefined;
      throw toRejection(error);
    }
  };
  context.subscriptions.push(vscode.commands.registerCommand(id, runHandler));
}

/** Whether a command's argument is one of our tree nodes, of this kind. */
export function isNode<Node extends { readonly kind: string }>(
  argument: unknown,
  kind: Node['kind'],
): argument is Node {
  return isObject(argument) && argument.kind === kind;
}

export function setContext(key: 'hasKey' | 'hasReports' | 'hasWaiting', value: boolean): void {
  void vscode.commands.executeCommand('setContext', `precis.${key}`, value);
}
