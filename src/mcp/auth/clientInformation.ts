import {
  AuthorizationServerMismatchError,
  type OAuthClientInformationContext,
  type StoredOAuthClientInformation,
} from '@modelcontextprotocol/client';
import { isObject } from '../../common/json.ts';
import type { OAuthOptions } from '../config/definition.ts';
import { parseJson } from '../json.ts';
import type { StoredValue } from '../stateStore.ts';

/**
 * Returns the configured OAuth client, or else the dynamically registered one. The server names the issuer, so the
 * configured client is pinned to the first issuer: otherwise the server could redirect the client secret to any host.
 */
export async function resolveClientInformation(
  context: OAuthClientInformationContext | undefined,
  { clientId, clientSecret, issuer: configuredIssuer }: OAuthOptions,
  storedClient: StoredValue,
): Promise<StoredOAuthClientInformation | undefined> {
  const saved = parseJson((await storedClient.read()) ?? '');
  const known: StoredOAuthClientInformation | undefined =
    isObject(saved) && typeof saved.client_id === 'string' ? { ...saved, client_id: saved.client_id } : undefined;
  if (clientId === undefined) return known;

  const pinnedIssuer = known?.client_id === clientId ? known.issuer : undefined;
  const issuer = configuredIssuer || pinnedIssuer || context?.issuer;
  if (context && issuer && removeTrailingSlash(issuer) !== removeTrailingSlash(context.issuer)) {
    throw new AuthorizationServerMismatchError(issuer, context.issuer);
  }
  if (issuer !== pinnedIssuer) await storedClient.write(JSON.stringify({ client_id: clientId, issuer }));
  return { client_id: clientId, client_secret: clientSecret, issuer: context?.issuer ?? issuer };
}

function removeTrailingSlash(url: string): string {
  return url.replace(/\/$/, '');
}
