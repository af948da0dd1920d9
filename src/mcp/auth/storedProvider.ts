import { randomUUID } from 'node:crypto';
import type {
  OAuthClientInformationContext,
  OAuthClientInformationMixed,
  OAuthClientMetadata,
  OAuthClientProvider,
  OAuthDiscoveryState,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import { isObject } from '../../common/json.ts';
import type { OAuthOptions, HttpConfig } from '../config/definition.ts';
import { parseJson } from '../json.ts';
import type { ConnectionContext } from '../connectionContext.ts';
import type { ServerLog } from '../log.ts';
import type { StoredValue } from '../stateStore.ts';
import { buildCallbackUrl } from './callback.ts';
import { resolveClientInformation } from './clientInformation.ts';

const CALLBACK_PORT = 33_419;

/** The provider for the authorization code flow. Client information and tokens are in secret storage. */
export class StoredOAuthProvider implements OAuthClientProvider {
  readonly clientMetadataUrl: string | undefined;
  redirectUrl: URL;
  /** The URL from the last `redirectToAuthorization` call. */
  authorizationUrl: URL | undefined;
  readonly #options: OAuthOptions;
  readonly #log: ServerLog;
  readonly #client: StoredValue;
  readonly #tokens: StoredValue;
  #discovery: OAuthDiscoveryState | undefined;
  #verifier = '';

  constructor({ url, oauth }: HttpConfig, { stateStore, log }: ConnectionContext) {
    this.#options = oauth;
    this.#log = log;
    this.#client = stateStore.openOAuthValue(url, 'client');
    this.#tokens = stateStore.openOAuthValue(url, 'tokens');
    this.clientMetadataUrl = oauth.clientMetadataUrl;
    this.redirectUrl = buildCallbackUrl(Number(oauth.callbackPort) || CALLBACK_PORT);
  }

  get clientMetadata(): OAuthClientMetadata {
    return {
      client_name: 'Precis',
      redirect_uris: [this.redirectUrl.href],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
      scope: this.#options.scope,
    };
  }

  state(): string {
    return randomUUID();
  }

  clientInformation(context?: OAuthClientInformationContext): Promise<OAuthClientInformationMixed | undefined> {
    return resolveClientInformation(context, this.#options, this.#client);
  }

  saveClientInformation(client: OAuthClientInformationMixed): Promise<void> {
    this.#log.addSecrets([client.client_secret]);
    return this.#client.write(JSON.stringify(client));
  }

  async tokens(): Promise<OAuthTokens | undefined> {
    const saved = parseJson((await this.#tokens.read()) ?? '');
    if (!isObject(saved) || typeof saved.access_token !== 'string') return undefined;
    return { token_type: 'Bearer', ...saved, access_token: saved.access_token };
  }

  saveTokens(tokens: OAuthTokens): Promise<void> {
    return this.#tokens.write(JSON.stringify(tokens));
  }

  async invalidateCredentials(scope: 'all' | 'client' | 'tokens' | 'verifier' | 'discovery'): Promise<void> {
    // For a configured client only the pinned issuer is stored, and an OAuth error must not clear it.
    const isRegistered = this.#options.clientId === undefined;
    if (isRegistered && (scope === 'all' || scope === 'client')) await this.#client.write('');
    if (scope === 'all' || scope === 'tokens') await this.#tokens.write('');
    if (scope === 'all' || scope === 'discovery') this.#discovery = undefined;
  }

  discoveryState(): OAuthDiscoveryState | undefined {
    return this.#discovery;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState): void {
    this.#discovery = discovery;
  }

  saveCodeVerifier(verifier: string): void {
    this.#verifier = verifier;
  }

  codeVerifier(): string {
    return this.#verifier;
  }

  redirectToAuthorization(authorizationUrl: URL): void {
    this.authorizationUrl = authorizationUrl;
  }
}
