import { execFile } from 'node:child_process';
import { mkdir, readdir, utimes } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createTestStore } from './fixture.ts';

test('updates from several processes are all applied, also after a crash left a stale lock', async () => {
  const { directory, store, addReport } = await createTestStore();
  await addReport('a', '');
  const staleLock = path.join(directory, 'a.json.lock');
  await mkdir(staleLock);
  await utimes(staleLock, 0, 0);
  await store.update('a', (report) => report);
  const program = path.join(import.meta.dirname, 'updater.ts');
  await Promise.all(
    ['x', 'y', 'z'].map((letter) => promisify(execFile)(process.execPath, [program, directory, letter])),
  );
  expect((await store.read('a')).title).toHaveLength(60);
  expect(await readdir(directory)).toEqual(['a.json']);
});
