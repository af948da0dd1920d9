import * as vscode from 'vscode';
import { isObject } from '../common/json.ts';
import type { SamplingSettings } from '../sampling/service.ts';
import { saveSettingEntries } from './settingsFile.ts';
import { getUserEntries, getUserValue, inspectSetting } from './userSettings.ts';

/** The only setting that a workspace may set. */
const WORKSPACE_SETTING = 'precis.research.language';

interface SettingTypes {
  'claude.baseUrl': string;
  'claude.workspaceId': string;
  'claude.model': string;
  'claude.serverModels': Record<string, string>;
  'claude.allowDearerModels': boolean;
  'sampling.dailyBudget': number;
  'sampling.requestsPerMinute': number;
  'sampling.maxTokens': number;
  'sampling.maxInFlight': number;
  'sampling.maxToolTurns': number;
  'wikipedia.url': string;
  'wikipedia.contact': string;
  'research.language': string;
  'research.tool': string;
}

/** The editor does not enforce a setting's type, so a value of another type is skipped. */
export function getSetting<K extends keyof SettingTypes>(key: K): SettingTypes[K] {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- The value has the type of the manifest's default.
  return readSetting(`precis.${key}`) as SettingTypes[K];
}

function readSetting(settingId: string): unknown {
  const { defaultValue } = inspectSetting(settingId);
  if (defaultValue === undefined) throw new Error(`The manifest declares no default for ${settingId}`);
  if (isObject(defaultValue)) return getUserEntries(settingId);
  const isValid = (value: unknown): boolean => typeof value === typeof defaultValue;
  if (settingId !== WORKSPACE_SETTING) return getUserValue(settingId, isValid);
  const value = vscode.workspace.getConfiguration().get(WORKSPACE_SETTING);
  return isValid(value) ? value : defaultValue;
}

/** Writes `value` to the user's settings file in which it takes effect. `undefined` restores the default. */
export async function saveSetting<K extends keyof SettingTypes>(
  key: K,
  value: SettingTypes[K] | undefined,
): Promise<void> {
  const settingId = `precis.${key}`;
  const { local, remote, defaultValue } = inspectSetting(settingId);
  if (isObject(defaultValue)) {
    const oldEntries = new Map(Object.entries(getUserEntries(settingId)));
    const newEntries = new Map<string, unknown>(Object.entries(value ?? {}));
    const names = [...oldEntries.keys(), ...newEntries.keys()];
    const changedNames = names.filter((name) => oldEntries.get(name) !== newEntries.get(name));
    return saveSettingEntries(settingId, Object.fromEntries(changedNames.map((name) => [name, newEntries.get(name)])));
  }
  // `Global` writes to the remote layer if that defines the setting. Removing it there would expose the local value.
  const resetValue = remote !== undefined && local !== undefined ? defaultValue : undefined;
  await vscode.workspace.getConfiguration().update(settingId, value ?? resetValue, vscode.ConfigurationTarget.Global);
}

function getIntegerLimit(key: Extract<keyof SettingTypes, `sampling.${string}`>): number {
  return Math.max(1, Math.floor(getSetting(key)));
}

/** An invalid budget must not fall back to the larger default: `"1"` is 1, and a non-numeric value is 0. */
function dailyBudget(): number {
  const dollars = Number(getUserValue('precis.sampling.dailyBudget'));
  return dollars > 0 ? dollars : 0;
}

export function getSamplingSettings(): SamplingSettings {
  return {
    model: getSetting('claude.model').trim() || 'auto',
    serverModels: { ...getSetting('claude.serverModels') },
    allowExpensiveModels: getSetting('claude.allowDearerModels'),
    dailyBudget: dailyBudget(),
    requestsPerMinute: getIntegerLimit('sampling.requestsPerMinute'),
    maxTokens: getIntegerLimit('sampling.maxTokens'),
    maxInFlight: getIntegerLimit('sampling.maxInFlight'),
    maxToolTurns: getIntegerLimit('sampling.maxToolTurns'),
  };
}

/**
 * Caches the result of `read` until the configuration changes: reading settings is slow relative to a granted
 * request.
 */
export function cacheUntilSettingsChange<T>(context: vscode.ExtensionContext, read: () => T): () => T {
  let cached: T | undefined;
  context.subscriptions.push(vscode.workspace.onDidChangeConfiguration(() => (cached = undefined)));
  return () => (cached ??= read());
}
