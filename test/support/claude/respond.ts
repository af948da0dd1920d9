import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { sendError, sendJson, type ResponseOptions } from './script.ts';
import type { ComposedReply } from './reply.ts';
import type { Json } from './rules.ts';

export interface MockResponse extends ComposedReply {
  model: string;
  inputTokens: number;
  tokensPerSecond: number;
  /** Bills output tokens as they are written. */
  onTokens(count: number): void;
}

function buildMessage({ model, inputTokens }: MockResponse): Json {
  const usage = {
    input_tokens: inputTokens,
    output_tokens: 1,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
  };
  return { id: 'msg_mock', type: 'message', role: 'assistant', model, content: [], stop_reason: null, usage };
}

function buildMessageDelta({ blocks, stopReason, stopSequence, refusalCategory }: MockResponse): Json {
  const details =
    stopReason === 'refusal' ? { type: 'refusal', category: refusalCategory ?? null, explanation: null } : null;
  const thinking = blocks[0]?.start.type === 'thinking' ? blocks[0].tokens.length : 0;
  return {
    delta: { stop_reason: stopReason, stop_sequence: stopSequence, stop_details: details },
    usage: {
      output_tokens: blocks.reduce((sum, { tokens }) => sum + tokens.length, 0),
      output_tokens_details: { thinking_tokens: thinking },
    },
  };
}

export async function sendMessage(
  response: ServerResponse,
  answer: MockResponse,
  gatewayStatus?: number,
): Promise<void> {
  const message = buildMessage(answer);
  const { delta, usage } = buildMessageDelta(answer);
  if (answer.tokensPerSecond < Infinity) await sleep((1000 * usage.output_tokens) / answer.tokensPerSecond);
  answer.onTokens(usage.output_tokens);
  if (gatewayStatus) return sendError(response, { status: gatewayStatus, type: 'api_error', message: 'Gateway error' });
  const content = answer.blocks.map(({ start, tokens }) => {
    if (start.type === 'text') return { ...start, text: tokens.join('') };
    const isWholeCall = start.type === 'tool_use' && answer.stopReason !== 'max_tokens';
    return isWholeCall ? { ...start, input: JSON.parse(tokens.join('')) } : start;
  });
  sendJson(response, 200, { ...message, ...delta, content, usage: { ...message.usage, ...usage } });
}

function buildDelta(type: string, text: string): Json {
  if (type === 'thinking') return { type: 'thinking_delta', thinking: text };
  return type === 'text' ? { type: 'text_delta', text } : { type: 'input_json_delta', partial_json: text };
}

/** Each event with the number of tokens that it holds. Unpaced, a block comes as two halves. */
function* generateEvents(answer: MockResponse): Generator<[event: Json, tokens: number]> {
  yield [{ type: 'message_start', message: buildMessage(answer) }, 0];
  for (const [index, { start, tokens }] of answer.blocks.entries()) {
    yield [{ type: 'content_block_start', index, content_block: start }, 0];
    const size = answer.tokensPerSecond < Infinity ? 1 : Math.ceil(tokens.length / 2);
    for (let at = 0; at < tokens.length; at += size) {
      const piece = tokens.slice(at, at + size);
      yield [{ type: 'content_block_delta', index, delta: buildDelta(start.type, piece.join('')) }, piece.length];
    }
    yield [{ type: 'content_block_stop', index }, 0];
  }
  yield [{ type: 'message_delta', ...buildMessageDelta(answer) }, 0];
  yield [{ type: 'message_stop' }, 0];
}

const PING_INTERVAL_MS = 50;

function formatEvent(event: Json, { omitUsage, hideThinking }: ResponseOptions = {}): string {
  if (hideThinking && event.delta?.type === 'thinking_delta') return formatEvent({ type: 'ping' });
  return `event: ${event.type}\ndata: ${JSON.stringify(event, omitUsage ? (key, value) => (key === 'usage' ? undefined : value) : undefined)}\n\n`;
}

export async function sendStream(response: ServerResponse, answer: MockResponse, step: ResponseOptions): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const events = [...generateEvents(answer)];
  const written = events.filter(([{ delta }, tokens]) => tokens > 0 && delta.type !== 'thinking_delta');
  const midpoint = written[Math.ceil(written.length / 2) - 1] ?? events[0];
  const startedAt = performance.now();
  let tokensSent = 0;
  let pending = '';
  const flush = (): Promise<unknown> => {
    const text = pending;
    pending = '';
    return Promise.race([new Promise((resolve) => response.write(text, resolve)), closed]);
  };
  const closed = once(response, 'close');
  for (const entry of events) {
    const [event, tokens] = entry;
    tokensSent += tokens;
    const wait = startedAt + (1000 * tokensSent) / answer.tokensPerSecond - performance.now();
    if (wait > 0) await Promise.all([flush(), sleep(wait)]);
    if (response.destroyed) return;
    answer.onTokens(tokens);
    pending += formatEvent(event, step);
    if (entry !== midpoint || !(step.fault || step.pauseUntil)) continue;
    await flush();
    await step.pauseUntil;
    if (step.fault === 'drop') response.destroy();
    if (step.fault === 'cut') response.end();
    if (step.fault === 'streamError') {
      response.end(formatEvent({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }));
    }
    if (step.fault === 'pings') {
      const timer = setInterval(() => response.write(formatEvent({ type: 'ping' })), PING_INTERVAL_MS);
      await closed;
      clearInterval(timer);
    }
    if (step.fault) return;
  }
  response.end(pending);
}
