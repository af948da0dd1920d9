import type { Anthropic } from '@anthropic-ai/sdk';

/** Slower than any model generates. */
const MIN_TOKENS_PER_SECOND = 20;

/** Fires when a stream has no event for `idleTimeoutMs`. Pings reset the SDK's own timeout, but are not events. */
export class EventTimeout {
  /** The timeout that expired, if one did. */
  expiredAfterMs: number | undefined;
  readonly #idleTimeoutMs: number;
  readonly #maxTokens: number;
  readonly #onExpired: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(idleTimeoutMs: number, maxTokens: number, onExpired: () => void) {
    this.#idleTimeoutMs = idleTimeoutMs;
    this.#maxTokens = maxTokens;
    this.#onExpired = onExpired;
    this.#startTimer(idleTimeoutMs);
  }

  applyEvent(event: Anthropic.RawMessageStreamEvent): void {
    if (event.type === 'content_block_start' && event.content_block.type !== 'text') {
      // Hidden thinking and buffered tool input have no events until they end, which `max_tokens` bounds.
      this.#startTimer(Math.max(this.#idleTimeoutMs, (1000 * this.#maxTokens) / MIN_TOKENS_PER_SECOND));
    } else if (event.type === 'content_block_delta') {
      this.#timer?.refresh();
    } else {
      this.#startTimer(this.#idleTimeoutMs);
    }
  }

  clear(): void {
    clearTimeout(this.#timer);
  }

  #startTimer(timeoutMs: number): void {
    this.clear();
    this.#timer = setTimeout(() => {
      this.expiredAfterMs = timeoutMs;
      this.#onExpired();
    }, timeoutMs);
  }
}
