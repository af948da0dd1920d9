import * as vscode from 'vscode';
import type { SavedReport } from '../../report/schema.ts';
import type { ReportStore } from '../../research/reportStore.ts';
import { parseTopic } from '../../common/topic.ts';
import { getResearchRequest, type ResearchRequest, formatReportTitle } from '../../research/request.ts';
import type { ResearchResult, Researcher } from '../../research/researcher.ts';
import { RunProgress } from '../../research/runProgress.ts';
import type { PageMessage, ReportPage } from '../../webview/messages.ts';
import { type ActionRegistry, WebviewHost } from '../pages/webviewHost.ts';
import { sanitizeUiText } from '../sanitize.ts';
import type { SamplingNotifier } from '../sampling/notifier.ts';
import { buildWaitingBanners } from '../sampling/approvalActions.ts';
import type { LazySamplingService } from '../sampling/lazyService.ts';
import { markShown, showNotification, runAndShowErrors } from '../notifications.ts';
import {
  createRunErrorBanner,
  createFollowUpBanner,
  type BannerMessage,
  createErrorBanner,
  createRetryActions,
  createPartialResultBanner,
  addModelRetry,
} from './banners.ts';
import { openSource } from './citations/openSource.ts';
import { buildReportToolbar } from './reportActions.ts';
import { buildProgressSteps } from './progressSteps.ts';
import {
  type ActiveRun,
  getPanelReport,
  getPanelReportId,
  getRunBanner,
  getStorageBanner,
  type PanelContent,
  type ReportPanelState,
  UNKNOWN_REVISION,
} from './reportPanelState.ts';

/** How often a visible panel polls for another window's changes to its report. */
const POLL_INTERVAL_MS = 1000;

export interface ReportPanelDependencies {
  readonly context: vscode.ExtensionContext;
  readonly store: ReportStore;
  readonly researcher: Researcher;
  readonly sampling: LazySamplingService;
  readonly alerts: SamplingNotifier;
}

/** One report's webview panel, from its first run to its follow-ups. Closing it cancels the active run. */
export class ReportPanel {
  readonly #dependencies: ReportPanelDependencies;
  readonly #panel: vscode.WebviewPanel;
  readonly #host: WebviewHost;
  #state: ReportPanelState = { kind: 'empty' };
  /** The title while there is no report. */
  #defaultTitle = vscode.l10n.t('Report');

