import { onAbort } from '../../../common/abort.ts';

interface OpenPrompt<T> {
  readonly result: Promise<T | undefined>;
  readonly controller: AbortController;
  waiterCount: number;
}

/** One input box for concurrent callers, which closes when the last of them is aborted. */
export class SharedPrompt<T> {
  #open: OpenPrompt<T> | undefined;

  /** Calls `show` unless the box is open. Resolves to `undefined` if the box is dismissed or `signal` aborts. */
  async join(show: (signal: AbortSignal) => Promise<T | undefined>, signal?: AbortSignal): Promise<T | undefined> {
    if (!this.#open) {
      const controller = new AbortController();
      this.#open = { result: show(controller.signal), controller, waiterCount: 0 };
    }
    const open = this.#open;
    const aborted = Promise.withResolvers<undefined>();
    const stopListening = signal && onAbort(signal, () => aborted.resolve(undefined));
    open.waiterCount++;
    try {
      return await Promise.race([open.result, aborted.promise]);
    } finally {
      stopListening?.();
      if (--open.waiterCount === 0) {
        this.#open = undefined;
        open.controller.abort();
      }
    }
  }
}
