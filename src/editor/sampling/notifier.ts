import * as vscode from 'vscode';
import type { ToolCall } from '../../common/requestContext.ts';
import { throttle } from '../../common/scheduling.ts';
import type { RequestRecord } from '../../sampling/record.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { showNotification, runAndShowErrors } from '../notifications.ts';
import type { UserMessage } from '../userMessage.ts';
import { cancelRequests, describeRefusal, describeWait } from './approvalActions.ts';
import { localizeSamplingError } from './errorMessages.ts';
import type { LazySamplingService } from './lazyService.ts';

const REPEAT_INTERVAL_MS = 60_000;
const WAIT_UPDATE_INTERVAL_MS = 250;

interface WaitNotification {
  setMessage(message: string): void;
  close(): void;
}

/** Shows notifications for the errors, refusals and retries of requests that no panel displays. */
export class SamplingNotifier {
  readonly #sampling: LazySamplingService;
  readonly #callsShownInPanels = new WeakSet<ToolCall>();
  readonly #lastNotifiedAt = new Map<string, number>();
  readonly #retrying = new Set<RequestRecord>();
  readonly #scheduleWaitUpdate = throttle(() => this.#updateWaitNotification(), WAIT_UPDATE_INTERVAL_MS);
  #waitNotification: WaitNotification | undefined;

  constructor(context: vscode.ExtensionContext, sampling: LazySamplingService) {
    this.#sampling = sampling;
    context.subscriptions.push(sampling.onDidChangeRequest((record) => this.#handleRecordChange(record)));
  }

  suppressForCall(call: ToolCall): void {
    this.#callsShownInPanels.add(call);
  }

  #handleRecordChange(record: RequestRecord): void {
    if (record.calls.some((call) => this.#callsShownInPanels.has(call))) return;
    if (record.status === 'failed') this.#notifyError(record, record.error && localizeSamplingError(record.error));
    if (record.status === 'answered') this.#notifyError(record, describeRefusal(record));
    if (record.status === 'retrying') this.#retrying.add(record);
    else if (!this.#retrying.delete(record)) return;
    this.#scheduleWaitUpdate();
  }

  #notifyError({ server, error, refusalCategory }: RequestRecord, userMessage: UserMessage | undefined): void {
    const kind = `${server.identity} ${error?.code ?? `refusal ${refusalCategory}`}`;
    if (!userMessage || Date.now() - (this.#lastNotifiedAt.get(kind) ?? 0) < REPEAT_INTERVAL_MS) return;
    this.#lastNotifiedAt.set(kind, Date.now());
    const message = vscode.l10n.t(
      'A sampling request from “{0}” was not answered. {1}',
      server.name,
      userMessage.message,
    );
    showNotification('error', { ...userMessage, message });
  }

  /** All waiting requests share one notification. */
  #updateWaitNotification(): void {
    const records = [...this.#retrying];
    if (records.length === 0) {
      this.#waitNotification?.close();
      this.#waitNotification = undefined;
      return;
    }
    const servers = [...new Set(records.map(({ server }) => sanitizeUiText(server.name, 40)))].join(', ');
    this.#waitNotification ??= this.#createWaitNotification();
    this.#waitNotification.setMessage(sanitizeUiText(`${servers}: ${describeWait(records)}`, 900));
  }

  #createWaitNotification(): WaitNotification {
    const closed = Promise.withResolvers<void>();
    const reporter = Promise.withResolvers<vscode.Progress<{ message: string }>>();
    void vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, cancellable: true },
      (progress, token) => {
        reporter.resolve(progress);
        token.onCancellationRequested(() => {
          // The editor has closed the notification, so a later wait needs a new one.
          this.#waitNotification = undefined;
          closed.resolve();
          runAndShowErrors(() => cancelRequests(this.#sampling, [...this.#retrying]));
        });
        return closed.promise;
      },
    );
    return {
      setMessage: (message) => void reporter.promise.then((progress) => progress.report({ message })),
      close: closed.resolve,
    };
  }
}
