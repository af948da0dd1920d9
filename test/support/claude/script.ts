import type { ServerResponse } from 'node:http';
import type { MockReply } from './reply.ts';

export interface StatusError {
  status: number;
  type?: string;
  message?: string;
  errorCode?: string;
  headers?: Record<string, string>;
}

export const STATUS_ERRORS = {
  wrongKey: { status: 401, type: 'authentication_error', message: 'invalid x-api-key' },
  noCredit: { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' },
  billing: { status: 402, type: 'billing_error', message: 'There is a problem with your payment.' },
  spendLimit: {
    status: 429,
    type: 'rate_limit_error',
    message: 'You have reached your spend limit.',
    errorCode: 'enforced_spend_limit_reached',
  },
  contractLimit: {
    status: 429,
    type: 'rate_limit_error',
    message: 'Your organization has reached the limit of its contract.',
    errorCode: 'contract_spend_limit_reached',
  },
  rateLimited: { status: 429, type: 'rate_limit_error', message: 'Rate limited.', headers: { 'retry-after': '0' } },
  overloaded: { status: 529, type: 'overloaded_error', message: 'Overloaded', headers: { 'retry-after': '0' } },
  serverError: { status: 500, type: 'api_error', message: 'Internal server error', headers: { 'retry-after': '0' } },
} satisfies Record<string, StatusError>;

/**
 * What happens after the first half of the text: `stall` sends nothing until the client disconnects, `cut` ends the
 * response cleanly, `drop` breaks the socket, and `streamError` sends an `overloaded_error` event.
 * `pings` sends only `ping` events until the client disconnects.
 */
export type StreamInterruption = 'stall' | 'cut' | 'drop' | 'streamError' | 'pings';

export interface ResponseOptions {
  reply?: MockReply;
  fault?: StreamInterruption;
  /** Holds the stream after the first half of the text, and then lets it finish. */
  pauseUntil?: Promise<unknown>;
  /** Holds the response before its headers. The input is already billed. */
  startAfter?: Promise<unknown>;
  /** The model generates the reply, which is billed, but a gateway discards it and responds with this status. */
  gatewayStatus?: number;
  /** Omits `usage` from every event, as a gateway may. */
  omitUsage?: boolean;
  /** Sends pings in place of thinking deltas, as the API does when thinking is not displayed. */
  hideThinking?: boolean;
}

/** What to do with one valid request to the Messages API. */
export type ScriptStep = 'ok' | keyof typeof STATUS_ERRORS | StreamInterruption | StatusError | ResponseOptions;

export function resolveStep(step: ScriptStep): StatusError | ResponseOptions {
  if (typeof step !== 'string') return step;
  if (step === 'ok') return {};
  return step in STATUS_ERRORS
    ? STATUS_ERRORS[step as keyof typeof STATUS_ERRORS]
    : { fault: step as StreamInterruption };
}

export function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function sendError(response: ServerResponse, error: StatusError): void {
  const { status, type = 'invalid_request_error', message = 'Rejected by the mock.', errorCode, headers } = error;
  const details = errorCode && { error_code: errorCode };
  sendJson(response, status, { type: 'error', error: { type, message, details } }, headers);
}
