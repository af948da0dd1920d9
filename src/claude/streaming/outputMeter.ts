import type { Anthropic } from '@anthropic-ai/sdk';
import { estimateDeltaTokens } from '../tokenEstimate.ts';

/** Until a rate is measured. The charge is then one to two times the bill at 50 to 100 tokens a second. */
const DEFAULT_TOKENS_PER_SECOND = 100;
/** Applied to a rate from the API's own count, which varies between responses. */
const RATE_MARGIN = 1.4;
/** A shorter interval measures buffering, not generation. */
const MIN_SAMPLE_MS = 250;
/** A longer interval between deltas is a stall, which would lower the measured rate. */
const MAX_DELTA_INTERVAL_MS = 200;
/** The model generates for this long before it learns of a disconnection. */
const DISCONNECT_LATENCY_MS = 100;
/** A thinking block that arrives faster than this was buffered, and counts as at least `BUFFERED_THINKING_TOKENS`. */
const BUFFERED_BLOCK_MS = 50;
const BUFFERED_THINKING_TOKENS = 128;
/** Past this without an event, a gateway may be buffering the output. */
const MAX_FIRST_EVENT_MS = 10_000;

/** How an attempt ended: with its last event, before it, or with a gateway's 502 or 504. */
export type AttemptEnd = 'complete' | 'interrupted' | 'gatewayError';

/** Bounds the output tokens of one attempt from its events and their timing, for when the API reports none. */
export class OutputMeter {
  readonly #canThink: boolean;
  readonly #sentAt = performance.now();
  #firstEventAt: number | undefined;
  #lastEventAt = 0;
  #thinkingStartedAt: number | undefined;
  #thinkingMs = 0;
  #minThinkingTokens = 0;
  #visibleTokens = 0;
  #firstDeltaTokens = 0;
  #lastDeltaAt: number | undefined;
  #visibleMs = 0;

  constructor(canThink: boolean) {
    this.#canThink = canThink;
  }

  applyEvent(event: Anthropic.RawMessageStreamEvent): void {
    const now = performance.now();
    if (this.#firstEventAt === undefined) this.#firstEventAt = this.#lastEventAt = now;
    if (event.type === 'content_block_start') {
      const block = event.content_block;
      if (block.type.endsWith('thinking')) this.#thinkingStartedAt = this.#lastEventAt;
      // A gateway may remove the thinking block, which leaves only its duration.
      else if (this.#canThink && this.#visibleTokens === 0) this.#thinkingMs += now - this.#lastEventAt;
      if (block.type === 'text') this.#addVisibleText(block.text, now);
      if (block.type === 'tool_use') this.#addVisibleText(block.id + block.name, now);
    } else if (event.type === 'content_block_delta') {
      const { delta } = event;
      if (delta.type === 'text_delta') this.#addVisibleText(delta.text, now);
      if (delta.type === 'input_json_delta') this.#addVisibleText(delta.partial_json, now);
      if (delta.type === 'thinking_delta') this.#minThinkingTokens += estimateDeltaTokens(delta.thinking || '');
    } else if (event.type === 'content_block_stop' && this.#thinkingStartedAt !== undefined) {
      const durationMs = now - this.#thinkingStartedAt;
      this.#thinkingMs += durationMs;
      this.#thinkingStartedAt = undefined;
      if (durationMs < BUFFERED_BLOCK_MS) {
        this.#minThinkingTokens = Math.max(this.#minThinkingTokens, BUFFERED_THINKING_TOKENS);
      }
    }
    this.#lastEventAt = now;
  }

  /** A rate for later attempts' `estimateOutput`, from the API's count for this one, if it lasted long enough. */
  measureRate(outputTokens: number): number | undefined {
    const durationMs = this.#lastEventAt - (this.#firstEventAt ?? Infinity);
    return durationMs < MIN_SAMPLE_MS ? undefined : (RATE_MARGIN * 1000 * outputTokens) / durationMs;
  }

  /** Output that was not seen is its duration times a rate: this stream's, else `priorRate`, else the default. */
  estimateOutput(end: AttemptEnd, priorRate = DEFAULT_TOKENS_PER_SECOND): number {
    const now = performance.now();
    const tokensPerMs = (this.#getVisibleRate() ?? priorRate) / 1000;
    if (this.#firstEventAt === undefined) {
      const generatingMs = now - this.#sentAt - (end === 'gatewayError' ? 0 : MAX_FIRST_EVENT_MS);
      return Math.ceil(Math.max(generatingMs, 0) * tokensPerMs);
    }
    const thinkingMs = this.#thinkingMs + now - (this.#thinkingStartedAt ?? now);
    const thinkingTokens = Math.max(thinkingMs * tokensPerMs, this.#minThinkingTokens);
    const hasOutput = this.#visibleTokens > 0 || this.#thinkingStartedAt !== undefined || thinkingTokens > 0;
    const inFlightTokens = end === 'complete' ? 0 : hasOutput ? DISCONNECT_LATENCY_MS * tokensPerMs : 1;
    return Math.ceil(this.#visibleTokens + thinkingTokens + inFlightTokens);
  }

  #addVisibleText(text: string | undefined, now: number): void {
    if (!text) return;
    this.#visibleTokens += estimateDeltaTokens(text);
    this.#firstDeltaTokens ||= this.#visibleTokens;
    this.#visibleMs += Math.min(now - (this.#lastDeltaAt ?? now), MAX_DELTA_INTERVAL_MS);
    this.#lastDeltaAt = now;
  }

  #getVisibleRate(): number | undefined {
    const durationMs = this.#visibleMs;
    return durationMs < MIN_SAMPLE_MS
      ? undefined
      : (1000 * (this.#visibleTokens - this.#firstDeltaTokens)) / durationMs;
  }
}
