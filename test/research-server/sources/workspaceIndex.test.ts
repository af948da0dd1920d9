import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createDocument, splitIntoChunks } from '../../../src/research-server/retrieval/document.ts';
import { MemoryIndex } from '../../../src/research-server/retrieval/termIndex.ts';
import { FileIndex } from '../../../src/research-server/sources/workspace/index/fileIndex.ts';
import { IndexView } from '../../../src/research-server/sources/workspace/index/indexView.ts';
import { isCurrent, readFileForIndex } from '../../../src/research-server/sources/workspace/index/readFile.ts';
import { SegmentBuilder } from '../../../src/research-server/sources/workspace/index/segmentBuilder.ts';
import { WorkspaceSource } from '../../../src/research-server/sources/workspace/workspaceSource.ts';
import { signal } from '../parsers/helpers.ts';
import { createWorkspaceDirectory, listDocumentTitles, retrieveDocuments } from './workspaceFixture.ts';

const listSegments = (cache: string) =>
  readdirSync(cache, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.segment'))
    .map((name) => path.join(cache, name));
const waitForSegments = (cache: string) =>
  vi.waitUntil(() => listSegments(cache).length > 0 && listSegments(cache), { timeout: 20_000 });
const getReadTimes = async (workspace) =>
  (await retrieveDocuments(workspace)).documents.map(({ source }) => source.readAt);
const listFile = (file: string) => ({ file, base: path.dirname(file), stats: statSync(file) });

test('the stored index finds the same chunks as the in-memory one', async () => {
  const word = fc.constantFrom(...'a walrus Walruses getURLPart café C++ 10²³ 我们的房租 x_y naïve—rus 7'.split(' '));
  const text = fc.array(word, { minLength: 1, maxLength: 8 }).map((words) => words.join(' '));
  const block = fc.record({ kind: fc.constantFrom('prose', 'code'), text, section: fc.array(word, { maxLength: 1 }) });
  const property = fc.property(
    fc.array(block, { minLength: 1 }),
    fc.nat(30),
    fc.nat(20),
    (blocks: any, start, length) => {
      const document = createDocument({ title: 'a.md', readAt: '' }, blocks);
      const term = document.chunks[0].searchText.slice(start, start + length + 1);
      const builder = new SegmentBuilder();
      const record = { file: 'a.md', title: 'a.md', mtimeMs: 0, ctimeMs: 0, size: 0, readAtMs: 0 };
      builder.addFile(record, { chunks: splitIntoChunks(blocks, 'en'), links: [] });
      const view = new IndexView([{ segment: builder.build(), fileIndex: 0, record }]);
      const [actual, expected] = [view, new MemoryIndex([document])].map((index) =>
        Array.from(index.getPostings(term).keys(), ({ searchText }) => searchText).toSorted(),
      );
      expect(actual).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('another process reuses the cache, which is private and holds no secret', async () => {
  const key = `ghp_${'a1B2'.repeat(9)}`;
  const directory = createWorkspaceDirectory({
    'a.md': `The walrus uses [${key}](b.md).`,
    'secrets.yaml': 'walrus: hunter2',
    'package-lock.json': '"walrus hunter2"',
    'api.ts': '// @generated\nconst walrus = "hunter2";',
  });
  const cache = createWorkspaceDirectory({});
  const readTimes = await getReadTimes(new WorkspaceSource([directory], cache));
  const [segment] = await waitForSegments(cache);
  expect(readTimes).toHaveLength(1);
  expect(await getReadTimes(new WorkspaceSource([directory], cache))).toEqual(readTimes);
  expect(readFileSync(segment, 'latin1')).not.toMatch(/a1b2|hunter2/i);
  if (process.platform !== 'win32')
    expect([segment, path.dirname(segment)].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o700]);
});

test.each([
  ['damaged', (file) => writeFileSync(file, readFileSync(file, 'latin1').replaceAll('walrus', 'xxxxxx'), 'latin1')],
  ['truncated', (file) => writeFileSync(file, '')],
  ['deleted', (file) => rmSync(path.dirname(file), { recursive: true })],
])('a %s cache is rebuilt, and a running process is unaffected', async (_name, damage) => {
  const [directory, cache] = [createWorkspaceDirectory({ 'a.md': 'walrus' }), createWorkspaceDirectory({})];
  const running = new WorkspaceSource([directory], cache);
  await retrieveDocuments(running);
  const [segment] = await waitForSegments(cache);
  damage(segment);
  expect(await listDocumentTitles(new WorkspaceSource([directory], cache))).toEqual(['a.md']);
  expect(await waitForSegments(cache)).not.toContain(segment);
  expect(await listDocumentTitles(running)).toEqual(['a.md']);
});

test('two processes that share a cache see every save and deletion', async () => {
  const [directory, cache] = [createWorkspaceDirectory({ 'gone.md': 'walrus' }), createWorkspaceDirectory({})];
  const workspaces = [new WorkspaceSource([directory], cache), new WorkspaceSource([directory], cache)];
  await Promise.all(workspaces.map((workspace) => retrieveDocuments(workspace)));
  rmSync(path.join(directory, 'gone.md'));
  for (let round = 10; round < 22; round++) {
    writeFileSync(path.join(directory, 'a.md'), `walrus ${round}`);
    writeFileSync(path.join(directory, `seal${round}.md`), 'seal');
    for (const workspace of workspaces) {
      const { documents } = await retrieveDocuments(workspace);
      expect(documents.map(({ chunks }) => chunks[0].text)).toEqual([`walrus ${round}`]);
    }
  }
  expect((await retrieveDocuments(new WorkspaceSource([directory], cache), 'seal')).documents).toHaveLength(12);
  await vi.waitUntil(() => listSegments(cache).every((file) => !readFileSync(file).includes('gone.md')), 20_000);
});

test('a save that leaves the size and timestamps unchanged is detected', async () => {
  const file = path.join(createWorkspaceDirectory({ 'a.md': 'walrus' }), 'a.md');
  const stats = { size: 6, mtimeMs: Date.now(), ctimeMs: Date.now() };
  const [record] = await readFileForIndex({ ...listFile(file), stats }, signal);
  writeFileSync(file, 'beluga');
  expect(isCurrent(record, stats)).toBe(false);
});

test('five first queries share one build', async () => {
  const workspace = new WorkspaceSource([createWorkspaceDirectory({ 'a.md': 'walrus' })]);
  const results = await Promise.all(Array.from({ length: 5 }, () => getReadTimes(workspace)));
  expect(new Set(results.flat()).size).toBe(1);
});

test('a build reports its progress, and resumes after a cancellation', async () => {
  const directory = createWorkspaceDirectory({ 'a.md': 'walrus', 'b.md': 'walrus', 'c.md': 'walrus' });
  const files = readdirSync(directory).map((name) => listFile(path.join(directory, name)));
  const listFiles = async () => ({ files, covers: () => true });
  const [index, controller, progress] = [new FileIndex(), new AbortController(), []];
  let nowMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (nowMs += 1000));
  const cancelled = index.update(listFiles, controller.signal, (done) => done === 2 && controller.abort());
  await expect(cancelled).rejects.toThrow(/abort/);
  const resumed = await index.update(listFiles, signal, (...counts) => progress.push(counts));
  clock.mockRestore();
  expect(progress).toEqual([[0, 1]]);
  expect(resumed.files).toHaveLength(3);
});
