import type { ToolCall } from '../common/requestContext.ts';
import { CancellationScope } from './cancellationScope.ts';
import { IDLE_TIMEOUT_MS } from './limits.ts';
import type { ConnectionContext } from './connectionContext.ts';
import { ServerError } from './errors.ts';

/** A call in progress. It ends on its response, on cancellation, or on the idle timeout. */
export class PendingCall {
  readonly lifetime = new CancellationScope();
  readonly call: ToolCall;
  readonly #idleTimer: NodeJS.Timeout;
  #pauseCount = 0;

  constructor(call: ToolCall, { server, host, lifetime }: ConnectionContext, signal: AbortSignal) {
    this.call = call;
    const timeoutMs = host.idleTimeoutMs ?? IDLE_TIMEOUT_MS;
    this.#idleTimer = setTimeout(() => {
      if (this.#pauseCount > 0) return;
      this.lifetime.end(new ServerError(server.name, { code: 'serverSilent', minutes: timeoutMs / 60_000 }));
    }, timeoutMs);
    this.lifetime.onEnd(() => clearTimeout(this.#idleTimer));
    this.lifetime.linkSignal(signal);
    this.lifetime.linkSignal(lifetime.signal);
  }

  resetIdleTimer(): void {
    if (!this.lifetime.signal.aborted) this.#idleTimer.refresh();
  }

  /** Pauses the idle timeout while the client handles a server request. Returns a function that resumes it. */
  pauseIdleTimer(): () => void {
    this.#pauseCount++;
    return () => {
      this.#pauseCount--;
      this.resetIdleTimer();
    };
  }
}
