import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { findPassage } from '../../../research/passageSearch.ts';

const MAX_FILES_LISTED = 20_000;
const MAX_FILES_READ = 300;
const MAX_FILE_BYTES = 10e6;

/** The time of modification of `file` in the form of `ReportSource.revision`; `undefined` if it does not exist. */
export async function getFileRevision(file: string): Promise<string | undefined> {
  return (await stat(file).catch(() => undefined))?.mtime.toISOString();
}

/**
 * Searches the workspace for the new path of `file`. A rename keeps `revision`.
 * @param passage Text that the file must contain. Without it, the revision must identify one file.
 */
export async function findMovedFile(
  file: string,
  revision: string | undefined,
  passage?: string,
): Promise<string | undefined> {
  const uris = await vscode.workspace.findFiles(
    `**/*${path.extname(file)}`,
    '**/{node_modules,.git}/**',
    MAX_FILES_LISTED,
  );
  const listed = await Promise.all(
    uris.map(async ({ fsPath }) => ({ fsPath, stats: await stat(fsPath).catch(() => undefined) })),
  );
  const candidates = listed.flatMap(({ fsPath, stats }) =>
    stats
      ? {
          fsPath,
          stats,
          hasRevision: stats.mtime.toISOString() === revision,
          hasName: path.basename(fsPath) === path.basename(file),
        }
      : [],
  );
  if (passage === undefined) {
    const [only, ...others] = candidates.filter(({ hasRevision }) => hasRevision);
    return others.length === 0 ? only?.fsPath : undefined;
  }
  const likeliestFirst = candidates
    .filter(({ stats }) => stats.size <= MAX_FILE_BYTES)
    .toSorted(
      (a, b) => +b.hasRevision - +a.hasRevision || +b.hasName - +a.hasName || b.stats.ctimeMs - a.stats.ctimeMs,
    );
  for (const { fsPath, hasRevision } of likeliestFirst.slice(0, MAX_FILES_READ)) {
    const match = findPassage(await readFile(fsPath, 'utf8').catch(() => ''), passage);
    if (match && (match.isExact || hasRevision)) return fsPath;
  }
  return undefined;
}
