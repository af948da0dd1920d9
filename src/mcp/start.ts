import { raceAbort } from '../common/abort.ts';
import { getErrorMessage } from '../common/errors.ts';
import { formatCommandLine } from './config/commandLine.ts';
import type { ServerDefinition } from './config/definition.ts';
import { prepareConfig, type PreparedConfig, type ResolvedConfig } from './config/resolve.ts';
import type { Connection } from './connection.ts';
import type { ServerHost } from './host.ts';
import type { CancellationScope } from './cancellationScope.ts';
import { START_TIMEOUT_MS } from './limits.ts';
import type { ConnectionContext } from './connectionContext.ts';
import { ServerLog } from './log.ts';
import { ServerStateStore } from './stateStore.ts';
import { ConfigError, ServerError } from './errors.ts';
import { createStdioConnector } from './transport/stdio/connect.ts';

/** Which prompts may be shown: none, those for missing inputs, or those and the approval dialog. */
type PromptLevel = 'nothing' | 'inputs' | 'consent';

export async function resolveServer(
  definition: ServerDefinition,
  host: ServerHost,
  promptLevel: PromptLevel,
  signal: AbortSignal,
): Promise<ResolvedConfig> {
  const { name, source, inputs } = definition;
  const stateStore = new ServerStateStore(host, definition);
  try {
    const prepared = await prepareConfig(definition, host.getEnvironment());
    if (promptLevel === 'consent' && source.kind === 'workspace')
      await obtainApproval(definition, prepared, host, signal);
    const inputValues = new Map<string, string>();
    for (const input of inputs) {
      const storedValue = stateStore.openInput(input.id);
      const last = await storedValue.read();
      const isOffered = input.type !== 'pickString' || input.options.some(({ value }) => value === last);
      const saved = isOffered ? last : undefined;
      const answer = saved ?? (promptLevel === 'nothing' ? undefined : await host.promptForInput(name, input, signal));
      signal.throwIfAborted();
      if (answer === undefined) throw new ServerError(name, { code: 'startCancelled' });
      if (saved === undefined) await storedValue.write(answer);
      inputValues.set(input.id, answer);
    }
    return prepared.complete(inputValues);
  } catch (error) {
    throw error instanceof ConfigError
      ? new ServerError(name, { code: 'badServerEntry', configError: error.details })
      : error;
  }
}

async function obtainApproval(
  definition: ServerDefinition,
  prepared: PreparedConfig,
  host: ServerHost,
  signal: AbortSignal,
): Promise<void> {
  const storedValue = new ServerStateStore(host, definition).openApproval();
  if ((await storedValue.read()) === prepared.approvalDigest) return;
  // A modal dialog cannot be closed programmatically, so none is opened after an abort.
  signal.throwIfAborted();
  if (!(await raceAbort(host.approveStart(definition, prepared.displayConfig), signal))) {
    throw new ServerError(definition.name, { code: 'startCancelled' });
  }
  // If the write fails, the user is prompted again at the next start.
  await storedValue
    .write(prepared.approvalDigest)
    .catch((error: unknown) => host.log(definition.name, getErrorMessage(error)));
}

/** Obtains approval and inputs for `definition`, then connects. The connection closes when `lifetime` ends. */
export async function startServer(
  definition: ServerDefinition,
  host: ServerHost,
  lifetime: CancellationScope,
  onListsChanged: () => void,
): Promise<Connection> {
  const { name, entry, source } = definition;
  const log = new ServerLog((line) => host.log(name, line));
  lifetime.onEnd(() => log.writeUnthrottled(host.formatError(lifetime.signal.reason)));
  if ('launch' in entry && entry.disabled) throw new ServerError(name, { code: 'serverDisabled' });
  const { launch, server, secrets } = await resolveServer(definition, host, 'consent', lifetime.signal);
  lifetime.signal.throwIfAborted();
  log.addSecrets(secrets);
  const context: ConnectionContext = {
    server,
    host,
    stateStore: new ServerStateStore(host, definition),
    log,
    lifetime,
  };

  async function openConnection(): Promise<Connection> {
    const connect =
      launch.type === 'stdio'
        ? createStdioConnector(launch, context, source.kind === 'bundled' ? 'modern' : undefined)
        : (await import('./transport/http/connect.ts')).createHttpConnector(launch, context);
    const { Connection } = await import('./connection.ts');
    return Connection.open(connect, context, onListsChanged);
  }

  const target = launch.type === 'stdio' ? [launch.command, ...launch.args] : [launch.url];
  log.writeUnthrottled(`Starting ${formatCommandLine(target.map((word) => log.sanitize(word)))}`);
  const opening = raceAbort(openConnection(), lifetime.signal);
  const cancel = (): void => lifetime.end(new ServerError(name, { code: 'startCancelled' }));
  host.showStartProgress(name, Promise.allSettled([opening]), cancel);
  const timeoutError = new ServerError(name, { code: 'serverSilent', minutes: START_TIMEOUT_MS / 60_000 });
  const deadline = setTimeout(() => lifetime.end(timeoutError), START_TIMEOUT_MS);
  const connection = await opening.finally(() => clearTimeout(deadline));
  log.writeUnthrottled(`Connected with protocol ${connection.protocolVersion}.`);
  return connection;
}
