import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { createTempDirectory } from '../launch.ts';

export function createWorkspaceDirectory(files: Record<string, string | Uint8Array>) {
  const { directory, remove } = createTempDirectory();
  onTestFinished(remove);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    writeFileSync(path.join(directory, name), content);
  }
  return directory;
}
export const retrieveDocuments = (workspace, query = 'walrus') =>
  workspace.retrieve({ query, language: 'en', signal: new AbortController().signal });
export const listDocumentTitles = async (workspace) =>
  (await retrieveDocuments(workspace)).documents.map(({ source }) => source.title).toSorted();
