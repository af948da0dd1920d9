import {
  ClientCredentialsProvider,
  CrossAppAccessProvider,
  type FetchLike,
  type OAuthClientProvider,
  PrivateKeyJwtProvider,
  requestJwtAuthorizationGrant,
} from '@modelcontextprotocol/client';
import type { OAuthOptions, HttpConfig } from '../config/definition.ts';
import type { ConnectionContext } from '../connectionContext.ts';
import { ServerError } from '../errors.ts';
import { resolveClientInformation } from './clientInformation.ts';

/** A provider for the non-interactive OAuth grants. Tokens are requested at each start, and never stored. */
export function createMachineProvider(
  { url, oauth }: HttpConfig,
  { server, stateStore }: ConnectionContext,
  fetchFn: FetchLike,
): OAuthClientProvider | undefined {
  const provider = createGrantProvider(server.name, oauth, fetchFn);
  // The SDK's providers do not persist the issuer.
  if (provider)
    provider.clientInformation = (context) =>
      resolveClientInformation(context, oauth, stateStore.openOAuthValue(url, 'client'));
  return provider;
}

function createGrantProvider(server: string, oauth: OAuthOptions, fetchFn: FetchLike): OAuthClientProvider | undefined {
  const requireOption = (key: keyof OAuthOptions): string => {
    const value = oauth[key];
    if (value) return value;
    throw new ServerError(server, { code: 'badServerEntry', configError: { code: 'missingKey', key: `oauth.${key}` } });
  };
  const { grant, scope, issuer: expectedIssuer, privateKey, algorithm = 'RS256' } = oauth;
  if (grant === 'client_credentials') {
    const clientId = requireOption('clientId');
    return privateKey
      ? new PrivateKeyJwtProvider({ clientId, privateKey, algorithm, scope, expectedIssuer })
      : new ClientCredentialsProvider({ clientId, clientSecret: requireOption('clientSecret'), scope, expectedIssuer });
  }
  if (grant !== 'jwt-bearer') return undefined;
  const identity = {
    tokenEndpoint: requireOption('idpTokenUrl'),
    clientId: requireOption('idpClientId'),
    idToken: requireOption('idToken'),
  };
  return new CrossAppAccessProvider({
    clientId: requireOption('clientId'),
    clientSecret: requireOption('clientSecret'),
    expectedIssuer,
    fetchFn,
    async assertion({ authorizationServerUrl: audience, resourceUrl: resource, scope: requestedScope }) {
      return (await requestJwtAuthorizationGrant({ ...identity, audience, resource, scope: requestedScope, fetchFn }))
        .jwtAuthGrant;
    },
  });
}
