import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createTestStore } from '../research/fixture.ts';
import { bundleProgram, killRepeatedly, runOnFullDisk } from '../support/crash.ts';

const SAVER = path.join(import.meta.dirname, '../research/saver.ts');

test('200 kills while saving reports lose none that was saved, and all of them open', async () => {
  const { parent, directory, store } = await createTestStore();
  const saver = await bundleProgram(SAVER, parent);
  const saved = new Set<string>();
  const opened = new Set<string>();
  await killRepeatedly({
    rounds: 200,
    withinMs: 30,
    args: (round) => [saver, directory, String(round)],
    async check(lines) {
      for (const id of lines) saved.add(id);
      const listed = (await store.list()).map(({ id }) => id);
      expect([...saved].filter((id) => !listed.includes(id))).toEqual([]);
      opened.delete('rewritten');
      for (const id of listed.filter((listedId) => !opened.has(listedId))) {
        expect((await store.read(id)).sections[0]?.markdown).toHaveLength(85_000);
        opened.add(id);
      }
    },
  });
  expect(saved.size).toBeGreaterThan(1);
});

test('a full disk refuses the save and leaves the earlier reports as they were', async () => {
  const { parent, directory, store, addReport } = await createTestStore();
  await addReport('rewritten', 'Earlier');
  const lines = await runOnFullDisk([await bundleProgram(SAVER, parent), directory, '0', '2'], 8);
  expect(lines).toEqual(['reportNotSaved', 'reportNotSaved']);
  expect((await store.read('rewritten')).title).toBe('Earlier');
  expect(await readdir(directory)).toEqual(['rewritten.json']);
});
