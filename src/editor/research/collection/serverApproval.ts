// A source names its server, and any workspace can define a server under a name that the user's own config lacks.
import * as vscode from 'vscode';
import type { ServerDefinition } from '../../../mcp/config/definition.ts';
import { computeDigest } from '../../../mcp/json.ts';
import { confirmAction } from '../../notifications.ts';
import { sanitizeUiText } from '../../sanitize.ts';

function getApprovalKey(source: string, { source: config, key, entry }: ServerDefinition): string {
  return `research.sourceServer.${computeDigest([source, config.id, key, entry])}`;
}

export async function saveSourceApproval(
  workspaceState: vscode.Memento,
  source: string,
  definition: ServerDefinition,
): Promise<void> {
  if (definition.source.kind === 'workspace') await workspaceState.update(getApprovalKey(source, definition), true);
}

/** Whether `definition` may receive the queries of `source`. Asks once for each definition from a workspace. */
export async function approveSourceServer(
  workspaceState: vscode.Memento,
  source: string,
  definition: ServerDefinition,
): Promise<boolean> {
  if (definition.source.kind !== 'workspace' || workspaceState.get(getApprovalKey(source, definition))) return true;
  const detail = vscode.l10n.t(
    'The server “{0}” is defined by this workspace, in {1}. It may not be the one that you added the source for, and it would receive your topics.',
    sanitizeUiText(definition.name),
    sanitizeUiText(definition.source.label),
  );
  const message = vscode.l10n.t('Use a workspace server for the research source “{0}”?', sanitizeUiText(source));
  if (!(await confirmAction(message, detail, vscode.l10n.t('Use This Server')))) return false;
  await saveSourceApproval(workspaceState, source, definition);
  return true;
}
