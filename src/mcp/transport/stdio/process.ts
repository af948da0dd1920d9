import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import spawn from 'cross-spawn';
import { readLines } from '../../../common/lines.ts';
import { hasErrorCode, getErrorMessage } from '../../../common/errors.ts';
import type { StdioConfig } from '../../config/definition.ts';
import { isRequest } from '../../json.ts';
import { CancellationScope } from '../../cancellationScope.ts';
import { MAX_MESSAGE_BYTES, MAX_NESTING, MEGABYTE } from '../../limits.ts';
import type { ConnectionContext } from '../../connectionContext.ts';
import { ServerError, type ServerErrorDetails } from '../../errors.ts';
import { buildChildEnvironment } from './environment.ts';
import { readMessage } from './messages.ts';
import { LEADS_GROUP, superviseTree } from './processTree.ts';

const MAX_LOG_LINE_BYTES = 64 * 1024;
const LAST_STDERR_LINES = 30;
const MAX_UNREAD_MESSAGES = 50_000;
const MAX_UNREAD_BYTES = 256 * MEGABYTE;
/** A descendant can keep the pipes open after the server exits. */
const LAST_OUTPUT_WAIT_MS = 1000;

/** The child process of a stdio server. It does not import the SDK, so the server boots while that loads. */
export class ServerProcess {
  readonly lifetime = new CancellationScope();
  onMessage: ((message: JSONRPCMessage) => void) | undefined;
  readonly #context: ConnectionContext;
  readonly #child: ChildProcess | undefined;
  readonly #lastStderr: Buffer[] = [];
  #unreadCount = 0;
  #hasReceivedMessage = false;

  constructor(launch: StdioConfig, context: ConnectionContext) {
    this.#context = context;
    const env = buildChildEnvironment(context.host.getEnvironment().environment, launch.env);
    const failLaunch = (error: unknown): void => this.#fail(classifySpawnError(error, launch, env, context));
    context.lifetime.onEnd(() => {
      this.lifetime.end(context.lifetime.signal.reason);
      return this.lifetime.waitForCleanup();
    });
    try {
      this.#child = spawn(launch.command, launch.args, {
        cwd: launch.cwd,
        env,
        detached: LEADS_GROUP,
        windowsHide: true,
      });
      this.#child.on('error', failLaunch);
      this.#watch(this.#child);
    } catch (error) {
      failLaunch(error);
    }
  }

  send(message: JSONRPCMessage): void {
    const stdin = this.#child?.stdin;
    if (!stdin?.writable) return;
    if (++this.#unreadCount > MAX_UNREAD_MESSAGES || stdin.writableLength > MAX_UNREAD_BYTES) {
      this.#fail({ code: 'serverNotReading' });
    } else {
      // Each write wakes the server, so the messages of one event loop iteration are batched.
      if (stdin.writableCorked === 0) {
        stdin.cork();
        void setImmediate().then(() => stdin.uncork());
      }
      stdin.write(`${JSON.stringify(message)}\n`, () => this.#unreadCount--);
    }
  }

  #watch(child: ChildProcess): void {
    const { pid, stdin, stdout, stderr } = child;
    // A broken pipe means that the server is exiting, and the `exit` event reports the cause.
    stdin?.on('error', () => {});
    if (pid === undefined || !stdout || !stderr) return;
    const output = Promise.allSettled([
      readLines(stdout, {
        maxBytes: MAX_MESSAGE_BYTES,
        onLine: (line) => this.#readStdout(line),
        onOverflow: () => this.#fail({ code: 'messageTooLarge', megabytes: MAX_MESSAGE_BYTES / MEGABYTE }),
      }),
      readLines(stderr, {
        maxBytes: MAX_LOG_LINE_BYTES,
        onLine: (line) => this.#readStderr(line),
        onOverflow: (start) => this.#readStderr(Buffer.concat(start)),
      }),
    ]);
    const reportExit = async (exit: string): Promise<void> => {
      await Promise.race([output, sleep(LAST_OUTPUT_WAIT_MS, undefined, { ref: false })]);
      // Lets a response that arrived just before the exit reach its caller.
      await setImmediate();
      const lines = this.#lastStderr.map((line) => this.#context.log.sanitize(decodeLogLine(line)));
      this.#fail({ code: 'serverExited', exit, stderr: lines.filter(Boolean) });
    };
    child.once('exit', (code, signal) => void reportExit(String(code ?? signal)));
    const endTree = superviseTree(child, pid);
    this.lifetime.onEnd(async () => {
      await endTree();
      for (const pipe of [stdin, stdout, stderr]) pipe?.destroy();
    });
  }

  #readStdout(line: Buffer): 'request' | undefined {
    if (this.lifetime.signal.aborted) return undefined;
    const inbound = readMessage(line, !this.#hasReceivedMessage);
    if (inbound === 'tooDeep') {
      this.#fail({ code: 'messageTooDeep', limit: MAX_NESTING });
      return undefined;
    }
    const { message, reply } = inbound;
    if (reply) this.send(reply);
    if (!message) {
      this.#context.log.append('stdout', decodeLogLine(line));
      return undefined;
    }
    this.#hasReceivedMessage = true;
    this.onMessage?.(message);
    return isRequest(message) ? 'request' : undefined;
  }

  #readStderr(line: Buffer): undefined {
    if (this.#lastStderr.push(line) > LAST_STDERR_LINES) this.#lastStderr.shift();
    this.#context.log.append('stderr', decodeLogLine(line));
  }

  #fail(details: ServerErrorDetails): void {
    this.lifetime.end(new ServerError(this.#context.server.name, details));
  }
}

function decodeLogLine(line: Buffer): string {
  return line.toString('utf8', 0, MAX_LOG_LINE_BYTES).trimEnd();
}

function classifySpawnError(
  error: unknown,
  launch: StdioConfig,
  env: Record<string, string>,
  { log }: ConnectionContext,
): ServerErrorDetails {
  if (!hasErrorCode(error, 'ENOENT')) return { code: 'launchFailed', detail: log.sanitize(getErrorMessage(error)) };
  if (launch.cwd !== undefined && !existsSync(launch.cwd)) return { code: 'folderNotFound', folder: launch.cwd };
  return { code: 'programNotFound', command: log.sanitize(launch.command), path: env.PATH ?? env.Path ?? '' };
}
