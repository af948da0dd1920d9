import type * as vscode from 'vscode';
import type { RequestRecord } from '../../sampling/record.ts';
import type { RequestPanel } from './requestPanel.ts';
import type { LazySamplingService } from './lazyService.ts';

/** Tracks the open review and log panels. */
export class RequestPanelManager {
  readonly #context: vscode.ExtensionContext;
  readonly #sampling: LazySamplingService;
  readonly #panels = new Set<RequestPanel>();

  constructor(context: vscode.ExtensionContext, sampling: LazySamplingService) {
    this.#context = context;
    this.#sampling = sampling;
  }

  async open(records: readonly RequestRecord[]): Promise<void> {
    const { RequestPanel } = await import('./requestPanel.ts');
    const service = await this.#sampling.service();
    // A pending request is always shown with the rest of its approval batch.
    const shown = this.#sampling.findApprovals(records)[0]?.requests ?? records;
    const existing = this.#findPanel(shown);
    if (existing) return existing.reveal();
    const panel = new RequestPanel(this.#context, this.#sampling, service, shown);
    this.#panels.add(panel);
    panel.onDidClose(() => this.#panels.delete(panel));
  }

  #findPanel(records: readonly RequestRecord[]): RequestPanel | undefined {
    return [...this.#panels].find((panel) => panel.records.some((record) => records.includes(record)));
  }
}
