import * as vscode from 'vscode';
import type { Connection } from '../../mcp/connection.ts';
import type { ServerPool } from '../../mcp/pool.ts';
import { getServerIdentity } from '../../mcp/serverIdentity.ts';
import type { ManagedServer } from '../../mcp/managedServer.ts';
import { formatInteger } from '../format.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { localizeError } from '../notifications.ts';
import { isActive, isEditable } from './commands/control.ts';
import { localizeConfigError } from './configErrorMessages.ts';
import type { ServerHooks } from './hooks.ts';
import type { EditorHost } from './host.ts';
import type { PrimitiveNode, ServerNode } from './nodes.ts';
import { NEVER_ABORTED, formatConfigSource, formatServerState } from './pick.ts';

const { l10n, ThemeIcon, ThemeColor, TreeItem } = vscode;
const { Collapsed, None } = vscode.TreeItemCollapsibleState;

/** Longer lists are split into ranges, because the editor builds every row of an expanded node at once. */
const MAX_ROWS = 200;

const PRIMITIVE_STYLES = {
  tools: { icon: 'tools', contextValue: 'tool', command: undefined },
  prompts: { icon: 'comment', contextValue: 'prompt', command: 'precis.getPrompt' },
  resources: { icon: 'file', contextValue: 'resource', command: 'precis.readResource' },
  templates: { icon: 'file-code', contextValue: 'resource', command: 'precis.readResource' },
};

/** The Servers view. Rendering it starts no server and shows no prompt. */
export class ServerTree {
  readonly #pool: ServerPool;
  readonly #host: EditorHost;
  readonly #hooks: ServerHooks;
  #servers = new Map<string, ManagedServer>();

  constructor(pool: ServerPool, host: EditorHost, hooks: ServerHooks) {
    this.#pool = pool;
    this.#host = host;
    this.#hooks = hooks;
  }

