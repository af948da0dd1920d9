import * as vscode from 'vscode';
import type { ServerIdentity } from '../../common/requestContext.ts';
import { loadModule } from '../../common/scheduling.ts';
import type { ServerPool } from '../../mcp/pool.ts';
import type { ToolCaller } from '../../mcp/toolCaller.ts';
import { registerCommand } from '../commands.ts';
import { runAndShowErrors } from '../notifications.ts';
import type { ServerHooks } from './hooks.ts';
import type { ServerNode } from './nodes.ts';
import type { ServersFeature } from './feature.ts';

export interface ServersApi extends ToolCaller {
  /** Resolves a command's argument, `{server}` or a tree node, or else shows a quick pick. */
  pickServer(argument: unknown): Promise<ServerIdentity | undefined>;
  getPool(): Promise<ServerPool>;
  dispose(): Promise<void>;
}

const COMMANDS = [
  'addServer',
  'runTool',
  'rerunTool',
  'startServer',
  'stopServer',
  'restartServer',
  'showServerLog',
  'editServer',
  'forgetServerSecrets',
  'getPrompt',
  'readResource',
] as const satisfies (keyof ServersFeature['commands'])[];

/** Registers the Servers view and its commands. Their implementation is loaded on first use. */
export function registerServers(context: vscode.ExtensionContext, hooks: ServerHooks): ServersApi {
  const treeChanged = new vscode.EventEmitter<void>();
  let loading: Promise<ServersFeature> | undefined;
  const load = (): Promise<ServersFeature> =>
    (loading ??= loadModule(() => import('./feature.ts')).then(({ createServersFeature }) =>
      createServersFeature(context, hooks, view, () => treeChanged.fire()),
    ));
  const view: vscode.TreeView<ServerNode> = vscode.window.createTreeView<ServerNode>('precis.servers', {
    treeDataProvider: {
      onDidChangeTreeData: treeChanged.event,
      getChildren: async (node) => [...(await (await load()).tree.getChildren(node))],
      getTreeItem: async (node) => (await load()).tree.getTreeItem(node),
      // Only servers are ever revealed.
      getParent: () => undefined,
    },
  });
  const checkConfig = ({ fileName }: vscode.TextDocument): void => {
    if (/[\\/]\.?mcp\.json$/.test(fileName)) runAndShowErrors(async () => (await load()).pool.refresh());
  };
  context.subscriptions.push(view, treeChanged, vscode.workspace.onDidOpenTextDocument(checkConfig));
  for (const name of COMMANDS) {
    registerCommand(context, `precis.${name}`, async (argument) => (await load()).commands[name](argument));
  }
  return {
    listTools: async (server, signal) => (await load()).pool.listTools(server, signal),
    callTool: async (request) => (await load()).pool.callTool(request),
    pickServer: async (argument) => (await load()).pickServerIdentity(argument),
    getPool: async () => (await load()).pool,
    dispose: async () => (await loading)?.pool.dispose(),
  };
}
