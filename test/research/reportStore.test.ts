import { copyFile, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ReportStore } from '../../src/research/reportStore.ts';
import { ReportSearch } from '../../src/research/reportSearch.ts';
import { createReport } from '../report/samples.ts';
import { createTestStore } from './fixture.ts';

const getIds = (listed: { id: string }[]) => listed.map(({ id }) => id);

test('a saved report is one file, and opens whole in another window', async () => {
  const { directory, store } = await createTestStore();
  await store.save(createReport({ id: 'a' }));
  expect(await readdir(directory)).toEqual(['a.json']);
  expect(await new ReportStore(directory).read('a')).toEqual(createReport({ id: 'a' }));
});

test.each(['version-1', 'version-2'])('the stored file %s opens whole', async (id) => {
  const stored = path.join(import.meta.dirname, 'stored');
  const expected = JSON.parse(await readFile(path.join(stored, `${id}.json`), 'utf8'));
  expect(await new ReportStore(stored).read(id)).toEqual({ ...expected, version: 2 });
});

test('pinned reports come first, then the newest', async () => {
  const { store, addReport } = await createTestStore();
  for (const id of ['2', '3', '1']) await addReport(id);
  await store.setPinned('1', true);
  expect(getIds(await store.list())).toEqual(['1', '3', '2']);
  await store.setPinned('1', false);
  expect(getIds(await store.list())).toEqual(['3', '2', '1']);
});

test('a deletion can be undone with its pin, and is purged only after thirty days', async () => {
  const { directory, store, addReport } = await createTestStore();
  await addReport('a');
  await store.setPinned('a', true);
  const undo = await store.delete('a');
  expect(await store.list()).toEqual([]);
  await store.purgeDeleted(Date.now() + 29 * 86_400_000);
  await undo();
  expect(await store.list()).toEqual([{ id: 'a', isPinned: true }]);
  await store.delete('a');
  await store.purgeDeleted(Date.now() + 31 * 86_400_000);
  expect(await readdir(directory)).toEqual([]);
});

test.each([
  ['truncated', '{"version":1,"id":', 'reportDamaged'],
  ['empty', '', 'reportDamaged'],
  ['of another shape', '{"version":1}', 'reportDamaged'],
  ['newer', JSON.stringify({ ...createReport(), version: 3 }), 'reportTooNew'],
])('a file that is %s is reported and left alone, and the rest still open', async (_, text, code) => {
  const { directory, store, addReport } = await createTestStore();
  await addReport('good', 'Mars');
  const file = path.join(directory, 'bad.json');
  await writeFile(file, text);
  await expect(store.update('bad', (found) => found)).rejects.toMatchObject({ details: { code, file } });
  expect(await readFile(file, 'utf8')).toBe(text);
  expect(getIds(await new ReportSearch(store).find('mars', 10))).toEqual(['good']);
});

test('a copied file, or one saved again with a BOM and CRLF, is a report of its own', async () => {
  const { directory, store, addReport } = await createTestStore();
  await addReport('a');
  const original = await store.read('a');
  await copyFile(path.join(directory, 'a.json'), path.join(directory, 'a copy.json'));
  await writeFile(
    path.join(directory, 'b.json'),
    `\uFEFF${JSON.stringify(original, undefined, 2).replaceAll('\n', '\r\n')}`,
  );
  await store.update('a copy', (found) => ({ ...found, title: 'Copy' }));
  expect(await store.read('a')).toEqual(original);
  expect(await store.read('b')).toEqual({ ...original, id: 'b' });
});

test('concurrent updates are not lost', async () => {
  const { store, addReport } = await createTestStore();
  await addReport('a', '');
  await Promise.all(
    ['x', 'y', 'z'].map((letter) => store.update('a', (found) => ({ ...found, title: found.title + letter }))),
  );
  expect((await store.read('a')).title).toBe('xyz');
});

test('an id cannot name a file outside the store directory', async () => {
  const { parent, store } = await createTestStore();
  await writeFile(path.join(parent, 'other.json'), JSON.stringify(createReport()));
  await expect(store.read('../other')).rejects.toMatchObject({ details: { code: 'reportMissing' } });
});

test('search requires every word, ignores case and accents, needs no spaces, and ranks titles first', async () => {
  const { store, addReport } = await createTestStore();
  await addReport('1', 'Planète rouge', 'Mars a deux lunes [1].');
  await addReport('2', 'Phobos', 'Une lune de la **planète** Mars [1].');
  await addReport('3', '火星', '火星是太阳系的第四颗行星[1]。');
  const search = new ReportSearch(store);
  expect(getIds(await search.find('PLANETE', 10))).toEqual(['1', '2']);
  expect(getIds(await search.find('mars deux', 10))).toEqual(['1']);
  expect(getIds(await search.find('太阳系', 10))).toEqual(['3']);
  expect(await search.find('"une lune" phobos', 10)).toMatchObject([{ snippet: 'Une lune de la planète Mars.' }]);
  expect(await search.find('jupiter', 10)).toEqual([]);
  expect(await search.find('', 2)).toHaveLength(2);
});

test('search follows what another window adds, renames and deletes', async () => {
  const { directory, store, addReport } = await createTestStore();
  await addReport('1', 'Mars');
  await addReport('2', 'Venus');
  const search = new ReportSearch(new ReportStore(directory));
  expect(await search.find('mars', 10)).toHaveLength(1);
  await store.delete('1');
  await store.update('2', (found) => ({ ...found, title: 'Not Mars' }));
  await addReport('3', 'Mars again');
  expect(getIds(await search.find('mars', 10))).toEqual(['3', '2']);
});
