import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';

const listFiles = (directory: string): string[] =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));

/** Indexes the paragraphs of the files in `directory` in memory. `search` checks modification times, then ranks. */
export function buildFts5Index(directory: string): { search: (query: string) => unknown; close: () => void } {
  const database = new DatabaseSync(':memory:');
  database.exec('CREATE VIRTUAL TABLE paragraphs USING fts5(file UNINDEXED, text); BEGIN');
  const insert = database.prepare('INSERT INTO paragraphs VALUES (?, ?)');
  const modifiedAt = new Map<string, number>();
  for (const file of listFiles(directory)) {
    modifiedAt.set(file, statSync(file).mtimeMs);
    for (const paragraph of readFileSync(file, 'utf8').split('\n\n')) insert.run(file, paragraph);
  }
  database.exec('COMMIT');
  const select = database.prepare('SELECT file, text FROM paragraphs WHERE paragraphs MATCH ? ORDER BY rank LIMIT 30');
  function search(query: string): unknown {
    const changed = listFiles(directory).find((file) => modifiedAt.get(file) !== statSync(file).mtimeMs);
    if (changed) throw new Error(`${changed} changed during the benchmark.`);
    return select.all(Array.from(query.matchAll(/[\p{L}\p{N}]+/gu), ([word]) => `"${word}"`).join(' OR '));
  }
  return { search, close: () => database.close() };
}
