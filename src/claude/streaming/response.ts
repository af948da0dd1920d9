import type { ModelResponse } from '../../sampling/provider.ts';
import type { ClaudeRequest } from '../translation/request.ts';
import type { MessageAccumulator } from './messageAccumulator.ts';

/** The API's count includes a few tokens that frame the text. */
const FRAMING_TOKENS = 4;
/** Well above the ratio of real text, so that a stream is aborted only when it certainly exceeds `maxTokens`. */
const MAX_CHARACTERS_PER_TOKEN = 8;

const STOP_REASONS: Readonly<Record<string, string>> = {
  end_turn: 'endTurn',
  max_tokens: 'maxTokens',
  model_context_window_exceeded: 'maxTokens',
  stop_sequence: 'stopSequence',
};

function estimateTextTokens(text: string): number {
  return Buffer.byteLength(text) / 4;
}

/** With headroom for thinking, the API's `max_tokens` no longer enforces the server's `maxTokens`. */
function hasHeadroom({ body, summary }: ClaudeRequest): boolean {
  return body.max_tokens > summary.maxTokens;
}

/** The prefill to strip if the model repeats it. A single character, such as `[`, may validly occur twice. */
function getRepeatablePrefill({ conversation: { prefill } }: ClaudeRequest): string {
  return prefill.length > 1 || prefill === '{' ? prefill : '';
}

/** Returns a function that takes each text delta, and returns true once all later text would be truncated. */
export function createEndDetector(request: ClaudeRequest): (delta: string) => boolean {
  const { localStops, summary } = request;
  const overlap = Math.max(0, ...localStops.map((stop) => stop.length));
  let remainingLength = hasHeadroom(request)
    ? (summary.maxTokens + FRAMING_TOKENS) * MAX_CHARACTERS_PER_TOKEN
    : Infinity;
  // Skips a possibly repeated prefill. `buildModelResponse` still finds stop sequences in it if it is not one.
  let toSkip = getRepeatablePrefill(request).length;
  let tail = '';
  return (delta) => {
    const newText = delta.slice(toSkip);
    toSkip = Math.max(toSkip - delta.length, 0);
    tail = tail.slice(Math.max(tail.length - overlap, 0)) + newText;
    remainingLength -= newText.length;
    return remainingLength < 0 || localStops.some((stop) => tail.includes(stop));
  };
}

/** The index at which the text from `start` reaches `maxTokens`, or `Infinity` if the whole message is within it. */
function findTokenLimitIndex(message: MessageAccumulator, request: ClaudeRequest, start: number): number {
  if (!hasHeadroom(request)) return Infinity;
  const { text, toolCalls, tokens, thinkingTokens } = message;
  const { maxTokens } = request.summary;
  const written = text + Array.from(toolCalls.values(), ({ json }) => json).join('');
  const maxCount = message.hasExactUsage ? tokens.output - (thinkingTokens ?? 0) : Infinity;
  const count =
    message.hasExactUsage && thinkingTokens !== undefined ? maxCount : Math.min(maxCount, estimateTextTokens(written));
  if ((written.length - start) * count <= (maxTokens + FRAMING_TOKENS) * written.length) return Infinity;
  const end = start + Math.ceil((written.length * maxTokens) / count);
  // Not inside a short word or a surrogate pair: a one-token answer is usually a whole word.
  return end + (/^(?:[a-z]{1,8}|[\udc00-\udfff])/.exec(text.slice(end))?.[0].length ?? 0);
}

/** Reverses the request's adaptations: applies local stop sequences and `maxTokens`, and restores tool names. */
export function buildModelResponse(message: MessageAccumulator, request: ClaudeRequest): ModelResponse {
  const { tools } = request.conversation;
  const model = message.model ?? request.model.id;
  if (message.stopReason === 'refusal') {
    return { model, text: '', toolUses: [], stopReason: 'refusal', refusalCategory: message.refusalCategory };
  }
  const repeated = getRepeatablePrefill(request);
  const start = message.text.startsWith(repeated) ? repeated.length : 0;
  const truncateAt = (end: number | undefined, stopReason: string): ModelResponse => {
    return { model, text: message.text.slice(start, end), toolUses: [], stopReason };
  };
  const stopIndex = Math.min(
    ...request.localStops.map((stop) => message.text.indexOf(stop, start)).filter((at) => at >= 0),
  );
  const limitIndex = findTokenLimitIndex(message, request, start);
  if (stopIndex < limitIndex) return truncateAt(stopIndex, 'stopSequence');
  if (limitIndex < Infinity) return truncateAt(limitIndex, 'maxTokens');
  // A message has no stop reason only if Precis aborted the stream, at a stop sequence or at `maxTokens`.
  const reason = message.stopReason ?? (message.isComplete ? 'end_turn' : 'max_tokens');
  // A truncated tool call can still parse, so the stop reason decides whether the calls are complete.
  const hasCalls = message.toolCalls.size > 0 && (reason === 'tool_use' || reason === 'end_turn');
  if (!hasCalls) return truncateAt(undefined, STOP_REASONS[reason] ?? reason);
  const toolUses = Array.from(message.toolCalls.values(), ({ id, name, json }) => tools.toServer(id, name, json));
  return { ...truncateAt(undefined, 'toolUse'), toolUses };
}
