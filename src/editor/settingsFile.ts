import * as vscode from 'vscode';
import type { JsonObject } from '../common/json.ts';
import { editSettingEntries } from '../mcp/config/settingsText.ts';
import { findDefiningLayers, type SettingsLayer } from './userSettings.ts';

const EVENT_TIMEOUT_MS = 10_000;

const SETTINGS_FILES = {
  local: { command: 'workbench.action.openSettingsJson', pattern: /\/(User|profiles\/.+)\/settings\.json$/ },
  remote: { command: 'workbench.action.openRemoteSettingsFile', pattern: /\/Machine\/settings\.json$/ },
};

export function isUserSettings({ uri, isClosed }: vscode.TextDocument): boolean {
  return !isClosed && Object.values(SETTINGS_FILES).some(({ pattern }) => pattern.test(uri.path));
}

/** Shows the settings file of `layer`. No API gives its URI, and the command resolves before its editor is active. */
export async function openSettingsFile(layer: SettingsLayer): Promise<vscode.TextEditor> {
  const { command, pattern } = SETTINGS_FILES[layer];
  const findEditor = (): vscode.TextEditor | undefined => {
    const editor = vscode.window.activeTextEditor;
    return editor && pattern.test(editor.document.uri.path) ? editor : undefined;
  };
  await vscode.commands.executeCommand(command);
  if (!findEditor()) await waitForEvent(vscode.window.onDidChangeActiveTextEditor, () => findEditor() !== undefined);
  const editor = findEditor();
  if (!editor) throw new Error(vscode.l10n.t('The settings file did not open. Try again.'));
  return editor;
}

/**
 * Sets `entries` in the object setting `settingId`; an `undefined` value removes its entry from every layer.
 * It edits the text, because `WorkspaceConfiguration.update` rewrites the whole object from its parsed value.
 */
export async function saveSettingEntries(settingId: string, entries: JsonObject): Promise<void> {
  // A server's command and paths belong to the machine that the window runs on.
  const defaultLayer = findDefiningLayers(settingId)[0] ?? (vscode.env.remoteName ? 'remote' : 'local');
  for (const layer of ['local', 'remote'] as const) {
    const layerEntries = Object.entries(entries).filter(([name, value]) => {
      const layers = findDefiningLayers(settingId, name);
      return value === undefined ? layers.includes(layer) : (layers[0] ?? defaultLayer) === layer;
    });
    if (layerEntries.length > 0) await editSettingsFile(layer, settingId, Object.fromEntries(layerEntries));
  }
}

async function editSettingsFile(layer: SettingsLayer, settingId: string, entries: JsonObject): Promise<void> {
  const wasOpen = findTabs(layer).length > 0;
  const editor = await openSettingsFile(layer);
  const { document } = editor;
  const editedText = editSettingEntries(document.getText(), settingId, entries);
  if (document.isDirty || editedText === undefined) {
    await askToRetry(settingId, document.isDirty);
    return editSettingsFile(layer, settingId, entries);
  }
  // In code-server, `applyEdit` and `document.save` resolve the URI of User settings to another document.
  const wholeRange = document.validateRange(new vscode.Range(0, 0, document.lineCount, 0));
  const isEdited = await editor.edit((builder) => builder.replace(wholeRange, editedText));
  if (isEdited) {
    await Promise.all([
      waitForEvent(vscode.workspace.onDidChangeConfiguration, (change) => change.affectsConfiguration(settingId)),
      vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting'),
    ]);
  }
  if (!isEdited || document.isDirty) {
    throw new Error(vscode.l10n.t('The settings file could not be saved. Check it, and save it yourself.'));
  }
  if (!wasOpen) await vscode.window.tabGroups.close(findTabs(layer));
}

/** Rejects with a `CancellationError` if the user dismisses the notification. */
async function askToRetry(settingId: string, isDirty: boolean): Promise<void> {
  const message = isDirty
    ? vscode.l10n.t(
        '{0} cannot be changed while the settings file has unsaved changes. Save it, then retry.',
        settingId,
      )
    : vscode.l10n.t('{0} cannot be changed while the settings file has an error. Correct it, then retry.', settingId);
  if (!(await vscode.window.showErrorMessage(message, vscode.l10n.t('Retry')))) throw new vscode.CancellationError();
}

function findTabs(layer: SettingsLayer): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && SETTINGS_FILES[layer].pattern.test(input.uri.path));
}

/** Resolves when `event` fires with a value that passes `isExpected`, or after `EVENT_TIMEOUT_MS`. */
function waitForEvent<T>(event: vscode.Event<T>, isExpected: (value: T) => boolean): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(finish, EVENT_TIMEOUT_MS);
    const listener = event((value) => isExpected(value) && finish());
    function finish(): void {
      clearTimeout(timer);
      listener.dispose();
      resolve();
    }
  });
}
