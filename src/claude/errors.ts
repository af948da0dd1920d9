import { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { getErrorMessage, getRootCause } from '../common/errors.ts';
import { parseRetryAfterMs } from '../common/retryAfter.ts';
import type { ProviderErrorDetails } from '../sampling/errors.ts';
import type { AttemptError } from '../sampling/provider.ts';
import type { ClaudeCredentials } from './credentials.ts';

export interface ApiAttemptError extends AttemptError {
  readonly details: ProviderErrorDetails;
  /** The request is not billed, since generation cannot have started. */
  readonly isFree: boolean;
}

export const STREAM_INTERRUPTED: ApiAttemptError = { details: { code: 'streamCut' }, isRetryable: true, isFree: false };

export function createStreamTimeout(timeoutMs: number): ApiAttemptError {
  return { ...STREAM_INTERRUPTED, details: { code: 'streamCut', timeoutSeconds: Math.ceil(timeoutMs / 1000) } };
}

const WORKSPACE_ID_ERROR = /anthropic-workspace-id|\bworkspace \S+ (was )?not found/i;
const MAX_DETAIL_LENGTH = 500;
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|TLS|SIGNATURE/;
/** A gateway returns these when it loses the upstream connection, so the request may still be billed. */
const GATEWAY_STATUSES = [502, 504];

/** An error in mid-stream has a type, but no status. */
const STATUS_BY_ERROR_TYPE: Readonly<Record<string, number>> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
  overloaded_error: 529,
};

/** Gateways may echo the API key in an error message, which reaches the log and the server. */
function redactKey(text: string, { apiKey }: ClaudeCredentials): string {
  return text.replaceAll(apiKey, '[key]').slice(0, MAX_DETAIL_LENGTH);
}

function toConnectionError(error: unknown, credentials: ClaudeCredentials): ApiAttemptError {
  const cause = getRootCause(error);
  const neverConnected = cause instanceof Error && 'code' in cause && NEVER_CONNECTED.test(String(cause.code));
  const isFree = neverConnected || !(error instanceof APIConnectionError);
  const detail = redactKey(getErrorMessage(cause), credentials);
  return {
    details: { code: 'apiUnreachable', host: new URL(credentials.baseUrl).host, detail },
    isRetryable: !isFree,
    isFree,
  };
}

function classifyApiError(error: APIError, status: number, detail: string, model: string): ProviderErrorDetails {
  if (error.errorCode === 'contract_spend_limit_reached') return { code: 'noCredit', isContractLimit: true };
  const isOutOfCredit =
    status === 402 ||
    /spend_limit_reached$|billing_(required|unavailable)$/.test(error.errorCode ?? '') ||
    (status === 400 && /credit balance|usage limits/i.test(detail));
  if (isOutOfCredit) return { code: 'noCredit' };
  if (status < 500 && WORKSPACE_ID_ERROR.test(detail)) return { code: 'workspaceIdRequired' };
  if ((status === 400 || status === 403) && model && /\bretention\b/i.test(detail))
    return { code: 'dataRetentionRequired', model };
  if (status === 401) return { code: 'wrongKey' };
  if (status === 404 && model && /model/i.test(detail)) return { code: 'unknownModel', model };
  if (status === 413 || /prompt is too long/i.test(detail)) return { code: 'promptTooLong', model };
  if (status === 429) return { code: 'apiRateLimited' };
  if (status === 503 || status === 529) return { code: 'apiOverloaded' };
  return { code: 'apiRefused', status, detail };
}

/** Whether `error` is an HTTP error response or an SSE error event, rather than a connection error. */
export function isApiResponseError(error: unknown): error is APIError {
  return error instanceof APIError && error.headers !== undefined;
}

export function toAttemptError(error: unknown, credentials: ClaudeCredentials, model = ''): ApiAttemptError {
  if (!isApiResponseError(error)) return toConnectionError(error, credentials);
  const status = error.status ?? STATUS_BY_ERROR_TYPE[error.type ?? ''] ?? 500;
  const isRedirect = status >= 300 && status < 400;
  const apiMessage = isRedirect
    ? 'The base URL redirects, and Precis does not follow redirects.'
    : (error.apiMessage ?? error.message);
  const details = classifyApiError(error, status, redactKey(getErrorMessage(apiMessage), credentials), model);
  const isTransient = status === 408 || details.code === 'apiRateLimited' || (status >= 500 && status !== 501);
  return {
    details,
    isRetryable: isTransient && error.headers?.get('x-should-retry') !== 'false',
    retryAfterMs: parseRetryAfterMs(error.headers),
    isFree: error.status !== undefined && !GATEWAY_STATUSES.includes(status),
  };
}

/** Whether `error` means that a gateway does not implement the Models API. */
export function lacksModelsApi(error: unknown): boolean {
  return (
    isApiResponseError(error) && [404, 405, 501].includes(error.status ?? 0) && !WORKSPACE_ID_ERROR.test(error.message)
  );
}
