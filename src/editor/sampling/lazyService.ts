import path from 'node:path';
import type * as vscode from 'vscode';
import type { CredentialProvider } from '../../claude/credentials.ts';
import { Emitter, type EventSubscriber } from '../../common/emitter.ts';
import { memoize, loadModule } from '../../common/scheduling.ts';
import type { RequestRecord } from '../../sampling/record.ts';
import type { ApprovalRequest, SamplingService } from '../../sampling/service.ts';
import { cacheUntilSettingsChange, getSamplingSettings } from '../settings.ts';

/** Loads the sampling service on first use. Its events can be subscribed to before that. */
export class LazySamplingService {
  readonly #approvalsChanged = new Emitter();
  readonly #grantsChanged = new Emitter();
  readonly #requestChanged = new Emitter<RequestRecord>();
  #loaded: SamplingService | undefined;

  readonly onDidChangeApprovals: EventSubscriber<void> = this.#approvalsChanged.listen;
  readonly onDidChangeGrants: EventSubscriber<void> = this.#grantsChanged.listen;
  readonly onDidChangeRequest: EventSubscriber<RequestRecord> = this.#requestChanged.listen;
  readonly service: () => Promise<SamplingService>;

  constructor(context: vscode.ExtensionContext, keys: CredentialProvider) {
    this.service = memoize(async () => {
      // Loaded separately because it imports zod, which takes half of the load time.
      await loadModule(() => import('../../sampling/budget/ledgerEntry.ts'));
      const { createSamplingService } = await loadModule(() => import('../../sampling/pipeline.ts'));
      const { createClaudeProvider } = await loadModule(() => import('../../claude/provider.ts'));
      const storageDir = path.join(context.globalStorageUri.fsPath, 'sampling');
      const service = createSamplingService({
        provider: createClaudeProvider({ keys, storageDir }),
        settings: cacheUntilSettingsChange(context, getSamplingSettings),
        storageDir,
      });
      context.subscriptions.push(
        service,
        service.approvals.onDidChange(() => this.#approvalsChanged.emit()),
        service.grants.onDidChange(() => this.#grantsChanged.emit()),
        service.log.onDidChange((record) => this.#requestChanged.emit(record)),
      );
      this.#loaded = service;
      return service;
    });
  }

  get approvals(): readonly ApprovalRequest[] {
    return this.#loaded?.approvals.list() ?? [];
  }

  findApprovals(records: readonly RequestRecord[]): ApprovalRequest[] {
    return this.approvals.filter(({ requests }) => requests.some((request) => records.includes(request)));
  }
}
