import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isObject } from '../../common/json.ts';
import { memoize } from '../../common/scheduling.ts';
import { BUNDLED_SERVER } from '../../mcp/toolCaller.ts';

import type { ReportStore } from '../../research/reportStore.ts';
import { type ResearchRequest, formatReportTitle } from '../../research/request.ts';
import type { ResearchResult } from '../../research/researcher.ts';
import { createPanel } from '../pages/webviewHost.ts';
import { sanitizeUiText } from '../sanitize.ts';
import type { ServersApi } from '../servers/index.ts';
import { getSetting } from '../settings.ts';
import type { ReportPanel, ReportPanelDependencies } from './reportPanel.ts';
import { parseEditorRequest } from './topicInput.ts';

const VIEW_TYPE = 'precis.report';
/** The editor allows five seconds for deactivation, in which the servers must stop too. */
const STOP_TIMEOUT_MS = 2000;

/** The open report panels, one for each report. They are restored after a window reload. */
export class ReportPanels {
  readonly #store: ReportStore;
  readonly #panels = new Set<ReportPanel>();
  readonly #loadPanelFactory: () => Promise<(webviewPanel: vscode.WebviewPanel) => ReportPanel>;

  /** Preloads modules and starts the server while the user types. Errors are ignored: the run reports them. */
  readonly warmUp: () => void;

  constructor(dependencies: Omit<ReportPanelDependencies, 'researcher'>, tools: ServersApi) {
    this.#store = dependencies.store;
    this.warmUp = () => {
      const isBundled = getSetting('research.tool').trim() === '';
      void Promise.allSettled([
        isBundled && tools.listTools(BUNDLED_SERVER, new AbortController().signal),
        this.#loadPanelFactory(),
        dependencies.sampling.service(),
      ]);
    };
    this.#loadPanelFactory = memoize(async () => {
      const { ReportPanel } = await import('./reportPanel.ts');
      const { Researcher } = await import('../../research/researcher.ts');
      const { createDocumentCollector } = await import('./collection/collector.ts');
      const researcher = new Researcher({
        tools,
        store: dependencies.store,
        onRequestChange: dependencies.sampling.onDidChangeRequest,
        collectDocuments: createDocumentCollector(dependencies.context, tools),
        getConfiguredTool: () => getSetting('research.tool').trim(),
      });
      return (webviewPanel: vscode.WebviewPanel): ReportPanel => {
        const panel = new ReportPanel({ ...dependencies, researcher }, webviewPanel);
        this.#panels.add(panel);
        webviewPanel.onDidDispose(() => void panel.stopRun().then(() => this.#panels.delete(panel)));
        return panel;
      };
    });
    dependencies.context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (webviewPanel, state: unknown) => this.#restore(webviewPanel, state),
      }),
    );
  }

  async research(request: ResearchRequest, signal?: AbortSignal): Promise<ResearchResult> {
    const attach = await this.#loadPanelFactory();
    return attach(createPanel(VIEW_TYPE, sanitizeUiText(formatReportTitle(request.topic), 40))).research(
      request,
      signal,
    );
  }

  async open(id: string): Promise<void> {
    const attach = await this.#loadPanelFactory();
    const existing = [...this.#panels].find(({ reportId, isClosed }) => reportId === id && !isClosed);
    if (existing) existing.reveal();
    else await attach(createPanel(VIEW_TYPE, vscode.l10n.t('Report'))).show(id);
  }

  /** Cancels every run, and waits for its text to be checked and saved, which needs the bundled server. */
  async stopRuns(): Promise<void> {
    const stopped = Promise.all([...this.#panels].map((panel) => panel.stopRun()));
    await Promise.race([stopped, sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);
  }

  async #restore(webviewPanel: vscode.WebviewPanel, state: unknown): Promise<void> {
    const attach = await this.#loadPanelFactory();
    const { id, request } = isObject(state) ? state : {};
    // A run that the reload cancelled may have saved a partial report.
    if (typeof id === 'string' && (!request || this.#store.getRevision(id) !== undefined))
      await attach(webviewPanel).show(id);
    else if (isObject(request)) attach(webviewPanel).offerRetry(parseEditorRequest(request));
    else webviewPanel.dispose();
  }
}
