import { createEventLoopLimiter } from '../../common/scheduling.ts';
import type { AttemptResult, AttemptError, RateLimitState, AttemptUsage } from '../../sampling/provider.ts';
import type { ClaudeClient } from '../client.ts';
import { EventTimeout } from './eventTimeout.ts';
import { createStreamTimeout, toAttemptError, isApiResponseError, STREAM_INTERRUPTED } from '../errors.ts';
import { buildModelResponse, createEndDetector } from './response.ts';
import { calculateCost } from '../models/modelTable.ts';
import { OutputMeter, type AttemptEnd } from './outputMeter.ts';
import type { ClaudeRequest } from '../translation/request.ts';
import { parseRateLimits } from './rateLimitHeaders.ts';
import { MessageAccumulator } from './messageAccumulator.ts';

export interface AttemptListeners {
  readonly onText: (delta: string) => void;
  readonly onRateLimits?: (state: RateLimitState) => void;
}

/** Once all usable text has arrived, the timeout for the final usage event before the stream is aborted. */
const USAGE_TIMEOUT_MS = 1000;

/** Limits the streams that start per event loop iteration, so that other extensions are not blocked. */
const yieldToEventLoop = createEventLoopLimiter(8);

/** The input estimate is typical of prose, and code or numbers have more tokens. */
const INPUT_MARGIN = 1.2;

function getReportedUsage({ tokens, inputTokens }: MessageAccumulator, { model }: ClaudeRequest): AttemptUsage {
  return {
    inputTokens,
    outputTokens: tokens.output,
    cost: calculateCost(model, tokens),
    isEstimate: model.isPriceAssumed,
  };
}

/** Uses the token counts that the API reported and estimates the others, capped at the reservation. */
function estimateUsage(
  message: MessageAccumulator,
  { model, size, body, summary }: ClaudeRequest,
  estimatedOutput: number,
): AttemptUsage {
  const inputTokens = message.inputTokens || Math.ceil(size.estimatedTokens * INPUT_MARGIN);
  const outputBound = message.stopReason === 'max_tokens' ? Infinity : Math.max(estimatedOutput, message.tokens.output);
  const output = message.hasFinalUsage ? message.tokens.output : Math.min(outputBound, body.max_tokens);
  const cost = calculateCost(
    model,
    message.inputTokens ? { ...message.tokens, output } : { input: inputTokens, output },
  );
  return { inputTokens, outputTokens: output, cost: Math.min(cost, summary.maxCost), isEstimate: true };
}

/** Sends `request` once and streams its text. Updates `outputRates`, each model's latest tokens per second. */
export async function sendAttempt(
  client: ClaudeClient,
  request: ClaudeRequest,
  signal: AbortSignal,
  { onText, onRateLimits }: AttemptListeners,
  outputRates: Map<string, number>,
): Promise<AttemptResult> {
  const message = new MessageAccumulator();
  const isOutputComplete = createEndDetector(request);
  const meter = new OutputMeter(request.model.thinkingOff === 'never');
  const getAttemptUsage = (end: AttemptEnd): AttemptUsage =>
    message.hasExactUsage
      ? getReportedUsage(message, request)
      : estimateUsage(message, request, meter.estimateOutput(end, outputRates.get(request.model.id)));
  let timeout: EventTimeout | undefined;
  const getStreamError = (): AttemptError =>
    timeout?.expiredAfterMs ? createStreamTimeout(timeout.expiredAfterMs) : STREAM_INTERRUPTED;
  let hasResponded = false;
  let abortTimer: NodeJS.Timeout | undefined;
  try {
    const { data: stream, response } = await client.messages.create(request.body, { signal }).withResponse();
    hasResponded = true;
    onRateLimits?.(parseRateLimits(response.headers));
    await yieldToEventLoop();
    timeout = new EventTimeout(client.idleTimeoutMs, request.body.max_tokens, () => stream.controller.abort());
    for await (const event of stream) {
      timeout.applyEvent(event);
      meter.applyEvent(event);
      const delta = message.applyEvent(event);
      if (delta === '' || abortTimer) continue;
      if (isOutputComplete(delta)) abortTimer = setTimeout(() => stream.controller.abort(), USAGE_TIMEOUT_MS);
      else onText(delta);
    }
  } catch (error) {
    if (!hasResponded && isApiResponseError(error) && error.headers) onRateLimits?.(parseRateLimits(error.headers));
    if (!abortTimer && !message.isComplete) {
      if (hasResponded && !isApiResponseError(error))
        return { error: getStreamError(), usage: getAttemptUsage('interrupted') };
      const attemptError = toAttemptError(error, client.claudeCredentials, request.model.id);
      const isFree = attemptError.isFree && (isApiResponseError(error) || !signal.aborted);
      return {
        error: attemptError,
        usage: isFree ? undefined : getAttemptUsage(isApiResponseError(error) ? 'gatewayError' : 'interrupted'),
      };
    }
  } finally {
    clearTimeout(abortTimer);
    timeout?.clear();
  }
  const rate = message.hasExactUsage ? meter.measureRate(message.tokens.output) : undefined;
  if (rate) outputRates.set(request.model.id, rate);
  const usage = getAttemptUsage(message.isComplete ? 'complete' : 'interrupted');
  try {
    // The SDK ends a stream silently when its connection closes early.
    return message.isComplete || abortTimer
      ? { response: buildModelResponse(message, request), usage }
      : { error: getStreamError(), usage };
  } catch {
    // A tool call's input JSON is incomplete.
    return { error: STREAM_INTERRUPTED, usage };
  }
}
