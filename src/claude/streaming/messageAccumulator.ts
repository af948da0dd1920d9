import type { Anthropic } from '@anthropic-ai/sdk';
import type { TokenCounts } from '../models/modelTable.ts';

/** Accumulates the stream events of one message. */
export class MessageAccumulator {
  model: string | undefined;
  text = '';
  /** By their index in the message. */
  readonly toolCalls = new Map<number, { id: string; name: string; json: string }>();
  stopReason: string | undefined;
  refusalCategory: string | undefined;
  isComplete = false;
  tokens: TokenCounts = { input: 0, output: 0 };
  thinkingTokens: number | undefined;
  hasFinalUsage = false;

  /** Cached tokens included. 0 until the API reports them. */
  get inputTokens(): number {
    const { input, cacheRead = 0, cacheWrite = 0 } = this.tokens;
    return input + cacheRead + cacheWrite;
  }

  /** Whether `tokens` is the API's final count. A gateway may give none. */
  get hasExactUsage(): boolean {
    return this.hasFinalUsage && this.inputTokens > 0;
  }

  /** Returns the text that the event adds. */
  applyEvent(event: Anthropic.RawMessageStreamEvent): string {
    if (event.type === 'content_block_delta') {
      const { delta } = event;
      if (delta.type === 'text_delta') return this.#addText(delta.text);
      const call = this.toolCalls.get(event.index);
      if (call && delta.type === 'input_json_delta') call.json += delta.partial_json;
    } else if (event.type === 'content_block_start') {
      const block = event.content_block;
      if (block.type === 'text') return this.#addText(block.text);
      if (block.type === 'tool_use') this.toolCalls.set(event.index, { id: block.id, name: block.name, json: '' });
    } else if (event.type === 'message_start') {
      this.model = event.message.model;
      this.#applyUsage(event.message.usage);
    } else if (event.type === 'message_delta') {
      this.stopReason = event.delta.stop_reason ?? this.stopReason;
      this.refusalCategory = parseCategory(event.delta.stop_details?.category) ?? this.refusalCategory;
      this.hasFinalUsage = this.#applyUsage(event.usage);
    } else if (event.type === 'message_stop') {
      this.isComplete = true;
    }
    return '';
  }

  #addText(delta = ''): string {
    this.text += delta;
    return delta;
  }

  /** Token counts are cumulative. Returns whether `usage` includes the output count. */
  #applyUsage(usage: Partial<Anthropic.MessageDeltaUsage> | undefined): boolean {
    const { input, output, cacheWrite, cacheRead } = this.tokens;
    this.tokens = {
      input: parseCount(usage?.input_tokens) || input,
      output: parseCount(usage?.output_tokens) ?? output,
      cacheWrite: parseCount(usage?.cache_creation_input_tokens) ?? cacheWrite,
      cacheRead: parseCount(usage?.cache_read_input_tokens) ?? cacheRead,
    };
    this.thinkingTokens = parseCount(usage?.output_tokens_details?.thinking_tokens);
    // A gateway that does not count may report 0.
    return this.tokens.output > 0
      ? Boolean(parseCount(usage?.output_tokens))
      : usage?.output_tokens === 0 && this.text === '';
  }
}

/** The category reaches the server and the UI, so only an identifier is accepted. */
function parseCategory(value: unknown): string | undefined {
  return typeof value === 'string' && /^[\w-]{1,64}$/.test(value) ? value : undefined;
}

function parseCount(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 ? value : undefined;
}
