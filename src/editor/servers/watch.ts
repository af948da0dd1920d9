import path from 'node:path';
import * as vscode from 'vscode';
import { WORKSPACE_FILES } from '../../mcp/config/sources.ts';
import type { ServerPool } from '../../mcp/pool.ts';
import { runAndShowErrors } from '../notifications.ts';
import { isUserSettings } from '../settingsFile.ts';
import type { EditorHost } from './host.ts';

/** Reloads the configs when a config file, a setting or the workspace folders change. */
export function watchConfigs(pool: ServerPool, host: EditorHost): vscode.Disposable {
  const refresh = (): void => runAndShowErrors(() => pool.refresh());
  const userDirectory = vscode.Uri.file(path.dirname(host.userFile));
  // A deleted directory produces no events for its files.
  const names = new Set(WORKSPACE_FILES.flatMap((file) => file.split('/')));
  const watchers = [
    `**/{${[...names].join(',')}}`,
    new vscode.RelativePattern(userDirectory, '{mcp,settings}.json'),
    // An edit from 3.1 to 3.10 changes no parsed setting, so it fires no configuration event.
    new vscode.RelativePattern(vscode.Uri.joinPath(userDirectory, '../Machine'), 'settings.json'),
  ].map((pattern) => vscode.workspace.createFileSystemWatcher(pattern));
  return vscode.Disposable.from(
    ...watchers,
    ...watchers.flatMap((watcher) => [
      watcher.onDidCreate(refresh),
      watcher.onDidChange(refresh),
      watcher.onDidDelete(refresh),
    ]),
    vscode.workspace.onDidSaveTextDocument((document) => isUserSettings(document) && refresh()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('precis') || change.affectsConfiguration('http')) refresh();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      pool.notifyRootsChanged();
      refresh();
    }),
  );
}
