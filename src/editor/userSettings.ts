// The rule for which values hold: a Remote setting overrides a User setting, and workspace values are ignored.
// No manifest scope gives that: a remote window drops local `machine` values and remote `application` values.
// So the settings have `window` scope, and must be read through this module, never through `get`.
import * as vscode from 'vscode';
import { isObject, type JsonObject } from '../common/json.ts';

/** `local` is the User settings file, and `remote` the Remote (Machine) settings file of a remote window. */
export type SettingsLayer = 'local' | 'remote';

const LAYERS_BY_PRECEDENCE = ['remote', 'local'] as const;

/** The default of `settingId`, and its value in each layer. */
export function inspectSetting(settingId: string): Record<SettingsLayer | 'defaultValue', unknown> {
  // The editor returns `globalLocalValue` and `globalRemoteValue`, which its typings omit.
  const values: JsonObject = { ...vscode.workspace.getConfiguration().inspect(settingId) };
  const remote = values.globalRemoteValue;
  // `globalValue` also covers a setting that is applied to all profiles.
  const local = remote === undefined ? values.globalValue : values.globalLocalValue;
  return { local, remote, defaultValue: values.defaultValue };
}

/** The first value of `settingId`, by precedence, that passes `isValid`; otherwise its default. */
export function getUserValue(settingId: string, isValid: (value: unknown) => boolean = () => true): unknown {
  const values = inspectSetting(settingId);
  const layer = LAYERS_BY_PRECEDENCE.find((name) => values[name] !== undefined && isValid(values[name]));
  return values[layer ?? 'defaultValue'];
}

/** The entries of an object setting. A remote entry replaces the local one whole, where the editor would merge them. */
export function getUserEntries(settingId: string): JsonObject {
  const { local, remote } = inspectSetting(settingId);
  return { ...(isObject(local) && local), ...(isObject(remote) && remote) };
}

/** The layers that define `settingId`, or its entry `entryName` if that is given, by precedence. */
export function findDefiningLayers(settingId: string, entryName?: string): SettingsLayer[] {
  const values = inspectSetting(settingId);
  return LAYERS_BY_PRECEDENCE.filter((layer) => {
    const value = values[layer];
    return entryName === undefined ? value !== undefined : isObject(value) && Object.hasOwn(value, entryName);
  });
}

/** Opens the Settings editor at `settingId`, on the tab where a change takes effect. */
export async function openSetting(settingId: string): Promise<void> {
  // The editor gives its `http` settings `machine` scope in a remote window that does not use the local proxy.
  const isRemoteOnly =
    settingId.startsWith('http.') &&
    vscode.env.remoteName !== undefined &&
    getUserValue('http.useLocalProxyConfiguration') !== true;
  const isRemote = isRemoteOnly || findDefiningLayers(settingId).includes('remote');
  // `openSettings` would stay on the tab that was last used.
  const command = isRemote ? 'openRemoteSettings' : 'openGlobalSettings';
  await vscode.commands.executeCommand(`workbench.action.${command}`, { query: settingId });
}
