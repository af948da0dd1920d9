import * as vscode from 'vscode';
import type { SavedReport } from '../../report/schema.ts';
import type { ReportStore } from '../../research/reportStore.ts';
import { WebviewHost } from '../pages/webviewHost.ts';
import { runAndShowErrors } from '../notifications.ts';
import { createCommandAction } from '../userMessage.ts';
import { openSource } from './citations/openSource.ts';
import type { ReportNode } from './reportActions.ts';

/** The sidebar's summary: of the report last selected or changed, else of the first in the list. */
export class SummaryView {
  readonly #store: ReportStore;
  #host: WebviewHost | undefined;
  #requestedId: string | undefined;
  #report: SavedReport | undefined;

  constructor(context: vscode.ExtensionContext, store: ReportStore) {
    this.#store = store;
    context.subscriptions.push(
      store.onDidChange((id) => this.show(id)),
      vscode.window.registerWebviewViewProvider('precis.summary', {
        resolveWebviewView: (view) => this.#attach(context, view),
      }),
    );
  }

  show(id: string | undefined): void {
    this.#requestedId = id;
    if (this.#host) runAndShowErrors(() => this.#load(id));
  }

  async #load(requestedId: string | undefined): Promise<void> {
    const exists = requestedId !== undefined && this.#store.getRevision(requestedId) !== undefined;
    const id = exists ? requestedId : (await this.#store.list())[0]?.id;
    // The list and the panel report read errors.
    const report = id === undefined ? undefined : await this.#store.read(id).catch(() => undefined);
    if (requestedId !== this.#requestedId) return;
    this.#report = report;
    this.#host?.scheduleUpdate();
  }

  #attach(context: vscode.ExtensionContext, view: vscode.WebviewView): void {
    this.#host = new WebviewHost(context, view, {
      getState: (registry) => {
        const report = this.#report;
        const node: ReportNode | undefined = report && { kind: 'report', id: report.id };
        registry.add('open', createCommandAction('', 'precis.openReport', node));
        return { page: 'summary', report };
      },
      handleMessage: (message) => message.type === 'openSource' && this.#report && openSource(this.#report, message),
    });
    this.show(this.#requestedId);
  }
}
