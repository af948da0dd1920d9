import * as vscode from 'vscode';
import { findConfigErrors } from '../../mcp/config/validate.ts';
import { parseConfig, SETTINGS_KEYS } from '../../mcp/config/parse.ts';
import { type LoadedConfig, SETTINGS_SOURCE } from '../../mcp/config/sources.ts';
import type { ServerPool } from '../../mcp/pool.ts';
import { runAndShowErrors } from '../notifications.ts';
import { isUserSettings } from '../settingsFile.ts';
import { localizeConfigError } from './configErrorMessages.ts';
import type { EditorHost } from './host.ts';

const MAX_DIAGNOSTICS = 100;
const WARNINGS = new Set(['duplicateName', 'noServersKey']);

/** Publishes each config error as a diagnostic at its location in the file. */
export function registerConfigDiagnostics(pool: ServerPool, host: EditorHost): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('precis');
  let configs: readonly LoadedConfig[] = [];
  let version = 0;

  async function diagnose(
    uri: vscode.Uri,
    config: Omit<LoadedConfig, 'stamp'>,
  ): Promise<[vscode.Uri, vscode.Diagnostic[]]> {
    const configErrors = (await findConfigErrors(config, host.getEnvironment())).slice(0, MAX_DIAGNOSTICS);
    const diagnostics = configErrors.map(({ configError, span: { offset, length } }) => {
      const range = new vscode.Range(getPosition(config.text, offset), getPosition(config.text, offset + length));
      const severity = WARNINGS.has(configError.code)
        ? vscode.DiagnosticSeverity.Warning
        : vscode.DiagnosticSeverity.Error;
      return Object.assign(new vscode.Diagnostic(range, localizeConfigError(configError), severity), {
        source: 'Precis',
      });
    });
    return [uri, diagnostics];
  }

  async function update(): Promise<void> {
    const currentVersion = ++version;
    const files = configs.filter(({ source }) => source.kind !== 'settings');
    // No API gives the settings file's text or path, so it is validated only while it is open.
    const settings = vscode.workspace.textDocuments.filter(isUserSettings).map((document) => {
      const text = document.getText();
      const parsed = parseConfig(text, SETTINGS_KEYS);
      const configErrors = parsed.configErrors.filter(
        ({ configError }) => configError.code !== 'noServersKey' && configError.code !== 'notJson',
      );
      return diagnose(document.uri, { ...parsed, configErrors, text, source: SETTINGS_SOURCE });
    });
    const all = await Promise.all([
      ...settings,
      ...files.map((config) => diagnose(vscode.Uri.file(config.source.id), config)),
    ]);
    if (currentVersion !== version) return;
    collection.clear();
    collection.set(all);
  }

  const updateIfRelevant = (document: vscode.TextDocument): void => {
    if (isUserSettings(document) || /\.env\b/.test(document.fileName)) runAndShowErrors(update);
  };
  return vscode.Disposable.from(
    collection,
    pool.onDidChangeConfigs((changed) => {
      configs = changed;
      runAndShowErrors(update);
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => runAndShowErrors(update)),
    vscode.workspace.onDidOpenTextDocument(updateIfRelevant),
    vscode.workspace.onDidSaveTextDocument(updateIfRelevant),
    vscode.workspace.onDidCloseTextDocument(updateIfRelevant),
  );
}

function getPosition(text: string, offset: number): vscode.Position {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return new vscode.Position(lines.length - 1, lines.at(-1)?.length ?? 0);
}
