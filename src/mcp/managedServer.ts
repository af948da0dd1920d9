import { raceAbort } from '../common/abort.ts';
import type { ServerDefinition } from './config/definition.ts';
import type { Connection } from './connection.ts';
import type { ServerHost } from './host.ts';
import { computeDigest } from './json.ts';
import { CancellationScope } from './cancellationScope.ts';
import { hasServerErrorCode, ServerError } from './errors.ts';
import { startServer } from './start.ts';

export type ServerState =
  | { readonly kind: 'stopped' | 'starting' }
  | { readonly kind: 'running'; readonly connection: Connection }
  | { readonly kind: 'failed'; readonly error: unknown };

/** `useConnection` retries once after `sessionExpired`. */
type EndCode = 'serverStopped' | 'sessionExpired';

/** One start of a server. After its definition changes, it runs until `referenceCount` is 0. */
interface ServerInstance {
  readonly lifetime: CancellationScope;
  readonly ready: Promise<Connection>;
  referenceCount: number;
}

/** A configured server. It starts on first use, and never restarts automatically. */
export class ManagedServer {
  readonly #host: ServerHost;
  readonly #onChange: () => void;
  readonly #instances = new Set<ServerInstance>();
  #definition: ServerDefinition;
  #state: ServerState = { kind: 'stopped' };
  #current: ServerInstance | undefined;

  constructor(definition: ServerDefinition, host: ServerHost, onChange: () => void) {
    this.#definition = definition;
    this.#host = host;
    this.#onChange = onChange;
  }

  get definition(): ServerDefinition {
    return this.#definition;
  }

  get state(): ServerState {
    return this.#state;
  }

  redefine(definition: ServerDefinition): void {
    const hasChanged = computeDigest(definition) !== computeDigest(this.#definition);
    this.#definition = definition;
    // A start that is awaiting approval or its handshake is retried with the new definition.
    if (hasChanged) this.retire('sessionExpired');
  }

  /** Lets pending calls finish, and makes the next use start a new instance. A start in progress ends with `code`. */
  retire(code: EndCode = 'serverStopped'): void {
    const instance = this.#current;
    const wasStarting = this.#state.kind === 'starting';
    this.#current = undefined;
    this.#setState({ kind: 'stopped' });
    if (instance && wasStarting) this.#endInstance(instance, code);
    else if (instance?.referenceCount === 0) this.#endInstance(instance, 'serverStopped');
  }

  async useConnection<T>(signal: AbortSignal, work: (connection: Connection) => Promise<T>): Promise<T> {
    try {
      return await this.#useOnce(signal, work);
    } catch (error) {
      // The request was not executed, so a retry is safe.
      if (hasServerErrorCode(error, 'sessionExpired')) return this.#useOnce(signal, work);
      throw error;
    }
  }

  async stop(): Promise<void> {
    const instances = [...this.#instances];
    for (const instance of instances) this.#endInstance(instance, 'serverStopped');
    this.#setState({ kind: 'stopped' });
    await Promise.all(instances.map(({ lifetime }) => lifetime.waitForCleanup()));
  }

  async #useOnce<T>(signal: AbortSignal, work: (connection: Connection) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const instance = (this.#current ??= this.#start());
    instance.referenceCount++;
    try {
      return await work(await raceAbort(instance.ready, signal));
    } catch (error) {
      if (instance === this.#current && hasServerErrorCode(error, 'sessionExpired')) this.retire();
      throw error;
    } finally {
      const isCurrent = instance === this.#current && this.#state.kind === 'running';
      if (--instance.referenceCount === 0 && !isCurrent) this.#endInstance(instance, 'serverStopped');
    }
  }

  #start(): ServerInstance {
    const lifetime = new CancellationScope();
    // A process that is still exiting may hold a port or a lock that the new one needs.
    const pendingCleanups = [...this.#instances]
      .filter((old) => old.lifetime.signal.aborted)
      .map((old) => old.lifetime.waitForCleanup());
    const starting = Promise.all(pendingCleanups).then(() =>
      startServer(this.#definition, this.#host, lifetime, this.#onChange),
    );
    const instance: ServerInstance = { lifetime, ready: raceAbort(starting, lifetime.signal), referenceCount: 0 };
    this.#instances.add(instance);
    this.#setState({ kind: 'starting' });
    instance.ready.then(
      (connection) => instance === this.#current && this.#setState({ kind: 'running', connection }),
      (error: unknown) => lifetime.end(error),
    );
    lifetime.onEnd(() => {
      if (instance !== this.#current) return;
      this.#current = undefined;
      const error: unknown = lifetime.signal.reason;
      const hasFailed = !hasServerErrorCode(error, 'serverStopped', 'startCancelled');
      this.#setState(hasFailed ? { kind: 'failed', error } : { kind: 'stopped' });
    });
    void lifetime.waitForCleanup().then(() => this.#instances.delete(instance));
    return instance;
  }

  #endInstance(instance: ServerInstance, code: EndCode): void {
    instance.lifetime.end(new ServerError(this.#definition.name, { code }));
  }

  #setState(state: ServerState): void {
    this.#state = state;
    this.#onChange();
  }
}
