import { createClaudeProvider } from '../../src/claude/provider.ts';
import type { PreparedRequest } from '../../src/sampling/provider.ts';
import { validateRequest } from '../../src/sampling/request/validate.ts';
import { SERVER } from '../sampling/requests.ts';
import type { MockClaude } from '../support/claude.ts';

/** A prepared request on the real provider and SDK, without the sampler's approval, budget and retries. */
export async function prepareRequest(
  claude: MockClaude,
  storageDir: string,
  params: unknown,
  { model = 'claude-sonnet-5-6', idleTimeoutMs }: { model?: string; idleTimeoutMs?: number } = {},
): Promise<PreparedRequest> {
  const getCredentials = async () => ({ baseUrl: claude.url, apiKey: claude.apiKey });
  const provider = createClaudeProvider({
    keys: { getStoredCredentials: getCredentials, requestCredentials: getCredentials },
    storageDir,
    idleTimeoutMs,
  });
  const catalog = await provider.connect({ server: SERVER, calls: [], signal: new AbortController().signal }, model);
  const request = validateRequest(params);
  return provider.adapt(request).prepare(catalog.getModel(model), request.maxTokens);
}
