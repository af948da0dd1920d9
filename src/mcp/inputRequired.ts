import { setTimeout as sleep } from 'node:timers/promises';
import { isInputRequiredResult, UrlElicitationRequiredError } from '@modelcontextprotocol/client';
import { isObject, type JsonObject } from '../common/json.ts';
import type { InputRound } from '../common/requestContext.ts';
import { MAX_ROUNDS } from './limits.ts';
import type { PendingCall } from './pendingCall.ts';
import { ServerError } from './errors.ts';
import type { ServerRequestHandler } from './serverRequests.ts';

/** The delay before a retry when an `input_required` result has no input requests. */
const POLL_INTERVAL_MS = 500;

type InputRequestEntry = readonly [key: string, request: unknown];

function isSamplingRequest([, request]: InputRequestEntry): boolean {
  return isObject(request) && request.method === 'sampling/createMessage';
}

/** Sampling requests go last: any error ends the call, and the other requests cost nothing. */
async function resolveInputRequests(
  entries: readonly InputRequestEntry[],
  handleRequest: (request: unknown, round?: InputRound) => Promise<JsonObject>,
): Promise<JsonObject> {
  const responses = new Map<string, JsonObject | undefined>(entries.map(([key]) => [key, undefined]));
  const handleBatch = (batch: readonly InputRequestEntry[], round?: InputRound): Promise<unknown>[] =>
    batch.map(async ([key, request]) => responses.set(key, await handleRequest(request, round)));
  await Promise.all(handleBatch(entries.filter((entry) => !isSamplingRequest(entry))));
  const samplingEntries = entries.filter(isSamplingRequest);
  const samples = handleBatch(samplingEntries, { requestCount: samplingEntries.length });
  // One error does not cancel the other requests: they may be billed, and the caller can keep their results.
  await Promise.allSettled(samples);
  await Promise.all(samples);
  return Object.fromEntries(responses);
}

/**
 * Sends a request, and resends it with `inputResponses` while the result is `input_required`. The SDK's own loop
 * cannot attribute an input request to its call.
 */
export async function runInputRequiredLoop<Result>(
  server: string,
  pendingCall: PendingCall,
  requests: ServerRequestHandler,
  send: (continuation: JsonObject) => Promise<Result>,
): Promise<Result> {
  const { signal } = pendingCall.lifetime;
  const handleRequest = (request: unknown, round?: InputRound): Promise<JsonObject> =>
    requests.handleRequest(request, [pendingCall], signal, true, round);
  let continuation: JsonObject = {};
  for (let round = 0; round < MAX_ROUNDS; round++) {
    let result: Result;
    try {
      result = await send(continuation);
    } catch (error) {
      if (!(error instanceof UrlElicitationRequiredError) || error.elicitations.length === 0) throw error;
      for (const params of error.elicitations) {
        const { action } = await handleRequest({ method: 'elicitation/create', params });
        if (action !== 'accept') throw new ServerError(server, { code: 'linkNotOpened' });
      }
      continue;
    }
    if (!isInputRequiredResult(result)) return result;
    pendingCall.resetIdleTimer();
    // The responses of the last round would be billed and never sent.
    if (round === MAX_ROUNDS - 1) break;
    const inputRequests = Object.entries(result.inputRequests ?? {});
    const inputResponses = await resolveInputRequests(inputRequests, handleRequest);
    if (inputRequests.length === 0) await sleep(POLL_INTERVAL_MS, undefined, { signal });
    continuation = { ...(inputRequests.length > 0 && { inputResponses }), requestState: result.requestState };
  }
  throw new ServerError(server, { code: 'tooManyRounds', limit: MAX_ROUNDS });
}