  async getChildren(node: ServerNode | undefined): Promise<readonly ServerNode[]> {
    if (!node) {
      this.#servers = new Map((await this.#pool.listServers()).map((server) => [server.definition.name, server]));
      return [...this.#servers.keys()].map((server) => ({ kind: 'server', server }));
    }
    if (node.kind === 'group') return splitIntoRanges(node.server, node.id, node.rows);
    const state = this.#servers.get(node.server)?.state;
    if (node.kind !== 'server' || state?.kind !== 'running') return [];
    return listPrimitiveNodes(node.server, state.connection).catch((error: unknown) => [
      { kind: 'note', server: node.server, text: localizeError(error).message },
    ]);
  }

  async getTreeItem(node: ServerNode): Promise<vscode.TreeItem> {
    if (node.kind === 'note')
      return { description: sanitizeUiText(node.text), tooltip: sanitizeUiText(node.text, 1000) };
    if (node.kind === 'group') {
      const id = JSON.stringify([node.server, node.id]);
      const iconPath = new ThemeIcon('list-unordered');
      return {
        id,
        iconPath,
        label: node.label,
        description: formatInteger(node.rows.length),
        collapsibleState: Collapsed,
      };
    }
    if (node.kind !== 'server') return createPrimitiveItem(node);
    const server = this.#servers.get(node.server);
    return server ? this.#createServerItem(server) : new TreeItem(sanitizeUiText(node.server));
  }

  async #createServerItem(server: ManagedServer): Promise<vscode.TreeItem> {
    const { definition, state } = server;
    const identity = await getServerIdentity(server, this.#host, 'nothing').catch(() => undefined);
    const grant = identity && (await this.#hooks.describeGrant(identity));
    const version = state.kind === 'running' ? state.connection.protocolVersion : undefined;
    const startError = state.kind === 'failed' ? localizeError(state.error).message : undefined;
    const errorMessage =
      'configError' in definition.entry ? localizeConfigError(definition.entry.configError) : startError;
    const tooltip = [
      `${sanitizeUiText(definition.name)}: ${formatServerState(server)}`,
      l10n.t('Origin: {0}', formatConfigSource(definition)),
      version && l10n.t('Protocol: {0}', version),
      l10n.t('Sampling: {0}', grant ?? l10n.t('asks each time')),
      errorMessage && sanitizeUiText(errorMessage, 1000),
    ];
    return {
      id: JSON.stringify([definition.name]),
      label: sanitizeUiText(definition.name),
      description: [formatServerState(server), formatConfigSource(definition), version, grant]
        .filter(Boolean)
        .join(' · '),
      tooltip: tooltip.filter(Boolean).join('\n'),
      iconPath: errorMessage ? new ThemeIcon('error', new ThemeColor('errorForeground')) : getStateIcon(server),
      contextValue: `server-${isActive(server) ? 'running' : 'stopped'}${isEditable(server) ? '-editable' : ''}`,
      collapsibleState: state.kind === 'running' ? Collapsed : None,
    };
  }
}

function getStateIcon({ state }: ManagedServer): vscode.ThemeIcon {
  if (state.kind === 'running') return new ThemeIcon('pass-filled', new ThemeColor('testing.iconPassed'));
  return new ThemeIcon(state.kind === 'starting' ? 'loading~spin' : 'circle-large-outline');
}

async function listPrimitiveNodes(server: string, connection: Connection): Promise<readonly ServerNode[]> {
  const listRows = async (kind: PrimitiveNode['kind']): Promise<PrimitiveNode[]> =>
    (await connection.list(kind, NEVER_ABORTED)).map((primitive) => ({ kind, server, primitive }) as PrimitiveNode);
  const [tools, prompts, resources, templates] = await Promise.all([
    listRows('tools'),
    listRows('prompts'),
    listRows('resources'),
    listRows('templates'),
  ]);
  const groups = [
    { id: 'tools', label: l10n.t('Tools'), rows: tools },
    { id: 'prompts', label: l10n.t('Prompts'), rows: prompts },
    { id: 'resources', label: l10n.t('Resources'), rows: [...resources, ...templates] },
  ].filter(({ rows }) => rows.length > 0);
  if (groups.length === 0) return [{ kind: 'note', server, text: l10n.t('It offers no tools, prompts or resources.') }];
  if (groups.length === 1 && tools.length > 0) return splitIntoRanges(server, 'tools', tools);
  return groups.map((group) => ({ ...group, kind: 'group', server }));
}

function splitIntoRanges(server: string, id: string, all: readonly PrimitiveNode[]): readonly ServerNode[] {
  if (all.length <= MAX_ROWS) return all;
  return Array.from({ length: Math.ceil(all.length / MAX_ROWS) }, (_, index) => {
    const rows = all.slice(index * MAX_ROWS, (index + 1) * MAX_ROWS);
    const label = [rows[0], rows.at(-1)].map((row) => sanitizeUiText(row?.primitive.name ?? '', 30)).join(' … ');
    return { kind: 'group', server, id: `${id}/${index}`, label, rows };
  });
}

function createPrimitiveItem(node: PrimitiveNode): vscode.TreeItem {
  const { name, title, description = '' } = node.primitive;
  const { icon, contextValue, command } = PRIMITIVE_STYLES[node.kind];
  const needsTasks = node.kind === 'tools' && node.primitive.execution?.taskSupport === 'required';
  return {
    label: sanitizeUiText(name),
    description: needsTasks ? l10n.t('needs MCP tasks, which Precis lacks') : sanitizeUiText(title ?? description, 100),
    tooltip: sanitizeUiText(description, 1000) || undefined,
    iconPath: new ThemeIcon(needsTasks ? 'circle-slash' : icon),
    contextValue: needsTasks ? undefined : contextValue,
    // A tool without arguments would run on a stray click, so tools keep to their button.
    command: command === undefined ? undefined : { command, title: name, arguments: [node] },
  };
}
