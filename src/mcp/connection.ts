import {
  type CallToolResult,
  type Client,
  type GetPromptResult,
  LOG_LEVEL_META_KEY,
  type ReadResourceResult,
  type RequestOptions,
} from '@modelcontextprotocol/client';
import PQueue from 'p-queue';
import { raceAbort } from '../common/abort.ts';
import type { JsonObject } from '../common/json.ts';
import type { ServerIdentity, ToolCall } from '../common/requestContext.ts';
import { getErrorMessage } from '../common/errors.ts';
import { toServerError } from './errorMapping.ts';
import { ClientFactory } from './clientFactory.ts';
import type { TransportConnector, ConnectionContext } from './connectionContext.ts';
import { LIST_KINDS, type ListItemTypes, readList } from './lists.ts';
import { PendingCall } from './pendingCall.ts';
import { hasServerErrorCode, ServerError } from './errors.ts';
import { runInputRequiredLoop } from './inputRequired.ts';
import type { ToolRequest } from './toolCaller.ts';

/** The maximum `setTimeout` delay, which disables the SDK's timeout. `PendingCall` has a pausable idle timeout. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export type CallOptions = Pick<ToolRequest, 'signal' | 'onProgress' | 'exclusive'> & { readonly call: ToolCall };

/** A connected server, in the legacy or the modern era. Methods reject with a `CodedError` or the abort reason. */
export class Connection {
  readonly #client: Client;
  readonly #clientFactory: ClientFactory;
  readonly #context: ConnectionContext;
  readonly #exclusiveQueue = new PQueue({ concurrency: 1 });
  /** Lists whose `list_changed` notifications may have been missed since the subscription was lost. */
  readonly #staleLists = new Set<keyof ListItemTypes>();
  #hasLostSubscription = false;

  static async open(
    connect: TransportConnector,
    context: ConnectionContext,
    onListsChanged: () => void,
  ): Promise<Connection> {
    const clientFactory = new ClientFactory(context, onListsChanged);
    try {
      const client = await connect((negotiation) => clientFactory.createClient(negotiation));
      context.lifetime.signal.throwIfAborted();
      return new Connection(client, clientFactory, context);
    } catch (error) {
      throw toServerError(error, context);
    }
  }

  private constructor(client: Client, clientFactory: ClientFactory, context: ConnectionContext) {
    this.#client = client;
    this.#clientFactory = clientFactory;
    this.#context = context;
    if (this.#isModern) this.#subscribeToLists();
  }

  get server(): ServerIdentity {
    return this.#context.server;
  }

  get protocolVersion(): string | undefined {
    return this.#client.getNegotiatedProtocolVersion();
  }

  get #isModern(): boolean {
    return this.#client.getProtocolEra() === 'modern';
  }

  /** Returns the cached list. A `list_changed` notification or a lost subscription invalidates the cache. */
  async list<Kind extends keyof ListItemTypes>(
    kind: Kind,
    signal: AbortSignal,
  ): Promise<readonly ListItemTypes[Kind][]> {
    // Resubscribing only on use prevents a loop with a server that drops every subscription.
    if (this.#hasLostSubscription) this.#subscribeToLists();
    if (this.#staleLists.delete(kind)) this.#clientFactory.lists[kind] = undefined;
    const lists: { [K in Kind]?: Promise<ListItemTypes[K][]> } = this.#clientFactory.lists;
    const list = (lists[kind] ??= readList(this.#client, kind, this.#context).catch((error: unknown) => {
      lists[kind] = undefined;
      throw error;
    }));
    return raceAbort(list, signal);
  }

  async callTool(name: string, args: JsonObject, options: CallOptions): Promise<CallToolResult> {
    // A tool may work although it is not listed, or although the list is malformed.
    const tools = await this.list('tools', options.signal).catch((error: unknown) => {
      if (hasServerErrorCode(error, 'serverError', 'listTooLong')) return [];
      throw error;
    });
    const toolDefinition = tools.find((tool) => tool.name === name);
    if (toolDefinition?.execution?.taskSupport === 'required') {
      throw new ServerError(this.#context.server.name, { code: 'toolNeedsTasks', tool: name });
    }
    const result = await this.#sendCall(options, (extra, request) =>
      this.#client.callTool({ name, arguments: args, ...extra }, { ...request, toolDefinition }),
    );
    // `null` is a value only under an output schema, which the transport does not know.
    if (result.structuredContent === null && !toolDefinition?.outputSchema) delete result.structuredContent;
    return result;
  }

  getPrompt(name: string, args: Record<string, string>, options: CallOptions): Promise<GetPromptResult> {
    return this.#sendCall(options, (extra, request) =>
      this.#client.getPrompt({ name, arguments: args, ...extra }, request),
    );
  }

  readResource(uri: string, options: CallOptions): Promise<ReadResourceResult> {
    return this.#sendCall(options, (extra, request) =>
      this.#client.readResource({ uri, ...extra }, { ...request, cacheMode: 'bypass' }),
    );
  }

  /** A no-op in the modern era, where a server requests the roots whenever it needs them. */
  notifyRootsChanged(): void {
    if (!this.#isModern) this.#client.sendRootsListChanged().catch((error: unknown) => this.#logError(error));
  }

  #sendCall<Result>(
    options: CallOptions,
    send: (extra: JsonObject, request: RequestOptions) => Promise<Result>,
  ): Promise<Result> {
    const run = async (): Promise<Result> => {
      const pendingCall = new PendingCall(options.call, this.#context, options.signal);
      const { signal } = pendingCall.lifetime;
      const request: RequestOptions = {
        signal,
        timeout: MAX_TIMER_MS,
        allowInputRequired: true,
        onprogress(progress) {
          pendingCall.resetIdleTimer();
          options.onProgress?.(progress);
        },
      };
      // In the modern era a server logs only for requests that set a log level.
      const logging = this.#isModern ? { _meta: { [LOG_LEVEL_META_KEY]: 'debug' } } : {};
      this.#clientFactory.pendingCalls.add(pendingCall);
      try {
        const { name } = this.#context.server;
        const rounds = runInputRequiredLoop(name, pendingCall, this.#clientFactory.requests, (more) =>
          send({ ...logging, ...more }, request),
        );
        return await raceAbort(rounds, signal);
      } catch (error) {
        throw signal.aborted ? signal.reason : toServerError(error, this.#context);
      } finally {
        this.#clientFactory.pendingCalls.delete(pendingCall);
        pendingCall.lifetime.end(new Error('The call has ended.'));
      }
    };
    return options.exclusive && !this.#isModern ? this.#exclusiveQueue.add(run, { signal: options.signal }) : run();
  }

  /** Not awaited, so that it adds no round trip to the start. */
  #subscribeToLists(): void {
    const { tools, prompts, resources } = this.#client.getServerCapabilities() ?? {};
    const filter = {
      toolsListChanged: tools?.listChanged,
      promptsListChanged: prompts?.listChanged,
      resourcesListChanged: resources?.listChanged,
    };
    if (!Object.values(filter).includes(true)) return;
    this.#hasLostSubscription = false;
    this.#client
      .listen(filter)
      .then(async ({ closed }) => {
        await closed;
        this.#hasLostSubscription = true;
        for (const kind of LIST_KINDS) this.#staleLists.add(kind);
      })
      .catch((error: unknown) => this.#logError(error));
  }

  #logError(error: unknown): void {
    if (!this.#context.lifetime.signal.aborted) this.#context.log.append('protocol', getErrorMessage(error));
  }
}
