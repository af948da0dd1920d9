import * as vscode from 'vscode';
import { sanitizeUiText } from '../../sanitize.ts';
import { localizeError } from '../../notifications.ts';

interface ValidatedInputOptions<T> extends Partial<
  Pick<vscode.InputBox, 'title' | 'prompt' | 'placeholder' | 'password' | 'value'>
> {
  /** The page where the user finds the value. */
  readonly link: { readonly tooltip: string; readonly url: string };
  readonly signal: AbortSignal | undefined;
  /** What it throws is shown in the box. Its `signal` aborts when the box closes. */
  readonly validate: (value: string, signal: AbortSignal) => Promise<T>;
}

/** Shows an input box, with any validation error, until `validate` accepts the value or the user dismisses it. */
export function showValidatedInput<T>({
  link,
  signal,
  validate,
  ...properties
}: ValidatedInputOptions<T>): Promise<T | undefined> {
  const { promise, resolve } = Promise.withResolvers<T | undefined>();
  const closed = new AbortController();
  const box = Object.assign(vscode.window.createInputBox(), properties);
  box.ignoreFocusOut = true;
  box.buttons = [{ iconPath: new vscode.ThemeIcon('link-external'), tooltip: link.tooltip }];

  const accept = async (): Promise<void> => {
    box.busy = true;
    try {
      resolve(await validate(box.value, closed.signal));
      box.hide();
    } catch (error) {
      if (closed.signal.aborted) return;
      box.validationMessage = sanitizeUiText(localizeError(error).message);
      box.busy = false;
    }
  };

  box.onDidAccept(() => void (box.busy || accept()));
  box.onDidChangeValue(() => (box.validationMessage = undefined));
  box.onDidTriggerButton(() => vscode.env.openExternal(vscode.Uri.parse(link.url)));
  box.onDidHide(() => {
    closed.abort();
    resolve(undefined);
    box.dispose();
  });
  signal?.addEventListener('abort', () => box.hide(), { signal: closed.signal });
  box.show();
  return promise;
}
