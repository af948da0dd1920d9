import * as vscode from 'vscode';
import { throttle } from '../../common/scheduling.ts';
import type { ToolProgress } from '../../mcp/toolCaller.ts';
import { sanitizeUiText } from '../sanitize.ts';

const PROGRESS_DELAY_MS = 1500;
const REDRAW_MS = 100;

interface DelayedProgressOptions {
  readonly title: string;
  readonly location: vscode.ProgressLocation;
  readonly cancel: () => void;
}

/** Shows cancellable progress if `work` lasts longer than `PROGRESS_DELAY_MS`. Returns the progress callback. */
export function showDelayedProgress(
  { title, location, cancel }: DelayedProgressOptions,
  work: Promise<unknown>,
): (progress: ToolProgress) => void {
  const settled = Promise.allSettled([work]);
  let bar: vscode.Progress<{ message?: string; increment?: number }> | undefined;
  let latest: ToolProgress | undefined;
  let shownPercent = 0;
  const draw = throttle(() => {
    if (!bar || !latest) return;
    const { progress, total, message } = latest;
    const percent = total ? Math.max(shownPercent, Math.min(100, (100 * progress) / total)) : shownPercent;
    const count = total ? `${progress}/${total}` : '';
    bar.report({ message: sanitizeUiText(message ?? count, 120), increment: percent - shownPercent || undefined });
    shownPercent = percent;
  }, REDRAW_MS);
  const timer = setTimeout(() => {
    void vscode.window.withProgress({ title, location, cancellable: true }, (progress, token) => {
      token.onCancellationRequested(cancel);
      bar = progress;
      draw();
      return settled;
    });
  }, PROGRESS_DELAY_MS);
  void settled.then(() => clearTimeout(timer));
  return (progress) => {
    latest = progress;
    draw();
  };
}
