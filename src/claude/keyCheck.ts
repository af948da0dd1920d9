import { CodedError } from '../common/errors.ts';
import type { ProviderErrorDetails } from '../sampling/errors.ts';
import type { ClaudeCredentials } from './credentials.ts';
import { ClaudeClient } from './client.ts';
import { toAttemptError, lacksModelsApi } from './errors.ts';

const TIMEOUT_MS = 15_000;

export type KeyStatus = 'valid' | 'unchecked' | 'needsWorkspaceId';

/** Validates an API key with the Models API, which is not billed. An abort rejects with `signal.reason`. */
export async function checkKey(credentials: ClaudeCredentials, signal: AbortSignal): Promise<KeyStatus> {
  const client = new ClaudeClient(credentials, TIMEOUT_MS);
  // No key has other characters, and a header cannot carry them.
  if (!/^[!-~]+$/.test(credentials.apiKey)) throw new CodedError<ProviderErrorDetails>({ code: 'wrongKey' });
  try {
    const { data } = await client.models.list({ limit: 1 }, { signal });
    return data.length > 0 ? 'valid' : 'unchecked';
  } catch (error) {
    signal.throwIfAborted();
    if (lacksModelsApi(error)) return 'unchecked';
    const { details } = toAttemptError(error, credentials);
    if (details.code === 'workspaceIdRequired') return 'needsWorkspaceId';
    throw new CodedError<ProviderErrorDetails>(details);
  }
}
