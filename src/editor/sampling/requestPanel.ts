import * as vscode from 'vscode';
import { hasEnded, type ModelChoice, type RequestRecord } from '../../sampling/record.ts';
import type { ApprovalRequest, SamplingService } from '../../sampling/service.ts';
import type { PageAction, PageBanner, PageMessage, RequestPage, RequestView } from '../../webview/messages.ts';
import { type ActionRegistry, createPanel, WebviewHost } from '../pages/webviewHost.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { runAndShowErrors } from '../notifications.ts';
import { createCommandAction } from '../userMessage.ts';
import { getApprovalActions, describeRefusal, describeWait } from './approvalActions.ts';
import { describeAdaptation, describeApproval, buildRecordFacts, summarizeRecord } from './describe.ts';
import { localizeSamplingError } from './errorMessages.ts';
import type { RequestNode } from './logView.ts';
import type { LazySamplingService } from './lazyService.ts';

/** Throttles rendering, since each update posts the whole prompt to the webview. */
const REDRAW_INTERVAL_MS = 250;

function buildRequestView(record: RequestRecord): RequestView {
  const { id, plan, content } = record;
  return {
    id,
    facts: buildRecordFacts(record),
    adaptations: plan?.adaptations.map(describeAdaptation) ?? [],
    model: plan?.model.id,
    maxTokens: plan?.maxTokens,
    prompt: content?.buildPrompt(),
    answer: content?.answer ?? (content?.draft ? [{ type: 'text', text: content.draft }] : undefined),
    originalAnswer: content?.originalAnswer,
    rawParamsJson: content && JSON.stringify(content.rawParams, undefined, 2),
  };
}

/** The webview panel of sampling requests: a review while they await approval, and otherwise a log entry. */
export class RequestPanel {
  readonly records: readonly RequestRecord[];
  readonly onDidClose: vscode.Event<void>;

  readonly #sampling: LazySamplingService;
  readonly #service: SamplingService;
  readonly #panel: vscode.WebviewPanel;
  readonly #host: WebviewHost;
  readonly #isReview: boolean;
  #reviewsAnswer: boolean;
  #models: readonly ModelChoice[] = [];

  constructor(
    context: vscode.ExtensionContext,
    sampling: LazySamplingService,
    service: SamplingService,
    records: readonly RequestRecord[],
  ) {
    this.records = records;
    this.#sampling = sampling;
    this.#service = service;
    const approval = this.#getApproval();
    this.#isReview = approval !== undefined;
    this.#reviewsAnswer = approval?.reviewAnswer ?? false;
    if (approval) service.approvals.review(approval.id, approval.reviewAnswer);
    const server = sanitizeUiText(records[0]?.server.name ?? '', 40);
    const title = this.#isReview ? vscode.l10n.t('Review: {0}', server) : vscode.l10n.t('Request: {0}', server);
    this.#panel = createPanel('precis.request', title);
    this.onDidClose = this.#panel.onDidDispose;
    this.#host = new WebviewHost(context, this.#panel, {
      getState: (buttons) => this.#getState(buttons),
      handleMessage: (message) => this.#handleMessage(message),
      updateIntervalMs: REDRAW_INTERVAL_MS,
    });
    this.#host.subscriptions.push(
      sampling.onDidChangeApprovals(this.#host.scheduleUpdate),
      sampling.onDidChangeRequest((record) => records.includes(record) && this.#handleRecordChange()),
    );
    if (this.#isReview) {
      runAndShowErrors(async () => {
        this.#models = await service.listModels();
        this.#host.scheduleUpdate();
      });
    }
  }

  reveal(): void {
    this.#panel.reveal();
  }

  #getApproval(): ApprovalRequest | undefined {
    return this.#sampling.findApprovals(this.records)[0];
  }

  /** A review panel closes once every request is decided, which reveals the panel that started the call. */
  #handleRecordChange(): void {
    const isDecided = (record: RequestRecord): boolean =>
      ['answered', 'denied'].includes(record.status) || (record.status === 'writing' && !this.#reviewsAnswer);
    if (this.#isReview && this.records.every(isDecided)) this.#panel.dispose();
    else this.#host.scheduleUpdate();
  }

  #handleMessage(message: PageMessage): void {
    const approval = this.#getApproval();
    if (approval && message.type === 'reviewAnswer') {
      this.#reviewsAnswer = message.enabled;
      this.#service.approvals.review(approval.id, message.enabled);
    }
    // An invalid edit is reported in the approval's `editErrors`, which every panel displays.
    if (message.type === 'revise') this.#service.approvals.revise(message.request, message.edits).catch(() => {});
  }

  #getState(buttons: ActionRegistry): RequestPage {
    const approval = this.#getApproval();
    const shown = approval?.requests ?? this.records;
    const [first] = shown;
    const reviewTitle =
      approval?.stage === 'answer' ? vscode.l10n.t('Review the answer') : vscode.l10n.t('Review before sending');
    return {
      page: 'request',
      title: approval ? reviewTitle : vscode.l10n.t('Sampling request from “{0}”', first?.server.name ?? ''),
      subtitle: approval ? describeApproval(approval) : [...new Set(shown.map(summarizeRecord))].join('; '),
      editing: approval?.stage,
      reviewAnswer: approval?.reviewAnswer,
      requests: shown.map(buildRequestView),
      models: this.#models,
      banners: approval
        ? approval.editErrors.map((details) => ({
            tone: 'error',
            message: localizeSamplingError(details)?.message ?? '',
            actions: [],
          }))
        : shown.flatMap((record) => buildRecordBanners(record, buttons)),
      actions: approval
        ? buttons.addRow(approval.id, getApprovalActions(approval, false))
        : buildLogActions(shown, buttons),
    };
  }
}

function buildRecordBanners(record: RequestRecord, buttons: ActionRegistry): PageBanner[] {
  const userMessage = record.error ? localizeSamplingError(record.error) : describeRefusal(record);
  const banners: PageBanner[] = [];
  if (record.status === 'retrying') banners.push({ tone: 'info', message: describeWait([record]), actions: [] });
  else if (userMessage)
    banners.push(buttons.addBanner(record.id, record.status === 'failed' ? 'error' : 'info', userMessage));
  if (!record.content) {
    banners.push({
      tone: 'info',
      message: vscode.l10n.t('This request’s text has been dropped to save memory.'),
      actions: [],
    });
  }
  return banners;
}

function buildLogActions([record, ...others]: readonly RequestRecord[], buttons: ActionRegistry): PageAction[] {
  if (!record || others.length > 0) return [];
  const node: RequestNode = { kind: 'request', record };
  const copy = buttons.add('copy', createCommandAction(vscode.l10n.t('Copy as JSON'), 'precis.copyLogEntry', node));
  if (hasEnded(record)) return [copy];
  return [copy, buttons.add('cancel', createCommandAction(vscode.l10n.t('Cancel'), 'precis.cancelRequest', node))];
}
