import { randomUUID } from 'node:crypto';
import {
  type McpServerFactory,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';

const MAX_IDLE_SESSIONS = 200;

/** Sampling in the legacy era needs a session, and the SDK's own handler is stateless. */
export class LegacySessions {
  readonly #factory: McpServerFactory;
  /** Sessions with an open POST. They are never evicted, and each holds a socket, which bounds their number. */
  readonly #active = new Map<string, { transport: SessionTransport; requestCount: number }>();
  readonly #idle = new LRUCache<string, SessionTransport>({
    max: MAX_IDLE_SESSIONS,
    dispose: (transport, _, reason) => void (reason === 'evict' && transport.close()),
  });

  constructor(factory: McpServerFactory) {
    this.#factory = factory;
  }

  /** Protects a session from eviction until the returned function is called. */
  retainSession(id: string): () => void {
    const transport = this.#getTransport(id);
    if (!transport) return () => {};
    const session = this.#active.get(id) ?? { transport, requestCount: 0 };
    session.requestCount++;
    this.#active.set(id, session);
    this.#idle.delete(id);
    return () => {
      if (--session.requestCount === 0 && this.#active.delete(id)) this.#idle.set(id, transport);
    };
  }

  async handleRequest(request: Request, options?: { parsedBody?: unknown }): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    const transport = id === null ? await this.#createTransport() : this.#getTransport(id);
    if (transport) return transport.handleRequest(request, options);
    const error = { code: -32001, message: 'Session not found' };
    return Response.json({ jsonrpc: '2.0', id: null, error }, { status: 404 });
  }

  #getTransport(id: string): SessionTransport | undefined {
    return this.#active.get(id)?.transport ?? this.#idle.get(id);
  }

  async #createTransport(): Promise<SessionTransport> {
    const transport: SessionTransport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.#idle.set(id, transport),
      onsessionclosed: (id) => {
        this.#active.delete(id);
        this.#idle.delete(id);
      },
    });
    await (await this.#factory({ era: 'legacy' })).connect(transport);
    return transport;
  }
}
