import * as vscode from 'vscode';
import { isObject } from '../../common/json.ts';
import type { ServerDefinition } from '../../mcp/config/definition.ts';
import type { ServerPool } from '../../mcp/pool.ts';
import { hasServerErrorCode } from '../../mcp/errors.ts';
import type { ManagedServer } from '../../mcp/managedServer.ts';
import { sanitizeUiText } from '../sanitize.ts';

const { l10n } = vscode;

/** A signal that never aborts, for work that is not cancellable or has its own progress notification. */
export const NEVER_ABORTED = new AbortController().signal;

/** Converts `startCancelled` to a `CancellationError`, which shows no error notification. */
export async function suppressStartCancellation<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw hasServerErrorCode(error, 'startCancelled') ? new vscode.CancellationError() : error;
  }
}

export function formatConfigSource({ source }: ServerDefinition): string {
  if (source.kind === 'bundled') return l10n.t('built in');
  if (source.kind === 'settings') return l10n.t('settings');
  return source.kind === 'user' ? l10n.t('user mcp.json') : sanitizeUiText(source.label);
}

export function formatServerState({ state, definition: { entry } }: ManagedServer): string {
  if ('configError' in entry) return l10n.t('invalid config');
  if (entry.disabled) return l10n.t('disabled');
  const words = {
    stopped: l10n.t('stopped'),
    starting: l10n.t('starting'),
    running: l10n.t('running'),
    failed: l10n.t('failed'),
  };
  return words[state.kind];
}

/** The server that a command's argument names, or else the one that the user picks. */
export async function chooseServer(
  pool: ServerPool,
  argument: unknown,
  isOffered: (server: ManagedServer) => boolean = () => true,
): Promise<ManagedServer | undefined> {
  if (isObject(argument) && typeof argument.server === 'string') return pool.getServer(argument.server);
  const items = (await pool.listServers()).filter(isOffered).map((server) => ({
    label: sanitizeUiText(server.definition.name),
    description: `${formatServerState(server)} · ${formatConfigSource(server.definition)}`,
    server,
  }));
  const placeHolder =
    items.length > 0 ? l10n.t('Pick an MCP server') : l10n.t('This applies to no server at the moment');
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.server;
}
