import { setMaxListeners } from 'node:events';
import { onAbort } from '../common/abort.ts';

/** The lifetime of a connection or a call. It ends once, and `signal.reason` holds the cause. */
export class CancellationScope {
  readonly #controller = new AbortController();
  readonly #cleanups: Promise<unknown>[] = [];
  readonly signal = this.#controller.signal;

  constructor() {
    // Each pending call or request adds a listener, and there may be thousands.
    setMaxListeners(0, this.signal);
  }

  end(reason: unknown): void {
    this.#controller.abort(reason);
  }

  onEnd(cleanup: () => unknown): void {
    onAbort(this.signal, () => this.#cleanups.push(Promise.allSettled([cleanup()])));
  }

  /** Ends this scope with `signal.reason` when `signal` aborts. */
  linkSignal(signal: AbortSignal): void {
    this.onEnd(onAbort(signal, () => this.end(signal.reason)));
  }

  /** Resolves once the scope has ended and every `onEnd` callback has settled. */
  async waitForCleanup(): Promise<void> {
    await new Promise<void>((resolve) => onAbort(this.signal, resolve));
    await Promise.all(this.#cleanups);
  }
}
