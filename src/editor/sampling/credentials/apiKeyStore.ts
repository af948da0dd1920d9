import * as vscode from 'vscode';
import { type ClaudeCredentials, type CredentialProvider, parseWorkspaceId } from '../../../claude/credentials.ts';
import { DEFAULT_BASE_URL, getKeyOrigin } from '../../../claude/baseUrl.ts';
import type { RequestContext, ToolCall } from '../../../common/requestContext.ts';
import { CodedError } from '../../../common/errors.ts';
import type { ProviderErrorDetails } from '../../../sampling/errors.ts';
import { setContext } from '../../commands.ts';
import { cacheUntilSettingsChange, saveSetting, getSetting } from '../../settings.ts';
import { showNotification } from '../../notifications.ts';
import { promptForKey, promptForWorkspaceId } from './prompts.ts';
import { SharedPrompt } from './sharedPrompt.ts';

const SECRET_PREFIX = 'apiKey:';
const DISMISSAL_DURATION_MS = 60_000;
/** A request that follows a dismissal this closely is a server's retry, not the user's. */
const AUTOMATIC_RETRY_MS = 1000;

/** The API key, in secret storage under the origin that it was entered for. */
export class ApiKeyStore implements CredentialProvider {
  readonly #secrets: vscode.SecretStorage;
  readonly #getBaseUrl: () => string;
  readonly #getWorkspace: () => { id: string | undefined };
  /** Reading secret storage is an IPC round trip, which is too slow for every request. */
  readonly #cache = new Map<string, Thenable<string | undefined>>();
  /** So that retries do not steal focus, a dismissal applies to its tool calls or, without any, for a fixed time. */
  readonly #dismissedFor = new WeakSet<ToolCall>();
  #dismissedAt = 0;
  #workspaceIdDismissedAt = 0;
  readonly #keyPrompt = new SharedPrompt<ClaudeCredentials>();
  readonly #workspaceIdPrompt = new SharedPrompt<boolean>();

  constructor(context: vscode.ExtensionContext) {
    this.#secrets = context.secrets;
    this.#getBaseUrl = cacheUntilSettingsChange(context, () => getSetting('claude.baseUrl').trim() || DEFAULT_BASE_URL);
    this.#getWorkspace = cacheUntilSettingsChange(context, () => ({
      id: parseWorkspaceId(getSetting('claude.workspaceId')),
    }));
    context.subscriptions.push(
      context.secrets.onDidChange(() => this.#invalidateCache()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('precis.claude.baseUrl')) this.#invalidateCache();
      }),
    );
    this.#invalidateCache();
  }

  async getStoredCredentials(): Promise<ClaudeCredentials | undefined> {
    const baseUrl = this.#getBaseUrl();
    if (!this.#cache.has(baseUrl)) this.#cache.set(baseUrl, this.#secrets.get(SECRET_PREFIX + getKeyOrigin(baseUrl)));
    const apiKey = await this.#cache.get(baseUrl);
    return apiKey === undefined ? undefined : { baseUrl, apiKey, workspaceId: this.#getWorkspace().id };
  }

  /** Concurrent requests share one input box, which closes when the last of them is cancelled. */
  async requestCredentials({ server, calls, signal }: RequestContext): Promise<ClaudeCredentials | undefined> {
    const stored = await this.getStoredCredentials();
    if (stored || signal.aborted || this.#wasDismissed(calls)) return stored;
    const entered = await this.#keyPrompt.join((closed) => this.#promptAndStoreKey(server.name, closed), signal);
    if (entered || signal.aborted) return entered;
    for (const call of calls) this.#dismissedFor.add(call);
    this.#dismissedAt = Date.now();
    return undefined;
  }

  /** A dismissal holds for the requests that had arrived by then, and for their immediate retries. */
  async requestWorkspaceId(rejected: ClaudeCredentials, requestedAt: number, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    if (this.#getWorkspace().id !== rejected.workspaceId) return true;
    if (requestedAt < this.#workspaceIdDismissedAt + AUTOMATIC_RETRY_MS) {
      this.#workspaceIdDismissedAt = Math.max(this.#workspaceIdDismissedAt, requestedAt);
      return false;
    }
    const isSaved = await this.#workspaceIdPrompt.join(
      (closed) => this.#promptAndSaveWorkspaceId(rejected, closed),
      signal,
    );
    return isSaved ?? false;
  }

  async setKey(): Promise<void> {
    // Joins an open input box, since replacing it would count as a dismissal for the request that opened it.
    await this.#keyPrompt.join((closed) => this.#promptAndStoreKey(undefined, closed));
  }

  async removeKeys(): Promise<void> {
    const names = (await this.#secrets.keys()).filter((name) => name.startsWith(SECRET_PREFIX));
    for (const name of names) await this.#secrets.delete(name);
    this.#invalidateCache();
    const message =
      names.length > 0 ? vscode.l10n.t('The API key has been removed.') : vscode.l10n.t('No API key is stored.');
    showNotification('info', { message, actions: [] });
  }

  #wasDismissed(calls: readonly ToolCall[]): boolean {
    return calls.length > 0
      ? calls.every((call) => this.#dismissedFor.has(call))
      : Date.now() - this.#dismissedAt < DISMISSAL_DURATION_MS;
  }

  async #promptAndSaveWorkspaceId(rejected: ClaudeCredentials, signal: AbortSignal): Promise<boolean> {
    const workspaceId = await promptForWorkspaceId(rejected, signal);
    if (workspaceId !== undefined) await saveSetting('claude.workspaceId', workspaceId || undefined);
    else if (!signal.aborted) this.#workspaceIdDismissedAt = Date.now();
    return workspaceId !== undefined;
  }

  async #promptAndStoreKey(server: string | undefined, signal: AbortSignal): Promise<ClaudeCredentials | undefined> {
    const baseUrl = this.#getBaseUrl();
    const origin = getKeyOrigin(baseUrl);
    const workspaceId = this.#getWorkspace().id;
    const entered = await promptForKey({ baseUrl, workspaceId, server, signal });
    if (!entered) return undefined;
    await this.#secrets.store(SECRET_PREFIX + origin, entered.apiKey);
    this.#invalidateCache();
    if (entered.status === 'needsWorkspaceId') {
      const isSaved = await this.requestWorkspaceId(
        { baseUrl, apiKey: entered.apiKey, workspaceId },
        Date.now(),
        signal,
      );
      if (!isSaved && !signal.aborted) throw new CodedError<ProviderErrorDetails>({ code: 'workspaceIdRequired' });
    }
    if (entered.status === 'unchecked') {
      showNotification('info', {
        message: vscode.l10n.t('The API key is saved unchecked: {0} does not list models.', origin),
        actions: [],
      });
    } else if (server === undefined) {
      showNotification('info', { message: vscode.l10n.t('The API key works, and is saved.'), actions: [] });
    }
    return { baseUrl, apiKey: entered.apiKey, workspaceId: this.#getWorkspace().id };
  }

  #invalidateCache(): void {
    this.#cache.clear();
    this.getStoredCredentials().then(
      (credentials) => setContext('hasKey', credentials !== undefined),
      () => setContext('hasKey', false),
    );
  }
}
