import * as vscode from 'vscode';
import type { ServerIdentity } from '../../common/requestContext.ts';
import { throttle } from '../../common/scheduling.ts';
import { ServerPool } from '../../mcp/pool.ts';
import { getServerIdentity } from '../../mcp/serverIdentity.ts';
import { addServer } from './commands/add.ts';
import { createControlCommands } from './commands/control.ts';
import { registerConfigDiagnostics } from './diagnostics.ts';
import type { ServerHooks } from './hooks.ts';
import { EditorHost } from './host.ts';
import type { ServerNode } from './nodes.ts';
import { chooseServer, suppressStartCancellation } from './pick.ts';
import { CallRunner } from './commands/run.ts';
import { ServerTree } from './tree.ts';
import { watchConfigs } from './watch.ts';

const REDRAW_MS = 100;

type CommandHandler = (argument: unknown) => Promise<unknown>;
type CommandName =
  | keyof ReturnType<typeof createControlCommands>
  | 'addServer'
  | 'runTool'
  | 'rerunTool'
  | 'getPrompt'
  | 'readResource';

export interface ServersFeature {
  readonly pool: ServerPool;
  readonly tree: ServerTree;
  readonly commands: Readonly<Record<CommandName, CommandHandler>>;
  pickServerIdentity(argument: unknown): Promise<ServerIdentity | undefined>;
}

export function createServersFeature(
  context: vscode.ExtensionContext,
  hooks: ServerHooks,
  view: vscode.TreeView<ServerNode>,
  redrawTree: () => void,
): ServersFeature {
  const host = new EditorHost(context, hooks);
  const pool = new ServerPool(host);
  const runner = new CallRunner(pool, host, hooks);
  const redraw = throttle(redrawTree, REDRAW_MS);
  context.subscriptions.push(
    pool.onDidChange(redraw),
    hooks.onDidChangeGrants(redraw),
    vscode.workspace.onDidGrantWorkspaceTrust(redraw),
    watchConfigs(pool, host),
    registerConfigDiagnostics(pool, host),
  );
  return {
    pool,
    tree: new ServerTree(pool, host, hooks),
    commands: {
      ...createControlCommands(pool, host, view),
      addServer: () => addServer(pool, host),
      runTool: (argument) => suppressStartCancellation(runner.runTool(argument)),
      rerunTool: () => suppressStartCancellation(runner.rerunTool()),
      getPrompt: (argument) => suppressStartCancellation(runner.getPrompt(argument)),
      readResource: (argument) => suppressStartCancellation(runner.readResource(argument)),
    },
    async pickServerIdentity(argument) {
      const server = await chooseServer(pool, argument);
      return server && suppressStartCancellation(getServerIdentity(server, host, 'inputs'));
    },
  };
}
