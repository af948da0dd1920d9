import { Client, type VersionNegotiationOptions } from '@modelcontextprotocol/client';
import { CfWorkerJsonSchemaValidator } from '@modelcontextprotocol/client/validators/cf-worker';
import type { ConnectionContext } from './connectionContext.ts';
import type { ListItemTypes } from './lists.ts';
import type { PendingCall } from './pendingCall.ts';
import { ServerRequestHandler } from './serverRequests.ts';

/**
 * Creates SDK clients, and holds the state that their handlers need: a server may send requests during the
 * handshake.
 */
export class ClientFactory {
  readonly pendingCalls = new Set<PendingCall>();
  readonly requests: ServerRequestHandler;
  readonly lists: { -readonly [Kind in keyof ListItemTypes]?: Promise<ListItemTypes[Kind][]> } = {};
  readonly #context: ConnectionContext;
  readonly #onListsChanged: () => void;

  constructor(context: ConnectionContext, onListsChanged: () => void) {
    this.#onListsChanged = onListsChanged;
    this.#context = context;
    this.requests = new ServerRequestHandler(context);
  }

  createClient(versionNegotiation: VersionNegotiationOptions): Client {
    const { host, log } = this.#context;
    const client = new Client(
      { name: 'precis', title: 'Precis', version: host.clientVersion },
      {
        capabilities: { sampling: { tools: {} }, elicitation: { form: {}, url: {} }, roots: { listChanged: true } },
        versionNegotiation,
        // The default validator compiles each schema to code, which blocks the extension host.
        jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
      },
    );
    client.onerror = (error) => log.append('protocol', error.message);
    // The fallback handler receives requests unvalidated, so Precis can reject and log invalid ones itself.
    client.fallbackRequestHandler = (request, { mcpReq }) =>
      this.requests.handleLegacyRequest(request, [...this.pendingCalls], mcpReq.signal);
    client.setNotificationHandler('notifications/message', ({ params: { level, logger, data } }) => {
      log.append(level, `${logger ? `${logger}: ` : ''}${typeof data === 'string' ? data : JSON.stringify(data)}`);
    });
    client.setNotificationHandler('notifications/tools/list_changed', () => this.#invalidateLists('tools'));
    client.setNotificationHandler('notifications/prompts/list_changed', () => this.#invalidateLists('prompts'));
    client.setNotificationHandler('notifications/resources/list_changed', () =>
      this.#invalidateLists('resources', 'templates'),
    );
    return client;
  }

  #invalidateLists(...kinds: (keyof ListItemTypes)[]): void {
    if (kinds.every((kind) => !this.lists[kind])) return;
    for (const kind of kinds) this.lists[kind] = undefined;
    this.#onListsChanged();
  }
}
