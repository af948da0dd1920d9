import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { showNotification } from '../notifications.ts';

export function getOpenFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === 'file')
    .map(({ uri }) => uri.fsPath);
}

/** The `include` pattern for a file or directory. It is absolute if several folders could have its relative path. */
export async function toIncludePattern(uri: vscode.Uri): Promise<string> {
  const [folder, ...others] = getOpenFolders();
  const file = folder !== undefined && others.length === 0 ? path.relative(folder, uri.fsPath) : uri.fsPath;
  const literal = file.replaceAll(path.sep, '/').replaceAll(/[*?[{(]/g, '[$&]');
  const { type } = await vscode.workspace.fs.stat(uri);
  return type & vscode.FileType.Directory ? path.posix.join(literal, '**') : literal;
}

/** The bundled server's `--cache-dir`. */
export function getIndexDirectory(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, 'index');
}

export async function deleteIndex(context: vscode.ExtensionContext): Promise<void> {
  await rm(getIndexDirectory(context), { recursive: true, force: true, maxRetries: 3 });
  const message = vscode.l10n.t('The index of every workspace has been deleted. Research builds it again when needed.');
  showNotification('info', { message, actions: [] });
}
