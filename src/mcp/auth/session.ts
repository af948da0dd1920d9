import {
  auth,
  AuthorizationServerMismatchError,
  type AuthProvider,
  computeScopeUnion,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
  InsufficientScopeError,
  IssuerMismatchError,
  type OAuthClientProvider,
  type OAuthTokens,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { raceAbort } from '../../common/abort.ts';
import { isSecureUrl } from '../../common/secureUrl.ts';
import { getErrorMessage } from '../../common/errors.ts';
import type { HttpConfig } from '../config/definition.ts';
import type { ConnectionContext } from '../connectionContext.ts';
import { ServerError } from '../errors.ts';
import { listenForCallback } from './callback.ts';
import { StoredOAuthProvider } from './storedProvider.ts';
import { createMachineProvider } from './machineProvider.ts';

/** Allows for another window's token, a refresh, and a scope step-up. */
const MAX_RENEWALS_PER_REQUEST = 3;

/** An HTTP 401, with the parameters of its `WWW-Authenticate` header. */
class AuthChallengeError extends UnauthorizedError {
  readonly requiredScope: string | undefined;
  readonly resourceMetadataUrl: URL | undefined;

  constructor(response: Response) {
    super('The server rejected the access token (HTTP 401).');
    ({ scope: this.requiredScope, resourceMetadataUrl: this.resourceMetadataUrl } =
      extractWWWAuthenticateParams(response));
  }
}

/**
 * The OAuth state of one connection. It serializes token refresh: in the SDK's transport, concurrent
 * requests would each use the same refresh token, and all but the first would be rejected.
 */
export class OAuthSession implements AuthProvider {
  /** While false, the start's progress notification can cancel the authorization. */
  isConnected = false;
  readonly #context: ConnectionContext;
  readonly #credentials: OAuthClientProvider;
  readonly #target: { readonly serverUrl: string; readonly fetchFn: FetchLike };
  #accessToken: Promise<string | undefined> | undefined;
  #scope: string | undefined;
  #renewal: Promise<void> | undefined;

  constructor(launch: HttpConfig, context: ConnectionContext, fetchFn: FetchLike) {
    this.#context = context;
    this.#credentials = createMachineProvider(launch, context, fetchFn) ?? new StoredOAuthProvider(launch, context);
    this.#target = { serverUrl: launch.url, fetchFn };
  }

  token(): Promise<string | undefined> {
    return (this.#accessToken ??= this.#readTokens().then((tokens) => tokens?.access_token));
  }

  async onUnauthorized({ response }: { response: Response }): Promise<void> {
    await response.body?.cancel();
    throw new AuthChallengeError(response);
  }

  /** Runs `request`, and retries with a new token after a 401 or an `insufficient_scope` error. */
  async runWithAuthRetry<T>(request: () => Promise<T>): Promise<T> {
    for (let renewals = 0; ; renewals++) {
      const used = await this.token();
      try {
        return await request();
      } catch (error) {
        const isChallenge = error instanceof AuthChallengeError || error instanceof InsufficientScopeError;
        if (!isChallenge || renewals === MAX_RENEWALS_PER_REQUEST) throw error;
        await (this.#renewal ??= this.#renew(used, error).finally(() => {
          this.#renewal = undefined;
          this.#accessToken = undefined;
        }));
      }
    }
  }

  async #readTokens(): Promise<OAuthTokens | undefined> {
    const tokens = await this.#credentials.tokens();
    this.#context.log.addSecrets([tokens?.access_token, tokens?.refresh_token]);
    return tokens;
  }

  async #renew(used: string | undefined, challenge: AuthChallengeError | InsufficientScopeError): Promise<void> {
    const credentials = this.#credentials;
    try {
      const saved = await this.#readTokens();
      // Another request or window has already refreshed the token.
      if (saved && saved.access_token !== used) return;
      const forceReauthorization = challenge instanceof InsufficientScopeError;
      this.#scope = computeScopeUnion(
        this.#scope,
        forceReauthorization ? saved?.scope : undefined,
        challenge.requiredScope,
      );
      const { resourceMetadataUrl } = challenge;
      const authorize = (): ReturnType<typeof auth> =>
        auth(credentials, { ...this.#target, resourceMetadataUrl, scope: this.#scope, forceReauthorization });
      const outcome = await authorize().catch(async (error: unknown) => {
        if (error instanceof IssuerMismatchError && (await this.#discoverOwnIssuer())) return authorize();
        throw error;
      });
      if (outcome === 'REDIRECT' && credentials instanceof StoredOAuthProvider)
        await this.#authorizeInBrowser(credentials);
    } catch (error) {
      if (error instanceof ServerError) throw error;
      const { server, log } = this.#context;
      throw new ServerError(server.name, { code: 'signInFailed', detail: log.sanitize(formatAuthError(error)) });
    }
  }

  /** A 2025-03-26 server is its own issuer, whose identifier may have a path. Any other issuer mismatch is rejected. */
  async #discoverOwnIssuer(): Promise<boolean> {
    const { serverUrl, fetchFn } = this.#target;
    const found = await discoverOAuthServerInfo(serverUrl, { fetchFn, skipIssuerMetadataValidation: true });
    const issuer = found.authorizationServerMetadata?.issuer ?? '';
    const isOwn = !found.resourceMetadata && issuer.startsWith(`${new URL(serverUrl).origin}/`);
    if (isOwn) await this.#credentials.saveDiscoveryState?.(found);
    return isOwn;
  }

  async #authorizeInBrowser(credentials: StoredOAuthProvider): Promise<void> {
    const authorizationUrl = credentials.authorizationUrl;
    const { server, host, lifetime } = this.#context;
    if (!authorizationUrl || !isSecureUrl(authorizationUrl))
      throw new Error('The authorization URL does not use HTTPS.');
    const port = Number(credentials.redirectUrl.port);
    const callback = await listenForCallback(port, authorizationUrl.searchParams.get('state') ?? '');
    try {
      credentials.redirectUrl = callback.url;
      authorizationUrl.searchParams.set('redirect_uri', callback.url.href);
      const isOpen = await raceAbort(
        host.openAuthorizationUrl(server.name, authorizationUrl, callback.url),
        lifetime.signal,
      );
      const cancelled = new ServerError(server.name, { code: 'startCancelled' });
      if (!isOpen) throw cancelled;
      const arrival = raceAbort(callback.callbackQuery, lifetime.signal);
      // A closed browser tab cannot be detected, and later requests wait for this authorization, so it must be
      // cancellable.
      if (this.isConnected)
        host.showStartProgress(server.name, Promise.allSettled([arrival]), () => lifetime.end(cancelled));
      const query = await arrival;
      const authorizationCode = query.get('code');
      if (!authorizationCode) throw new Error(query.get('error') ?? 'The OAuth callback has no authorization code.');
      await auth(credentials, { ...this.#target, authorizationCode, iss: query.get('iss') ?? undefined });
    } finally {
      callback.close();
    }
  }
}

function formatAuthError(error: unknown): string {
  if (!(error instanceof AuthorizationServerMismatchError)) return getErrorMessage(error);
  const { recordedIssuer, currentIssuer } = error;
  return `The credentials belong to ${recordedIssuer}, but the server names ${currentIssuer}. If you trust that one, put it in oauth.issuer.`;
}
