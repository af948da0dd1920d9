import * as vscode from 'vscode';
import { ServerStateStore } from '../../../mcp/stateStore.ts';
import type { ServerPool } from '../../../mcp/pool.ts';
import type { ManagedServer } from '../../../mcp/managedServer.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { revealDefinition } from './edit.ts';
import type { EditorHost } from '../host.ts';
import type { ServerNode } from '../nodes.ts';
import { chooseServer, NEVER_ABORTED, suppressStartCancellation } from '../pick.ts';

type ControlCommand = (argument: unknown) => Promise<void>;
type ControlCommandName =
  | 'startServer'
  | 'stopServer'
  | 'restartServer'
  | 'showServerLog'
  | 'editServer'
  | 'forgetServerSecrets';

export function isActive({ state }: ManagedServer): boolean {
  return state.kind === 'running' || state.kind === 'starting';
}

export function isEditable({ definition }: ManagedServer): boolean {
  return definition.source.kind !== 'bundled';
}

export function createControlCommands(
  pool: ServerPool,
  host: EditorHost,
  view: vscode.TreeView<ServerNode>,
): Record<ControlCommandName, ControlCommand> {
  const createServerCommand =
    (act: (server: ManagedServer) => unknown, isOffered?: (server: ManagedServer) => boolean): ControlCommand =>
    async (argument) => {
      const server = await chooseServer(pool, argument, isOffered);
      if (server) await act(server);
    };
  const start = async (server: ManagedServer): Promise<void> => {
    await suppressStartCancellation(
      server.useConnection(NEVER_ABORTED, (connection) => connection.list('tools', NEVER_ABORTED)),
    );
    if (!view.visible) return;
    // `reveal` rejects if the server was removed from the view in the meantime, which is harmless.
    view.reveal({ kind: 'server', server: server.definition.name }, { expand: true }).then(undefined, () => {});
  };
  return {
    startServer: createServerCommand(start, (server) => !isActive(server)),
    stopServer: createServerCommand((server) => server.stop(), isActive),
    restartServer: createServerCommand(async (server) => {
      await server.stop();
      await start(server);
    }),
    showServerLog: createServerCommand(({ definition }) => host.getOutputChannel(definition.name).show()),
    editServer: createServerCommand(({ definition }) => revealDefinition(definition), isEditable),
    forgetServerSecrets: createServerCommand(async (server) => {
      await server.stop();
      await new ServerStateStore(host, server.definition).deleteSecrets();
      const name = sanitizeUiText(server.definition.name, 80);
      void vscode.window.showInformationMessage(
        vscode.l10n.t('The sign-in, inputs and last arguments of “{0}” are forgotten.', name),
      );
    }, isEditable),
  };
}
