import type { Client, JSONRPCMessage, RequestId, Transport } from '@modelcontextprotocol/client';
import { raceAbort } from '../../../common/abort.ts';
import type { StdioConfig } from '../../config/definition.ts';
import { isRequest } from '../../json.ts';
import {
  type TransportConnector,
  HANDSHAKE_OPTIONS,
  type ConnectionContext,
  type CreateClient,
} from '../../connectionContext.ts';
import { hasServerErrorCode } from '../../errors.ts';
import { ServerProcess } from './process.ts';

type KnownEra = 'legacy' | 'modern' | undefined;

/** The timeout of the `server/discover` probe, after which the legacy handshake is tried. */
const PROBE_TIMEOUT_MS = 3000;
const MODERN_PROBE_TIMEOUT_MS = 20_000;

/** The transport of one handshake attempt. Closing it leaves the process running for the next attempt. */
class PipeTransport implements Transport {
  // The SDK detects stdio by these two properties, and then treats an unanswered probe as the legacy era.
  readonly pid = null;
  readonly stderr = null;
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  probe: 'unsent' | 'ignored' | 'refused' | 'answered' = 'unsent';
  readonly #process: ServerProcess;
  #probeId: RequestId | undefined;
  #isClosed = false;

  constructor(process: ServerProcess) {
    this.#process = process;
  }

  async start(): Promise<void> {
    this.#process.onMessage = (message) => {
      if (!('method' in message) && message.id === this.#probeId)
        this.probe = 'result' in message ? 'answered' : 'refused';
      this.onmessage?.(message);
    };
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.#isClosed) return;
    if (isRequest(message) && message.method === 'server/discover') {
      this.#probeId = message.id;
      this.probe = 'ignored';
    }
    this.#process.send(message);
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.onclose?.();
  }
}

/** Spawns the server immediately, and returns a connector that performs the handshake. */
export function createStdioConnector(
  launch: StdioConfig,
  context: ConnectionContext,
  knownEra: KnownEra,
): TransportConnector {
  let process = new ServerProcess(launch, context);
  const storedEra = context.stateStore.openEra(context.server.identity);
  const cachedEra = knownEra ?? storedEra.read();
  let probe: PipeTransport['probe'] = 'unsent';

  async function performHandshake(createClient: CreateClient, era: KnownEra): Promise<Client> {
    const { lifetime } = process;
    lifetime.signal.throwIfAborted();
    const timeoutMs = era === 'modern' ? MODERN_PROBE_TIMEOUT_MS : PROBE_TIMEOUT_MS;
    const client = createClient(era === 'legacy' ? { mode: 'legacy' } : { mode: 'auto', probe: { timeoutMs } });
    const transport = new PipeTransport(process);
    lifetime.onEnd(() => transport.close());
    try {
      await raceAbort(client.connect(transport, HANDSHAKE_OPTIONS), lifetime.signal);
      return client;
    } finally {
      if (transport.probe !== 'unsent') probe = transport.probe;
    }
  }

  async function negotiateEra(createClient: CreateClient, era: KnownEra): Promise<Client> {
    try {
      return await performHandshake(createClient, era);
    } catch (error) {
      // A slow start is indistinguishable from an ignored probe, and a modern server then rejects `initialize`.
      if (!process.lifetime.signal.aborted && probe !== 'refused') return performHandshake(createClient, 'modern');
      if (!hasServerErrorCode(error, 'serverExited') || probe === 'unsent' || probe === 'answered' || knownEra)
        throw error;
      await process.lifetime.waitForCleanup();
      context.lifetime.signal.throwIfAborted();
      context.log.writeUnthrottled(
        'The server exited on the server/discover probe. Restarting it with the legacy handshake.',
      );
      probe = 'ignored';
      process = new ServerProcess(launch, context);
      return performHandshake(createClient, 'legacy');
    }
  }

  return async (createClient) => {
    const saved = await cachedEra;
    const previousEra = saved === 'legacy' || saved === 'modern' ? saved : undefined;
    const client = await negotiateEra(createClient, previousEra);
    const { signal } = process.lifetime;
    // The abort reason must be set before the SDK rejects pending calls with a generic "Connection closed".
    context.lifetime.linkSignal(signal);
    // A rejected probe is cheap to repeat, and the server may be upgraded, so that era is not cached.
    const detectedEra = ({ unsent: previousEra, ignored: 'legacy', answered: 'modern', refused: undefined } as const)[
      probe
    ];
    if (detectedEra !== previousEra && !knownEra)
      storedEra.write(detectedEra ?? '').catch((error: unknown) => context.log.writeUnthrottled(String(error)));
    return client;
  };
}
