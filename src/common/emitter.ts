export interface Subscription {
  dispose(): void;
}

/** Has the shape of `vscode.Event`, so the editor can use it as one. */
export type EventSubscriber<T> = (listener: (value: T) => void) => Subscription;

export class Emitter<T = void> {
  readonly #listeners = new Set<(value: T) => void>();

  readonly listen: EventSubscriber<T> = (listener) => {
    this.#listeners.add(listener);
    return { dispose: () => void this.#listeners.delete(listener) };
  };

  emit(value: T): void {
    for (const listener of this.#listeners) listener(value);
  }
}
