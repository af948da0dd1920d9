import { getErrorMessage, CodedError } from '../common/errors.ts';

const USER_REJECTED = -1;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

/** The JSON-RPC error for the server. It contains none of the user's paths, URLs or spending. */
function toJsonRpcError(details: SamplingErrorDetails): [code: number, message: string] {
  switch (details.code) {
    case 'denied':
      return [USER_REJECTED, 'The user denied the sampling request.'];
    case 'answerWithheld':
      return [USER_REJECTED, 'The user withheld the answer.'];
    case 'blocked':
      return [USER_REJECTED, 'The user has blocked sampling for this server.'];
    case 'grantRevoked':
      return [USER_REJECTED, 'The user revoked the grant before the request was sent.'];
    case 'invalidRequest':
      return [INVALID_PARAMS, `Invalid sampling request: ${details.detail}`];
    case 'promptTooLong':
      return [INVALID_PARAMS, `The prompt is too long for ${details.model}.`];
    case 'toolLoopTooLong':
      return [INVALID_PARAMS, `The tool loop exceeds the user's limit of ${details.limit} turns.`];
    case 'overRate':
      return [INTERNAL_ERROR, `This server exceeded the user's limit of ${details.limit} requests per minute.`];
    case 'queueFull':
      return [INTERNAL_ERROR, `The queue is full: ${details.limit} sampling requests are waiting.`];
    case 'unknownModel':
      return [INTERNAL_ERROR, `The model ${details.model} is not available.`];
    case 'dataRetentionRequired':
      return [
        INTERNAL_ERROR,
        `The model ${details.model} requires 30-day data retention, which the user's organization has not enabled.`,
      ];
    case 'streamCut':
      return [
        INTERNAL_ERROR,
        details.timeoutSeconds
          ? `The model's response timed out after ${details.timeoutSeconds} s without output.`
          : FIXED_MESSAGES.streamCut,
      ];
    case 'apiRefused':
      return [INTERNAL_ERROR, `The Claude API rejected the request (${details.status}): ${details.detail}`];
    default:
      return [INTERNAL_ERROR, FIXED_MESSAGES[details.code]];
  }
}

const FIXED_MESSAGES = {
  withdrawn: 'The sampling request was cancelled.',
  roundFailed: 'Another sampling request of the same round failed.',
  overBudget: "The request would exceed the user's daily budget.",
  storageFailed: 'The client could not write to its storage.',
  unexpected: 'The client had an internal error while handling the sampling request.',
  noKey: 'The user has not set an Anthropic API key.',
  badBaseUrl: "The client's base URL for the Claude API is invalid.",
  wrongKey: "The Claude API rejected the user's API key.",
  workspaceIdRequired: "The user's API key needs a valid Anthropic workspace ID, and none is set.",
  noCredit: "The user's Anthropic account is out of credit or at its spending limit.",
  apiRateLimited: 'The rate limit of the Claude API was exceeded.',
  apiOverloaded: 'The Claude API is overloaded.',
  apiUnreachable: 'The Claude API could not be reached.',
  streamCut: "The model's response stream was interrupted.",
};

export class SamplingError extends CodedError<SamplingErrorDetails> {
  /** The JSON-RPC error code, which the MCP SDK passes on to the server. */
  readonly code: number;

  constructor(details: SamplingErrorDetails, options?: ErrorOptions) {
    const [code, message] = toJsonRpcError(details);
    super(details, message, options);
    this.code = code;
  }
}

function isProviderError(error: unknown): error is CodedError<SamplingErrorDetails> {
  return error instanceof CodedError;
}

export function toSamplingError(error: unknown): SamplingError {
  if (error instanceof SamplingError) return error;
  const details: SamplingErrorDetails = isProviderError(error)
    ? error.details
    : { code: 'unexpected', detail: getErrorMessage(error) };
  return new SamplingError(details, { cause: error });
}

export function createInvalidRequestError(detail: string): SamplingError {
  return new SamplingError({ code: 'invalidRequest', detail });
}

export function createStorageError(file: string, cause: unknown): SamplingError {
  return new SamplingError({ code: 'storageFailed', file, detail: getErrorMessage(cause) }, { cause });
}

/** Why a sampling request failed. The codes and fields are public: they are `problem` in Copy as JSON. */
export type SamplingErrorDetails =
  | { code: 'invalidRequest'; detail: string }
  | { code: 'denied' }
  | { code: 'answerWithheld' }
  | { code: 'blocked' }
  | { code: 'grantRevoked' }
  | { code: 'withdrawn' }
  | { code: 'roundFailed' }
  | { code: 'overBudget'; budget: number; spent: number; needed: number }
  | { code: 'overRate'; limit: number }
  | { code: 'queueFull'; limit: number }
  | { code: 'toolLoopTooLong'; limit: number }
  | { code: 'storageFailed'; file: string; detail: string }
  | { code: 'unexpected'; detail: string }
  | ProviderErrorDetails;

export type ProviderErrorDetails =
  | { code: 'noKey' }
  | { code: 'badBaseUrl'; url: string }
  | { code: 'wrongKey' }
  | { code: 'workspaceIdRequired' }
  | { code: 'noCredit'; isContractLimit?: boolean }
  | { code: 'dataRetentionRequired'; model: string }
  | { code: 'unknownModel'; model: string }
  | { code: 'promptTooLong'; model: string }
  | { code: 'apiRefused'; status: number; detail: string }
  | { code: 'apiRateLimited' }
  | { code: 'apiOverloaded' }
  | { code: 'apiUnreachable'; host: string; detail: string }
  | { code: 'streamCut'; timeoutSeconds?: number };
