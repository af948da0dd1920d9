import type { ReviewEdits, SamplingPrompt } from '../../sampling/prompt.ts';
import { getPageValue, setPageValue, postToHost } from '../host.ts';

// A hidden webview is destroyed without notice, so edits are posted immediately unless they exceed this length.
const MAX_IMMEDIATE_LENGTH = 100_000;
const THROTTLE_MS = 250;

/** The user's edits to one request or its response, persisted in the webview state. */
export class EditBuffer {
  static readonly #unsent = new Set<EditBuffer>();
  static #timer: ReturnType<typeof setTimeout> | undefined;

  readonly #request: string;
  readonly #stateKey: string;
  #edits: ReviewEdits;

  constructor(request: string, editing: 'prompt' | 'answer') {
    this.#request = request;
    this.#stateKey = `${editing} ${request}`;
    this.#edits = getPageValue<ReviewEdits>(this.#stateKey) ?? {};
  }

  static flushAll(): void {
    clearTimeout(EditBuffer.#timer);
    EditBuffer.#timer = undefined;
    for (const revision of EditBuffer.#unsent) {
      setPageValue(revision.#stateKey, revision.#edits);
      postToHost({ type: 'revise', request: revision.#request, edits: revision.#edits });
    }
    EditBuffer.#unsent.clear();
  }

  get edits(): ReviewEdits {
    return this.#edits;
  }

  /** While an edited text is empty, the last prompt that contained every edited text. */
  get wholePrompt(): SamplingPrompt | undefined {
    return getPageValue<SamplingPrompt>(`${this.#stateKey} whole`);
  }

  set wholePrompt(prompt: SamplingPrompt | undefined) {
    if (prompt !== this.wholePrompt) setPageValue(`${this.#stateKey} whole`, prompt);
  }

  change(changes: ReviewEdits): void {
    this.#edits = { ...this.#edits, ...changes };
    EditBuffer.#unsent.add(this);
    const length = Object.values(this.#edits.texts ?? {}).reduce((sum, text) => sum + text.length, 0);
    if (length <= MAX_IMMEDIATE_LENGTH) EditBuffer.flushAll();
    else EditBuffer.#timer ??= setTimeout(() => EditBuffer.flushAll(), THROTTLE_MS);
  }

  /** A reverted text is also sent, since the extension host applies edits cumulatively. */
  changeText(key: string, text: string): void {
    this.change({ texts: { ...this.#edits.texts, [key]: text } });
  }
}
