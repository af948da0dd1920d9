import type { RequestContext } from '../common/requestContext.ts';

/** An API key, and the only base URL that it may be sent to. */
export interface ClaudeCredentials {
  readonly baseUrl: string;
  readonly apiKey: string;
  /** From `parseWorkspaceId`. Only a key that is not scoped to one workspace needs it. */
  readonly workspaceId?: string;
}

/** Supplies the API key, which only the editor stores. */
export interface CredentialProvider {
  /** Never prompts the user. */
  getStoredCredentials(): Promise<ClaudeCredentials | undefined>;
  /** Prompts the user if no key is stored. Resolves to `undefined` if the prompt is dismissed. */
  requestCredentials(context: RequestContext): Promise<ClaudeCredentials | undefined>;
  /**
   * Called when the API rejects the workspace id of `rejected`, or its absence, for a request that arrived at
   * `requestedAt`. Resolves to whether the request should be sent again with the new stored credentials.
   */
  requestWorkspaceId?(rejected: ClaudeCredentials, requestedAt: number, signal: AbortSignal): Promise<boolean>;
}

/**
 * The id in `text` as a user pastes it, or `undefined` if there is none. The result is a valid header value, and is
 * never an API key, which must not be saved in settings.
 */
export function parseWorkspaceId(text: string): string | undefined {
  return /^["']?(?!sk-)([\w-]{1,128})["']?$/.exec(text.trim())?.[1];
}
