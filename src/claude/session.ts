import type { AttemptResult } from '../sampling/provider.ts';
import type { ClaudeCredentials } from './credentials.ts';
import { sendAttempt, type AttemptListeners } from './streaming/attempt.ts';
import { getKeyOrigin } from './baseUrl.ts';
import { CatalogCache } from './models/catalogCache.ts';
import { ClaudeClient } from './client.ts';
import type { ClaudeRequest } from './translation/request.ts';

/** The SDK client and model catalog for one API key and base URL. This module is loaded lazily. */
export class ClaudeSession {
  readonly catalogCache: CatalogCache;
  readonly origin: string;
  readonly #client: ClaudeClient;
  readonly #outputRates = new Map<string, number>();

  constructor(credentials: ClaudeCredentials, storageDir: string, idleTimeoutMs: number) {
    this.#client = new ClaudeClient(credentials, idleTimeoutMs);
    this.origin = getKeyOrigin(credentials.baseUrl);
    this.catalogCache = new CatalogCache(this.#client, storageDir);
  }

  usesCredentials({ apiKey, baseUrl, workspaceId }: ClaudeCredentials): boolean {
    const credentials = this.#client.claudeCredentials;
    return apiKey === credentials.apiKey && baseUrl === credentials.baseUrl && workspaceId === credentials.workspaceId;
  }

  send(request: ClaudeRequest, signal: AbortSignal, listeners: AttemptListeners): Promise<AttemptResult> {
    signal.throwIfAborted();
    return sendAttempt(this.#client, request, signal, listeners, this.#outputRates);
  }
}
