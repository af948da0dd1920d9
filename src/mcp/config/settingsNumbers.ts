import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { getNodeValue, type Node, parseTree } from 'jsonc-parser';
import { isObject } from '../../common/json.ts';
import { computeDigest, mapValues } from '../json.ts';
import type { ConfigErrorDetails } from '../errors.ts';
import { findUnquotedNumber, getLosslessValue } from './numbers.ts';
import { JSONC_OPTIONS } from './parse.ts';
import { findSettingNode } from './settingsText.ts';
import { readTextFile } from './textFile.ts';

interface SettingsFile {
  readonly text: string;
  readonly root: Node | undefined;
}

/**
 * The editor parses `precis.servers`, so 3.10 arrives as 3.1. This restores each number in `servers` from the settings
 * file, under or beside `userDirectory`, that has the same entry. An entry gets an error in `configErrors` if no file has it,
 * as with User settings in an SSH window, or if several files spell its numbers differently.
 */
export async function restoreNumbers(
  servers: unknown,
  userDirectory: string,
): Promise<{ servers: unknown; configErrors: Map<string, ConfigErrorDetails> }> {
  const configErrors = new Map<string, ConfigErrorDetails>();
  if (!isObject(servers) || !Object.values(servers).some(findUnquotedNumber)) return { servers, configErrors };
  const files = await readSettingsFiles(userDirectory);
  const restored = mapValues(servers, (entry, name) => {
    const configError = findUnquotedNumber(entry);
    if (!configError) return entry;
    const matches = files.flatMap(({ text, root }) => {
      const node = findSettingNode(root, `precis.servers.${name}`);
      return node && computeDigest(getNodeValue(node)) === computeDigest(entry) ? [getLosslessValue(node, text)] : [];
    });
    if (new Set(matches.map(computeDigest)).size === 1) return matches[0];
    configErrors.set(name, configError);
    return entry;
  });
  return { servers: restored, configErrors };
}

/** No API names the active profile, so all are read. An unreadable file matches no entry. */
async function readSettingsFiles(userDirectory: string): Promise<SettingsFile[]> {
  const profiles = await readdir(path.join(userDirectory, 'profiles')).catch(() => []);
  const directories = ['.', '../Machine', ...profiles.map((profile) => `profiles/${profile}`)];
  const results = await Promise.allSettled(
    directories.map(async (directory) => {
      const text = (await readTextFile(path.join(userDirectory, directory, 'settings.json'))) ?? '';
      return { text, root: parseTree(text, [], JSONC_OPTIONS) };
    }),
  );
  return results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
}
