import type { Client, VersionNegotiationOptions } from '@modelcontextprotocol/client';
import type { ServerIdentity } from '../common/requestContext.ts';
import type { ServerHost } from './host.ts';
import type { CancellationScope } from './cancellationScope.ts';
import { START_TIMEOUT_MS } from './limits.ts';
import type { ServerLog } from './log.ts';
import type { ServerStateStore } from './stateStore.ts';

/** The dependencies shared by the transport, authorization and request handlers of one connection. */
export interface ConnectionContext {
  readonly server: ServerIdentity;
  readonly host: ServerHost;
  readonly stateStore: ServerStateStore;
  readonly log: ServerLog;
  readonly lifetime: CancellationScope;
}

/** Creates a client with its request handlers set. Each handshake attempt needs a new one. */
export type CreateClient = (negotiation: VersionNegotiationOptions) => Client;

/** Connects over one transport type, and negotiates the protocol version. */
export type TransportConnector = (createClient: CreateClient) => Promise<Client>;

export const HANDSHAKE_OPTIONS = { timeout: START_TIMEOUT_MS };
