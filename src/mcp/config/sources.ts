import path from 'node:path';
import { ConfigError, type ConfigErrorDetails } from '../errors.ts';
import { BUNDLED_SERVER } from '../toolCaller.ts';
import type { WorkspaceFolderInfo, InputDefinition, ServerDefinition, ConfigSource } from './definition.ts';
import { parseConfig, type ParsedConfig, createUnreadableConfig } from './parse.ts';
import { restoreNumbers } from './settingsNumbers.ts';
import { readTextFile } from './textFile.ts';
import { findInputIds } from './variables.ts';

export const WORKSPACE_FILES = ['.vscode/mcp.json', '.mcp.json', '.cursor/mcp.json'];
export const SETTINGS_SOURCE: ConfigSource = { kind: 'settings', id: 'settings', label: 'precis.servers' };

export interface LoadedConfig extends ParsedConfig {
  readonly source: ConfigSource;
  readonly text: string;
  /** With `text`, the cache key of this config. */
  readonly stamp: string;
}

export interface ConfigLocations {
  /** The value of `precis.servers`. */
  readonly settings: unknown;
  readonly userFile: string;
  readonly folders: readonly WorkspaceFolderInfo[];
}

/** Reads every source, user sources first. A config that is unchanged from `previous` keeps its object identity. */
export async function readConfigs(
  locations: ConfigLocations,
  previous: readonly LoadedConfig[] = [],
): Promise<LoadedConfig[]> {
  const reuse = (source: ConfigSource, text: string, configError?: ConfigErrorDetails): LoadedConfig => {
    const stamp = JSON.stringify([source, configError]);
    const same = findUnchanged(previous, stamp, text);
    return same ?? { ...(configError ? createUnreadableConfig(configError) : parseConfig(text)), source, text, stamp };
  };
  const read = async (source: ConfigSource): Promise<LoadedConfig> => {
    try {
      return reuse(source, (await readTextFile(source.id)) ?? '');
    } catch (error) {
      if (error instanceof ConfigError) return reuse(source, '', error.details);
      throw error;
    }
  };
  const workspace = locations.folders.flatMap((folder) =>
    WORKSPACE_FILES.map((file): ConfigSource => {
      const label = locations.folders.length > 1 ? `${folder.name}/${file}` : file;
      return { kind: 'workspace', id: path.join(folder.path, file), label, folder };
    }),
  );
  const user: ConfigSource = { kind: 'user', id: locations.userFile, label: 'mcp.json' };
  const files = await Promise.all([user, ...workspace].map(read));
  return [await readSettingsConfig(locations, previous), ...files];
}

async function readSettingsConfig(
  { settings, userFile }: ConfigLocations,
  previous: readonly LoadedConfig[],
): Promise<LoadedConfig> {
  const restored = await restoreNumbers(settings ?? {}, path.dirname(userFile));
  const text = JSON.stringify({ servers: restored.servers });
  const stamp = JSON.stringify([SETTINGS_SOURCE, [...restored.configErrors]]);
  const unchanged = findUnchanged(previous, stamp, text);
  if (unchanged) return unchanged;
  const parsed = parseConfig(text);
  const servers = parsed.servers.map((server) => {
    const configError = restored.configErrors.get(server.key);
    return configError ? { ...server, entry: { configError } } : server;
  });
  return { ...parsed, servers, source: SETTINGS_SOURCE, text, stamp };
}

function findUnchanged(previous: readonly LoadedConfig[], stamp: string, text: string): LoadedConfig | undefined {
  return previous.find((old) => old.stamp === stamp && old.text === text);
}

/** Assigns each server a unique name. Earlier sources keep theirs, so a workspace cannot shadow a user's server. */
export function defineServers(configs: readonly Omit<LoadedConfig, 'stamp'>[]): ServerDefinition[] {
  const taken = new Set([BUNDLED_SERVER]);
  return configs.flatMap(({ source, servers, inputs }) =>
    servers.map(({ key, entry }) => {
      let name = key;
      while (taken.has(name)) name = `${name} (${source.label})`;
      taken.add(name);
      const mentioned = findInputIds('launch' in entry ? entry.launch : {});
      const used =
        source.kind === 'settings'
          ? mentioned.map(createPasswordInput)
          : inputs.filter(({ id }) => mentioned.includes(id));
      return { name, key, source, entry, inputs: used };
    }),
  );
}

/** Settings cannot declare inputs, so each one is treated as a password. */
function createPasswordInput(id: string): InputDefinition {
  return { id, type: 'promptString', password: true, options: [] };
}
