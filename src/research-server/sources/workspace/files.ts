import { readdirSync, type Dirent } from 'node:fs';
import path from 'node:path';
import { enterDirectory, getParentScope, isIgnored, type IgnoreScope } from './ignoreRules.ts';
import type { RepositoryCache } from './repository.ts';

/** An unreadable directory, ignore file or git index is yielded, perhaps repeatedly, without `name`. */
export interface WorkspaceEntry {
  readonly file: string;
  readonly name?: string;
}

function* walkDirectory(
  directory: string,
  outerScope: IgnoreScope,
  repositories: RepositoryCache,
): Generator<WorkspaceEntry> {
  let entries: Dirent[];
  try {
    entries = readdirSync(directory, { withFileTypes: true });
  } catch {
    yield { file: directory };
    return;
  }
  const scope = enterDirectory(outerScope, directory, repositories, (name) =>
    entries.some((entry) => entry.name === name),
  );
  for (const file of scope.unreadableFiles) yield { file };
  const prefix = path.join(directory, path.sep);
  for (const entry of entries) {
    // A symbolic link is neither a file nor a directory here, so none is followed.
    const isDirectory = entry.isDirectory() && entry.name !== 'node_modules';
    if (entry.name.startsWith('.') || !(isDirectory || entry.isFile())) continue;
    const file = prefix + entry.name;
    if (isIgnored(file, isDirectory, scope) && !scope.repository?.isTracked(file)) continue;
    if (isDirectory) yield* walkDirectory(file, scope, repositories);
    else yield { file, name: entry.name };
  }
  if (scope.repository?.isIndexUnreadable) yield { file: scope.repository.indexFile };
}

/** Yields the files under `root`, except hidden files and those that git ignores. */
export function listDocuments(root: string, repositories: RepositoryCache): Generator<WorkspaceEntry> {
  return walkDirectory(root, getParentScope(root, repositories), repositories);
}
