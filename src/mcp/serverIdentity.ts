import type { ServerIdentity } from '../common/requestContext.ts';
import { identifyUnresolvedServer } from './config/identity.ts';
import type { ServerHost } from './host.ts';
import type { ManagedServer } from './managedServer.ts';
import { resolveServer } from './start.ts';

/**
 * Identifies a server without starting it. A stdio server can be blocked even where it cannot start, such as with no
 * folder open. An HTTP server is identified by its URL, so `promptLevel` says whether to prompt for the URL's inputs.
 */
export async function getServerIdentity(
  { definition, state }: ManagedServer,
  host: ServerHost,
  promptLevel: 'nothing' | 'inputs',
): Promise<ServerIdentity> {
  if (state.kind === 'running') return state.connection.server;
  const { entry } = definition;
  const local = 'launch' in entry && entry.launch.type === 'stdio' ? entry.launch : undefined;
  try {
    return (await resolveServer(definition, host, local ? 'nothing' : promptLevel, new AbortController().signal))
      .server;
  } catch (error) {
    if (local) return identifyUnresolvedServer(definition, local);
    throw error;
  }
}
