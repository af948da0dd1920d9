import { memoize, loadModule } from '../common/scheduling.ts';
import { CodedError } from '../common/errors.ts';
import type { ProviderErrorDetails } from '../sampling/errors.ts';
import type { ModelProvider, PreparedRequest } from '../sampling/provider.ts';
import type { ClaudeCredentials, CredentialProvider } from './credentials.ts';
import { buildCatalog } from './models/catalog.ts';
import type { ClaudeSession } from './session.ts';
import type { ClaudeModel } from './models/modelTable.ts';
import { buildClaudeRequest, translateRequest, type ClaudeRequest } from './translation/request.ts';
import { buildPromptView } from './translation/promptView.ts';

export interface ClaudeProviderOptions {
  /** Read twice for each request. */
  readonly keys: CredentialProvider;
  readonly storageDir: string;
  /** The idle timeout of an attempt. */
  readonly idleTimeoutMs?: number;
}

const loadSessionModule = memoize(() => loadModule(() => import('./session.ts')));

/** The SDK is loaded when a key is first used. */
export function createClaudeProvider({
  keys,
  storageDir,
  idleTimeoutMs = 120_000,
}: ClaudeProviderOptions): ModelProvider<ClaudeModel> {
  let currentSession: ClaudeSession | undefined;

  async function getSession(credentials: ClaudeCredentials | undefined): Promise<ClaudeSession> {
    if (!credentials) {
      currentSession = undefined;
      throw new CodedError<ProviderErrorDetails>({ code: 'noKey' });
    }
    const loaded = await loadSessionModule();
    if (!currentSession?.usesCredentials(credentials))
      currentSession = new loaded.ClaudeSession(credentials, storageDir, idleTimeoutMs);
    return currentSession;
  }

  function toPreparedRequest(request: ClaudeRequest, requestedAt: number): PreparedRequest {
    return {
      summary: request.summary,
      estimatedInputTokens: request.size.estimatedTokens,
      rateLimitKey: `${currentSession?.origin ?? ''} ${request.model.shortId}`,
      mayExceedContextWindow: request.size.maxTokens > request.model.maxInputTokens,
      buildPrompt: () => buildPromptView(request),
      async send(signal, onText, onRateLimits) {
        // The key is read again, because the user may have changed or removed it while the request waited.
        const credentials = await keys.getStoredCredentials();
        const result = await (await getSession(credentials)).send(request, signal, { onText, onRateLimits });
        if (!credentials || !('error' in result) || result.error.details.code !== 'workspaceIdRequired') return result;
        // The caller retries, so that the user's approval is checked again after the wait for the input box.
        const isRetryable = (await keys.requestWorkspaceId?.(credentials, requestedAt, signal)) ?? false;
        return { ...result, error: { ...result.error, isRetryable } };
      },
    };
  }

  return {
    adapt(request) {
      const translation = translateRequest(request);
      const requestedAt = Date.now();
      return {
        prepare: (model, maxTokens) =>
          toPreparedRequest(buildClaudeRequest(translation, model, maxTokens), requestedAt),
      };
    },
    connect: async (context, pinnedId) =>
      (await getSession(await keys.requestCredentials(context))).catalogCache.getCatalog(pinnedId),
    async listModels() {
      const credentials = await keys.getStoredCredentials();
      const session = credentials && (await getSession(credentials));
      // An invalid key is reported by the request that uses it, and must not block the model picker.
      const listed = await session?.catalogCache.getCatalog().catch(() => undefined);
      return (listed ?? buildCatalog()).models;
    },
  };
}
