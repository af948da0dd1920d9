import { expect, test } from 'vitest';
import { collectDocuments } from '../../../src/research/collection/collector.ts';
import type { CollectionRequest } from '../../../src/research/documentCollector.ts';

/** A page or a source fails if its name contains `broken`. The source `many` has 60 results. */
function collectForRequest(request: Partial<CollectionRequest>) {
  const createDocument = async (title: string, text: string) => {
    if (title.includes('broken')) throw new Error(title);
    return { title, text: title.includes('large') ? 'x'.repeat(15e6) : text };
  };
  return collectDocuments(
    {
      wikiUrl: '',
      fetchPage: (url) => createDocument(url, 'page'),
      searchSource: (name, query) =>
        Promise.all(Array.from({ length: name === 'many' ? 60 : 1 }, () => createDocument(name, query))),
      formatError: String,
    },
    { topic: 'tides', language: 'en', depth: 'brief', source: 'wikipedia', ...request },
    new AbortController().signal,
  );
}

test('collects nothing for a Wikipedia link', async () => {
  const topic = 'https://en.wikipedia.org/wiki/Tide';
  expect(await collectForRequest({ topic })).toEqual({ documents: [], notices: [] });
});

test('a follow-up fetches the pages again, and searches without their URLs', async () => {
  const request = { topic: 'tides https://a.test/', question: 'and https://b.test/ today', source: 'web' };
  expect((await collectForRequest(request)).documents).toEqual([
    { title: 'https://b.test/', text: 'page' },
    { title: 'https://a.test/', text: 'page' },
    { title: 'web', text: 'tides and today' },
  ]);
});

test.each([
  { source: ['web', 'broken'] },
  { source: ['wikipedia', 'broken'] },
  { topic: 'https://a.test/ https://broken.test/' },
  { topic: 'https://broken.test/', question: 'When?' },
])('an error is a notice for %j', async (request) => {
  expect((await collectForRequest(request)).notices).toMatchObject([{ code: 'sourceFailed' }]);
});

test.each([
  { source: 'broken' },
  { topic: 'Summarize https://broken.test/' },
  { question: 'And https://broken.test/?' },
])('an error fails the run for %j', (request) => expect(collectForRequest(request)).rejects.toThrow('broken'));

test('a notice counts the documents past a limit', async () => {
  const { documents, notices } = await collectForRequest({ source: ['many', 'large 1', 'large 2'] });
  expect(documents).toHaveLength(51);
  expect(notices).toMatchObject([{ code: 'filesUnread', count: 11 }]);
});
