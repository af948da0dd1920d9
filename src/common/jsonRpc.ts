// The one step through which every inbound MCP message passes, in the client and in the research server.
import { parseMessageJson } from './exactJson.ts';
import { isObject, type JsonObject } from './json.ts';
import { getErrorMessage } from './errors.ts';
import { normalizePayload } from './protocolNulls.ts';

export const MEGABYTE = 1024 * 1024;
export const MAX_MESSAGE_BYTES = 32 * MEGABYTE;
/** How much of each end of a message `readEnvelope` needs. */
export const ENVELOPE_LENGTH = 1024;

export const PARSE_ERROR = -32_700;
export const INVALID_REQUEST = -32_600;
const INTERNAL_ERROR = -32_603;
const URL_ELICITATION_REQUIRED = -32_042;
const RELATED_TASK_KEY = 'io.modelcontextprotocol/related-task';

const SCALAR_MEMBER = String.raw`\s*"\w+"\s*:\s*(?:-?\d+|null|"[^"\\\p{Cc}]*")\s*`;
const LEADING_MEMBERS = new RegExp(String.raw`^\s*\{((?:${SCALAR_MEMBER},)+)`, 'u');
const TRAILING_MEMBERS = new RegExp(String.raw`((?:,${SCALAR_MEMBER})+)\}\s*$`, 'u');

type RequestId = string | number;

export interface ErrorResponse {
  jsonrpc: '2.0';
  id: RequestId;
  error: { code: number; message: string; data?: unknown };
}

export type RpcMessage =
  | { jsonrpc: '2.0'; method: string; id?: RequestId; params?: JsonObject }
  | { jsonrpc: '2.0'; id: RequestId; result: JsonObject }
  | ErrorResponse;

/**
 * `message` is for the SDK; an invalid response becomes an error response, which fails its request.
 * `reply` is for the peer, whose request is invalid. Neither is set if the input identifies no request.
 */
export interface InboundMessage {
  readonly message?: RpcMessage;
  readonly reply?: ErrorResponse;
}

export function isRequestId(id: unknown): id is RequestId {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

/** Fails the request that `envelope` makes or answers. */
export function rejectMessage({ id, method }: JsonObject, code: number, cause: string): InboundMessage {
  if (!isRequestId(id)) return {};
  const isResponse = method === undefined || method === null;
  const message = `Invalid ${isResponse ? 'response' : 'request'}: ${cause}`;
  const response: ErrorResponse = { jsonrpc: '2.0', id, error: { code, message } };
  return isResponse ? { message: response } : { reply: response };
}

/** Reads the scalar members, such as `id` and `method`, from both ends of a message that is not parsed whole. */
export function readEnvelope(head: string, tail = head): JsonObject {
  const leading = LEADING_MEMBERS.exec(head.slice(0, ENVELOPE_LENGTH))?.[1] ?? '';
  const trailing = TRAILING_MEMBERS.exec(tail.slice(-ENVELOPE_LENGTH))?.[1] ?? '';
  try {
    const envelope: unknown = JSON.parse(`{${leading}"":0${trailing}}`);
    return isObject(envelope) && 'jsonrpc' in envelope ? envelope : {};
  } catch {
    return {};
  }
}

/** The SDK drops a message with one of these errors, and its request would stay unanswered. */
function findMetaError({ _meta: meta }: JsonObject): string | undefined {
  if (meta === undefined) return undefined;
  if (!isObject(meta)) return '"_meta" must be an object.';
  const { progressToken, [RELATED_TASK_KEY]: task } = meta;
  if (progressToken !== undefined && !isRequestId(progressToken)) {
    return '"_meta.progressToken" must be a string or an integer.';
  }
  const isTaskValid = task === undefined || (isObject(task) && typeof task.taskId === 'string');
  return isTaskValid ? undefined : `"${RELATED_TASK_KEY}" must have a string "taskId".`;
}

function normalizeError(error: unknown): ErrorResponse['error'] {
  const { code, message, data } = isObject(error) ? error : { code: undefined, message: error, data: undefined };
  const hasProtocolData = code === URL_ELICITATION_REQUIRED && isObject(data);
  return {
    code: typeof code === 'number' && Number.isSafeInteger(code) ? code : INTERNAL_ERROR,
    message: typeof message === 'string' ? message : 'The response has neither a result nor an error.',
    data: hasProtocolData ? normalizePayload(data, 'params') : (data ?? undefined),
  };
}

/** Rebuilds the envelope, since the SDK drops a message with an extra member such as `"error": null`. */
function normalizeMessage(value: unknown): InboundMessage {
  if (!isObject(value)) return {};
  const { id, method, params, result, error } = value;
  const acceptPayload = (payload: JsonObject, message: RpcMessage): InboundMessage => {
    const cause = findMetaError(payload);
    return cause ? rejectMessage(value, INVALID_REQUEST, cause) : { message };
  };
  if (typeof method === 'string') {
    const message = { jsonrpc: '2.0', method, ...(isRequestId(id) && { id }) } as const;
    if (!isObject(params)) return { message };
    const payload = normalizePayload(params, 'params');
    return acceptPayload(payload, { ...message, params: payload });
  }
  if (method !== undefined && method !== null) {
    return rejectMessage(value, INVALID_REQUEST, '"method" must be a string.');
  }
  if (!isRequestId(id)) return {};
  // Go serializes an unset struct as its zero value, so only a nonzero `code` outranks a `result`.
  const hasError = isObject(error) && Boolean(error.code);
  if (hasError || !isObject(result)) return { message: { jsonrpc: '2.0', id, error: normalizeError(error) } };
  const payload = normalizePayload(result, 'result');
  return acceptPayload(payload, { jsonrpc: '2.0', id, result: payload });
}

/** Parses one message or a batch. `defaultId` is the request that an error response without an `id` belongs to. */
export function parseMessages(json: string, defaultId?: unknown): InboundMessage[] {
  let parsed: unknown;
  try {
    parsed = parseMessageJson(json);
  } catch (error) {
    return [rejectMessage(readEnvelope(json), PARSE_ERROR, `it is not JSON (${getErrorMessage(error)}).`)];
  }
  return (Array.isArray(parsed) ? parsed : [parsed]).map((value: unknown) =>
    normalizeMessage(isObject(value) && value.error ? { ...value, id: value.id ?? defaultId } : value),
  );
}
