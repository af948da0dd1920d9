import {
  OAuthClientFlowError,
  OAuthError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { isObject } from '../common/json.ts';
import { getErrorMessage, CodedError } from '../common/errors.ts';
import type { ConnectionContext } from './connectionContext.ts';
import { ServerError, type ServerErrorDetails } from './errors.ts';

/** Maps an SDK or network error to a `ServerError` whose code names the cause. */
export function toServerError(error: unknown, { server, log, lifetime }: ConnectionContext): unknown {
  if (lifetime.signal.aborted) return lifetime.signal.reason;
  const causes = getCauseChain(error);
  const codedError = causes.find((cause) => cause instanceof CodedError);
  return codedError ?? new ServerError(server.name, classifyError(error, log.sanitize(getErrorMessage(error))));
}

export function getHttpStatus(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status;
  return error instanceof SseError ? error.code : undefined;
}

export function getCauseChain(error: unknown): unknown[] {
  return error instanceof Error && error.cause !== undefined ? [error, ...getCauseChain(error.cause)] : [error];
}

function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

function classifyError(error: unknown, detail: string): ServerErrorDetails {
  const status = getHttpStatus(error);
  if (status !== undefined && status >= 300) return { code: 'httpRefused', status };
  if (error instanceof OAuthError || error instanceof OAuthClientFlowError || error instanceof UnauthorizedError) {
    return { code: 'signInFailed', detail };
  }
  const timeout =
    error instanceof SdkError && isTimeout(error) && isObject(error.data) ? error.data.timeout : undefined;
  return typeof timeout === 'number'
    ? { code: 'serverSilent', minutes: timeout / 60_000 }
    : { code: 'serverError', detail };
}
