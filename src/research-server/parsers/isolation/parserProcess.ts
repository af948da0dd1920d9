import { spawn, type ChildProcess } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import PQueue from 'p-queue';
import { onAbort, raceAbort } from '../../../common/abort.ts';
import type { ParsedDocument } from '../blockBuilder.ts';
import { ParseError } from '../errors.ts';
import { MAX_PROCESS_BYTES, PARSE_TIMEOUT_MS } from '../limits.ts';
import type { ParseRequest, ParseResponse } from './messages.ts';

/** `worker.ts` with its libraries, as Brotli in base64. The build defines it; the unbundled sources do not. */
declare const PARSER_WORKER_BUNDLE: string | undefined;

const IDLE_TIMEOUT_MS = 5000;

/**
 * The child's main thread stays responsive while its worker thread parses, so it can measure memory and notice that
 * the server has exited. A worker inside the server would not do: its `resourceLimits` exclude array buffers.
 */
const SUPERVISOR_SCRIPT = `
process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.once('message', ({ bundle, file, maxBytes }) => {
  const code = bundle && require('node:zlib').brotliDecompressSync(Buffer.from(bundle, 'base64')).toString();
  const resourceLimits = { maxOldGenerationSizeMb: maxBytes / 2 ** 20 * 0.7 };
  const worker = new (require('node:worker_threads').Worker)(code ?? file, { eval: !file, execArgv: [], resourceLimits });
  const reportOutOfMemory = () => process.send({ isOutOfMemory: true });
  worker.on('message', (response) => process.send(response));
  worker.on('error', (error) => (error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? reportOutOfMemory() : process.exit(1)));
  process.on('message', (request) => worker.postMessage(request));
  setInterval(() => process.memoryUsage.rss() > maxBytes && reportOutOfMemory(), 20);
});`;

function getWorkerSource(): { bundle: string } | { file: string } {
  return typeof PARSER_WORKER_BUNDLE === 'string'
    ? { bundle: PARSER_WORKER_BUNDLE }
    : { file: fileURLToPath(new URL('worker.ts', import.meta.url)) };
}

/** Parses one document at a time in a child process, which is killed at a limit, on cancellation and when idle. */
export class ParserProcess {
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #timeoutMs: number;
  readonly #maxBytes: number;
  #child: ChildProcess | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor({ timeoutMs = PARSE_TIMEOUT_MS, maxBytes = MAX_PROCESS_BYTES } = {}) {
    this.#timeoutMs = timeoutMs;
    this.#maxBytes = maxBytes;
  }

  /** @throws ParseError, the reason of `signal`, or the error of a child process that could not be started. */
  async parse(request: ParseRequest, signal: AbortSignal): Promise<ParsedDocument> {
    // The queue is not given `signal`, with which it would start the next request before this one has cleaned up.
    const response = await raceAbort(
      this.#queue.add(() => this.#sendRequest(request, signal)),
      signal,
    );
    if ('document' in response) return response.document;
    if ('error' in response) throw new ParseError(response.error.code, response.error.detail);
    throw new ParseError('oversized', `more than ${this.#maxBytes / 1e6} MB of memory`);
  }

  async #sendRequest(request: ParseRequest, signal: AbortSignal): Promise<ParseResponse> {
    signal.throwIfAborted();
    clearTimeout(this.#idleTimer);
    const child = this.#child?.connected ? this.#child : this.#start();
    const { promise, resolve, reject } = Promise.withResolvers<ParseResponse>();
    const onExit = (): void => reject(new ParseError('damaged', 'the parser crashed'));
    const onTimeout = (): void =>
      reject(new ParseError('oversized', `more than ${this.#timeoutMs / 1000} s of parsing`));
    // Only this timer keeps the server's event loop alive during the request.
    const timer = setTimeout(onTimeout, this.#timeoutMs);
    const removeAbortListener = onAbort(signal, () => reject(signal.reason));
    child.on('message', resolve).on('exit', onExit).on('error', reject);
    try {
      child.send(request);
      const response = await promise;
      if ('isOutOfMemory' in response) this.#stop();
      else this.#idleTimer = setTimeout(() => this.#stop(), IDLE_TIMEOUT_MS).unref();
      return response;
    } catch (error) {
      this.#stop();
      throw error;
    } finally {
      clearTimeout(timer);
      removeAbortListener();
      child.off('message', resolve).off('exit', onExit).off('error', reject);
    }
  }

  #start(): ChildProcess {
    const child = spawn(process.execPath, ['--eval', SUPERVISOR_SCRIPT], {
      // The server's standard output carries the protocol.
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      windowsHide: true,
    });
    // A write that is pending when the child is killed fails after its request has ended.
    child.on('error', () => {}).unref();
    child.channel?.unref();
    child.send({ ...getWorkerSource(), maxBytes: this.#maxBytes });
    return (this.#child = child);
  }

  #stop(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }
}
