import * as vscode from 'vscode';
import type { ServerDefinition } from '../../../mcp/config/definition.ts';
import { FILE_KEYS, parseConfig, SETTINGS_KEYS } from '../../../mcp/config/parse.ts';
import { openSettingsFile } from '../../settingsFile.ts';
import { findDefiningLayers, openSetting } from '../../userSettings.ts';

/** Opens the file that defines a server, at its entry. */
export async function revealDefinition({ source, key }: ServerDefinition): Promise<void> {
  if (source.kind === 'bundled') {
    await openSetting('precis.wikipedia');
    return;
  }
  const isSettings = source.kind === 'settings';
  const editor = await (isSettings
    ? openSettingsFile(findDefiningLayers('precis.servers', key)[0] ?? 'local')
    : vscode.window.showTextDocument(vscode.Uri.file(source.id)));
  const { servers } = parseConfig(editor.document.getText(), isSettings ? SETTINGS_KEYS : FILE_KEYS);
  const found = servers.find((server) => server.key === key);
  if (!found) return;
  const start = editor.document.positionAt(found.span.offset);
  editor.selection = new vscode.Selection(start, start);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
