import { expect, test } from 'vitest';
import { parseSearchResult } from '../../../src/research/collection/searchResults.ts';

const RESULTS = [
  { title: 'Tides', url: 'https://a.test/1', text: 'High at noon.' },
  { title: 'Ferries', url: 'https://b.test/2', text: 'Leave at dawn.' },
];
type Format<T> = (result: (typeof RESULTS)[number], index: number) => T;
const formatList = (format: Format<string>) => RESULTS.map(format).join('\n\n');
const formatJson = (key: string, format: Format<object>) => JSON.stringify({ total: 2, [key]: RESULTS.map(format) });
const parseTexts = (...texts: string[]) =>
  parseSearchResult({ content: texts.map((text) => ({ type: 'text', text })) }, async () => []);

test.each(
  Object.entries({
    'URL last': [formatList(({ title, url, text }) => `Title: ${title}\nDescription: ${text}\nURL: ${url}`)],
    'content last': [
      `Results:\n\n${formatList(({ title, url, text }) => `Title: ${title}\nURL: ${url}\nContent: ${text}`)}`,
    ],
    numbered: [
      formatList(({ title, url, text }, index) => `${index + 1}. ${title}\n   URL: ${url}\n   Summary: ${text}`),
    ],
    headings: [formatList(({ title, url, text }) => `### ${title}\n\nSource: ${url}\n\n${text}`)],
    links: [formatList(({ title, url, text }) => `- [${title}](${url}): ${text}`)],
    'JSON blocks': RESULTS.map(({ title, url, text }) => JSON.stringify({ url, title, description: text })),
    papers: [formatJson('papers', ({ title, url, text }) => ({ title, abstract: text, url }))],
    documentation: [formatJson('results', ({ title, url, text }) => ({ title, content: text, contentUrl: url }))],
    issues: [
      formatJson('items', ({ title, url, text }) => ({
        url: 'https://api.test/',
        html_url: url,
        title,
        body: text,
        user: { name: 'Ann', html_url: 'https://a.test/ann' },
      })),
    ],
  }),
)('parses results in the format: %s', async (_name, texts) => expect(await parseTexts(...texts)).toEqual(RESULTS));

test('a source line in the text of a result does not start another result', async () => {
  const text = '## Heights\nSource: https://c.test/';
  expect(await parseTexts(`Title: Tides\nURL: https://a.test/1\n${text}`)).toEqual([{ ...RESULTS[0], text }]);
});

test('prefers structured content to the text that repeats it', async () => {
  const result = { content: [{ type: 'text' as const, text: 'Tides' }], structuredContent: { result: RESULTS } };
  expect(await parseSearchResult(result, async () => [])).toEqual(RESULTS);
});

test('an empty list has no documents, and text without attributable URLs is one document without a URL', async () => {
  expect(await parseTexts('{"total":0,"items":[]}', '[]', ' ')).toEqual([]);
  const text = 'URL: https://a.test/1\nTitle: Tides\nURL: https://b.test/2\nTitle: Ferries';
  expect(await parseTexts(text)).toEqual([{ title: '', text }]);
});

test.each(['command:workbench.action.quit', 'file:///notes.md', 'https://user:key@a.test/'])(
  '%s does not become a link',
  async (url) =>
    expect(await parseTexts(JSON.stringify([{ title: 'T', url, text: 'x' }]))).toEqual([{ title: 'T', text: 'x' }]),
);

test('reads a resource link from the server, or else uses its description', async () => {
  const documents = await parseSearchResult(
    {
      content: [
        { type: 'resource', resource: { uri: 'docs://a', mimeType: 'application/pdf', blob: 'AA==' } },
        { type: 'resource_link', uri: 'docs://b', name: 'B' },
        { type: 'resource_link', uri: 'https://c.test/', name: 'C', description: 'About C' },
      ],
    },
    async (uri) => (uri === 'docs://b' ? [{ uri, text: 'Body of B' }] : []),
  );
  expect(documents).toEqual([
    { title: 'docs://a', mimeType: 'application/pdf', blob: 'AA==' },
    { title: 'B', text: 'Body of B' },
    { title: 'C', url: 'https://c.test/', text: 'About C' },
  ]);
});
