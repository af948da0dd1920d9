import os from 'node:os';
import path from 'node:path';
import { isObject } from '../../common/json.ts';
import type { HostEnvironment } from '../host.ts';
import { parseJson } from '../json.ts';
import { MEGABYTE } from '../limits.ts';
import { ConfigError, type ConfigErrorDetails } from '../errors.ts';
import { type ServerConfigDraft, createNamedDrafts } from './drafts.ts';
import { findUnquotedNumber } from './numbers.ts';
import { parseJsonc } from './parse.ts';
import { readTextFile } from './textFile.ts';

/** Claude Code keeps its history in the same file as its servers. */
const MAX_IMPORT_BYTES = 64 * MEGABYTE;

export interface ClientConfigFile {
  readonly tool: string;
  readonly file: string;
}

export interface ImportResult extends ClientConfigFile {
  readonly drafts: readonly ServerConfigDraft[];
  readonly configError?: ConfigErrorDetails;
}

export function listClientConfigFiles(
  environment: HostEnvironment['environment'],
  home = os.homedir(),
  platform: NodeJS.Platform = process.platform,
): ClientConfigFile[] {
  const { APPDATA = home, LOCALAPPDATA = home, XDG_CONFIG_HOME = path.join(home, '.config') } = environment;
  const desktopDirectories: Partial<Record<NodeJS.Platform, string[]>> = {
    darwin: [path.join(home, 'Library', 'Application Support')],
    win32: [APPDATA, path.join(LOCALAPPDATA, 'Packages', 'Claude_pzs8sxrjxfjjc', 'LocalCache', 'Roaming')],
  };
  return [
    { tool: 'Claude Code', file: path.join(home, '.claude.json') },
    { tool: 'Cursor', file: path.join(home, '.cursor', 'mcp.json') },
    ...(desktopDirectories[platform] ?? [XDG_CONFIG_HOME]).map((folder) => ({
      tool: 'Claude Desktop',
      file: path.join(folder, 'Claude', 'claude_desktop_config.json'),
    })),
  ];
}

/** Reads another client's global servers, and its project servers for the open workspace folders. */
export async function importClientConfig(
  configFile: ClientConfigFile,
  folders: HostEnvironment['folders'],
): Promise<ImportResult> {
  try {
    const text = (await readTextFile(configFile.file, MAX_IMPORT_BYTES)) ?? '';
    // Plain JSON takes the fast parser, which a file of many megabytes needs.
    const drafts = findDrafts(parseJson(text) ?? parseJsonc(text), folders);
    // `JSON.parse` rounds numbers.
    const hasNumbers = drafts.some(({ entry }) => findUnquotedNumber(entry));
    return { ...configFile, drafts: hasNumbers ? findDrafts(parseJsonc(text), folders) : drafts };
  } catch (error) {
    if (error instanceof ConfigError) return { ...configFile, drafts: [], configError: error.details };
    throw error;
  }
}

function findDrafts(root: unknown, folders: HostEnvironment['folders']): ServerConfigDraft[] {
  if (!isObject(root)) return [];
  const projects = Object.entries(isObject(root.projects) ? root.projects : {}).flatMap(([folder, project]) =>
    isObject(project) && folders.some((open) => path.relative(open.path, folder) === '') ? [project] : [],
  );
  return [root, ...projects].flatMap(({ mcpServers }) => createNamedDrafts(mcpServers));
}
