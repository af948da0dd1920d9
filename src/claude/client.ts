import { Anthropic } from '@anthropic-ai/sdk';
import type { ClaudeCredentials } from './credentials.ts';
import { getApiRoot, DEFAULT_BASE_URL, getKeyOrigin } from './baseUrl.ts';

/** The SDK always reads this variable, whose headers can replace the key. An undefined value cancels one. */
function unsetCustomHeaders(): Record<string, undefined> {
  const lines = process.env['ANTHROPIC_CUSTOM_HEADERS']?.split('\n') ?? [];
  return Object.fromEntries(lines.map((line) => [line.replace(/:.*/s, '').trim(), undefined]));
}

function buildHeaders({ baseUrl, apiKey, workspaceId }: ClaudeCredentials): Record<string, string | undefined> {
  return {
    ...unsetCustomHeaders(),
    // The SDK sends only `Authorization`, which some gateways ignore.
    'x-api-key': getKeyOrigin(baseUrl) === DEFAULT_BASE_URL ? undefined : apiKey,
    'anthropic-workspace-id': workspaceId,
  };
}

/** An SDK client that ignores environment variables, and sends the API key only to its base URL. */
export class ClaudeClient extends Anthropic {
  readonly claudeCredentials: ClaudeCredentials;
  readonly idleTimeoutMs: number;

  /** `idleTimeoutMs` applies both before the response headers and between stream events. */
  constructor(credentials: ClaudeCredentials, idleTimeoutMs: number) {
    super({
      baseURL: getApiRoot(credentials.baseUrl),
      apiKey: credentials.apiKey,
      webhookKey: null,
      defaultHeaders: buildHeaders(credentials),
      maxRetries: 0,
      timeout: idleTimeoutMs,
      streamIdleTimeout: idleTimeoutMs,
      logLevel: 'off',
      openTelemetry: false,
      // Looked up at each call, because the editor replaces it to go through the user's proxy.
      fetch: (url, init) => fetch(url, init),
      fetchOptions: { redirect: 'manual' },
    });
    this.claudeCredentials = credentials;
    this.idleTimeoutMs = idleTimeoutMs;
  }
}