  constructor(dependencies: ReportPanelDependencies, panel: vscode.WebviewPanel) {
    this.#dependencies = dependencies;
    this.#panel = panel;
    this.#host = new WebviewHost(dependencies.context, panel, {
      getState: (registry) => this.#getState(registry),
      handleMessage: (message) => this.#handleMessage(message),
    });
    const pollTimer = setInterval(() => runAndShowErrors(() => this.#reloadIfChanged()), POLL_INTERVAL_MS);
    this.#host.subscriptions.push(
      { dispose: () => clearInterval(pollTimer) },
      { dispose: () => this.#run?.controller.abort() },
      dependencies.sampling.onDidChangeApprovals(() => this.#run && this.#host.scheduleUpdate()),
      dependencies.store.onDidChange((id) => id === this.reportId && !this.#run && void this.show(id)),
    );
  }

  get reportId(): string | undefined {
    return getPanelReportId(this.#content);
  }

  get isClosed(): boolean {
    return this.#host.isClosed;
  }

  get #run(): ActiveRun | undefined {
    return this.#state.kind === 'running' ? this.#state : undefined;
  }

  get #content(): PanelContent {
    return this.#state.kind === 'running' ? this.#state.content : this.#state;
  }

  reveal(): void {
    this.#panel.reveal();
  }

  async show(id: string): Promise<void> {
    if (this.reportId !== id) this.#setContent({ kind: 'loading', id });
    const { store } = this.#dependencies;
    let revision: number | undefined;
    try {
      revision = store.getRevision(id);
      const report = await store.read(id);
      if (this.reportId !== id) return;
      this.#setContent({ kind: 'saved', report, revision, banner: getRunBanner(this.#content) });
    } catch (error) {
      if (this.reportId !== id) return;
      this.#setContent({ kind: 'unreadable', id, revision, storageBanner: createErrorBanner(error) });
    }
    this.#refresh();
  }

  /** For a panel that is restored after a window reload and has no saved report. */
  offerRetry(request: ResearchRequest): void {
    this.#setRequest(request);
    const message = vscode.l10n.t('This research did not finish.');
    this.#showMessage({ tone: 'info', message, actions: createRetryActions(request, this.#rerun) });
  }

  async research(request: ResearchRequest, signal?: AbortSignal, model?: string): Promise<ResearchResult> {
    this.#setRequest(request);
    const retryWithModel = (chosen: string): unknown => this.#run ?? this.research(request, undefined, chosen);
    const { researcher, sampling } = this.#dependencies;
    try {
      const result = await this.#executeRun(request, signal, model, (progress, stop) =>
        researcher.research(progress, stop),
      );
      const { partialResultError, saveError } = result;
      // Starting over would replace the only copy of an unsaved report.
      if (partialResultError && saveError) this.#showMessage(createErrorBanner(partialResultError));
      else if (partialResultError) {
        const retry = { label: vscode.l10n.t('Start Over with Another Model…'), run: retryWithModel };
        this.#showMessage(
          addModelRetry(
            createPartialResultBanner(partialResultError, request, this.#rerun),
            partialResultError,
            sampling,
            retry,
          ),
        );
      }
      return result;
    } catch (error) {
      const retry = { label: vscode.l10n.t('Try Another Model…'), run: retryWithModel };
      this.#showError(error, addModelRetry(createRunErrorBanner(error, request, this.#rerun), error, sampling, retry));
      throw error;
    }
  }

  /** Cancels the run, if any, and resolves once its text is saved. */
  async stopRun(): Promise<void> {
    this.#run?.controller.abort();
    await Promise.allSettled([this.#run?.result]);
  }

  readonly #rerun = (request: ResearchRequest): unknown => this.#run ?? this.research(request);

  async #followUp(question: string, model?: string): Promise<void> {
    const earlier = getPanelReport(this.#content);
    if (!earlier || this.#run) return;
    const { researcher, sampling } = this.#dependencies;
    const request: ResearchRequest = { ...getResearchRequest(earlier), depth: 'brief' };
    try {
      const result = await this.#executeRun(request, undefined, model, async (progress, stop) =>
        researcher.followUp(earlier, parseTopic(question), progress, stop),
      );
      this.#showMessage(createFollowUpBanner(result, request));
    } catch (error) {
      const message = createErrorBanner(error);
      const retry = { label: vscode.l10n.t('Try Again'), run: () => this.#followUp(question) };
      this.#showError(
        error,
        addModelRetry({ ...message, actions: [...message.actions, retry] }, error, sampling, {
          label: vscode.l10n.t('Try Another Model…'),
          run: (chosen) => this.#followUp(question, chosen),
        }),
      );
    }
  }

  async #executeRun(
    request: ResearchRequest,
    signal: AbortSignal | undefined,
    model: string | undefined,
    work: (progress: RunProgress, signal: AbortSignal) => Promise<ResearchResult>,
  ): Promise<ResearchResult> {
    const progress = new RunProgress(request, (call) => this.#dependencies.alerts.suppressForCall(call));
    const controller = new AbortController();
    progress.model = model;
    progress.onDidChange(this.#host.scheduleUpdate);
    const pendingResult = work(progress, AbortSignal.any([controller.signal, signal ?? controller.signal]));
    this.#state = { kind: 'running', content: this.#content, progress, controller, result: pendingResult };
    this.#showMessage(undefined);
    try {
      const result = await pendingResult;
      this.#applyResult(result);
      return result;
    } finally {
      this.#state = this.#content;
      // Deferred, so that the caller sets its banner before the next state is posted.
      setImmediate(() => this.#refresh());
    }
  }

  #applyResult({ report, saveError, retrySave }: ResearchResult): void {
    if (!retrySave) return this.#setContent({ kind: 'saved', report, revision: UNKNOWN_REVISION });
    // Clicks share one pending save, so that a follow-up is not appended twice.
    let pendingSave: Promise<SavedReport> | undefined;
    const saveAgain = async (): Promise<void> => {
      pendingSave ??= retrySave().catch((error: unknown) => {
        pendingSave = undefined;
        throw error;
      });
      // The id changes if the answer was saved in a copy.
      const saved = await pendingSave;
      this.#setContent({
        kind: 'saved',
        report: saved,
        revision: UNKNOWN_REVISION,
        banner: getRunBanner(this.#content),
      });
      await this.show(saved.id);
    };
    const save = { label: vscode.l10n.t('Save Again'), run: saveAgain };
    const storageBanner = { ...createErrorBanner(saveError), actions: [save] };
    this.#setContent({ kind: 'unsaved', report, storageBanner });
    if (this.#host.isClosed || !this.#panel.visible) showNotification('error', storageBanner);
  }

  #reloadIfChanged(): void {
    const state = this.#state;
    if ((state.kind !== 'saved' && state.kind !== 'unreadable') || !this.#panel.visible) return;
    const id = state.kind === 'saved' ? state.report.id : state.id;
    if (this.#dependencies.store.getRevision(id) !== state.revision) void this.show(id);
  }

  #setContent(content: PanelContent): void {
    this.#state = this.#run ? { ...this.#run, content } : content;
  }

  #setRequest(request: ResearchRequest): void {
    this.#defaultTitle = formatReportTitle(request.topic);
    this.#setContent({ kind: 'noReport', request });
  }

  #showMessage(banner: BannerMessage | undefined): void {
    const content = this.#content;
    if (content.kind !== 'empty' && content.kind !== 'loading') this.#setContent({ ...content, banner });
    this.#refresh();
  }

  #showError(error: unknown, message: BannerMessage): void {
    if (this.#host.isClosed || this.#panel.visible) markShown(error);
    this.#showMessage(message);
  }

  #getTitle(): string {
    return getPanelReport(this.#content)?.title ?? this.#defaultTitle;
  }

  #refresh(): void {
    if (this.#host.isClosed) return;
    this.#panel.title = sanitizeUiText(this.#getTitle(), 40);
    this.#host.scheduleUpdate();
  }

  #handleMessage(message: PageMessage): void {
    const shown = this.#run?.progress.draft ?? getPanelReport(this.#content);
    if (message.type === 'followUp') runAndShowErrors(() => this.#followUp(message.question));
    if (message.type === 'openSource' && shown) runAndShowErrors(() => openSource(shown, message));
  }

  #getState(registry: ActionRegistry): ReportPage {
    const content = this.#content;
    const report = getPanelReport(content);
    const progress = this.#run?.progress;
    registry.add('cancel', { label: '', run: () => this.#run?.controller.abort() });
    return {
      page: 'report',
      title: this.#getTitle(),
      restore:
        content.kind === 'noReport' ? { id: progress?.reportId, request: content.request } : { id: this.reportId },
      report,
      running: progress && { steps: buildProgressSteps(progress), draft: progress.draft, usage: progress.usage },
      banners: progress
        ? buildWaitingBanners(this.#dependencies.sampling, progress.records, registry)
        : [getStorageBanner(content), getRunBanner(content)].flatMap((message, index) =>
            message ? registry.addBanner(`message${index}`, message.tone, message) : [],
          ),
      toolbar: report && !progress ? buildReportToolbar(report, content.kind === 'saved', registry) : [],
      canFollowUp: report?.kind === 'summary',
    };
  }
}
