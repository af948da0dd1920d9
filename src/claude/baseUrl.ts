import { CodedError } from '../common/errors.ts';
import { isSecureUrl } from '../common/secureUrl.ts';
import type { ProviderErrorDetails } from '../sampling/errors.ts';

export const DEFAULT_BASE_URL = 'https://api.anthropic.com';

function parseBaseUrl(baseUrl: string): URL {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (url && isSecureUrl(url) && !url.username && !url.password && !url.search) return url;
  // A password or a query may be a secret, and this goes into notifications and the log.
  const redactedUrl = baseUrl.replace(/[^/]*@/, '…@').replace(/\?.*/s, '?…');
  throw new CodedError<ProviderErrorDetails>({ code: 'badBaseUrl', url: redactedUrl });
}

/** The origin that an API key for `baseUrl` is stored under. Throws `badBaseUrl` unless it is HTTPS or loopback. */
export function getKeyOrigin(baseUrl: string): string {
  return parseBaseUrl(baseUrl).origin;
}

/** The SDK's `baseURL`. Gateways often publish their URL with the `/v1` suffix, which the SDK appends itself. */
export function getApiRoot(baseUrl: string): string {
  const { origin, pathname } = parseBaseUrl(baseUrl);
  return origin + pathname.replace(/(\/v1)?\/?$/, '');
}
