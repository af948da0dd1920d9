import { expect, test } from 'vitest';
import { toWikiLanguage } from '../../src/common/wikiLanguage.ts';
import { sanitizeUiText } from '../../src/editor/sanitize.ts';
import { getResearchRequest, parseResearchRequest } from '../../src/research/request.ts';

test.each([
  ['pt-br', 'pt'],
  ['zh-CN', 'zh'],
  ['zh-Hant', 'zh'],
  ['fr_FR', 'fr'],
  [' EN ', 'en'],
  ['zh-yue', 'zh-yue'],
  ['zh-min-nan', 'zh-min-nan'],
  ['qps-ploc', 'en'],
  ['nb-NO', 'no'],
])('the locale %j is the wiki %j', (locale, wiki) => expect(toWikiLanguage(locale)).toBe(wiki));

test('a topic alone is a brief from Wikipedia with the editor’s locale and no language', () => {
  expect(parseResearchRequest({ topic: ' Mars\n' }, { locale: 'zh-tw' })).toEqual({
    topic: 'Mars',
    locale: 'zh-tw',
    depth: 'brief',
    source: 'wikipedia',
  });
});

test('an argument overrides the language setting, and keeps its script', () => {
  const defaults = { language: 'fr', locale: 'en' };
  expect(parseResearchRequest({ topic: 'Mars' }, defaults).language).toBe('fr');
  expect(parseResearchRequest({ topic: 'Mars', language: 'zh-tw' }, defaults).language).toBe('zh-tw');
});

test.each([
  [{ source: ['workspace'] }, { source: 'workspace' }],
  [{ source: ['wikipedia', 'arxiv', 'wikipedia'] }, { source: ['wikipedia', 'arxiv'] }],
  [{ include: 'docs/**' }, { source: 'workspace', include: ['docs/**'] }],
])('the arguments %j give %j', (input, expected) => {
  expect(parseResearchRequest({ topic: 'Mars', ...input }, {}, ['arxiv'])).toEqual({
    topic: 'Mars',
    depth: 'brief',
    ...expected,
  });
});

test('a repeated request keeps the report’s script', () => {
  const report: any = { topic: '火星', language: 'zh', script: 'Hant', depth: 'brief', source: 'wikipedia' };
  expect(getResearchRequest(report).language).toBe('zh-hant');
});

test.each([
  [{}, { code: 'emptyTopic' }],
  [{ topic: ' \t' }, { code: 'emptyTopic' }],
  [{ topic: 'x'.repeat(10_001) }, { code: 'topicTooLong', limit: 10_000 }],
  [{ topic: 4 }, { code: 'badResearchArgument', name: 'topic' }],
  [
    { topic: 'Mars', depth: 'long' },
    { code: 'badResearchArgument', name: 'depth' },
  ],
  [
    { topic: 'Mars', source: 'web' },
    { code: 'badResearchArgument', name: 'source' },
  ],
  [
    { topic: 'Mars', source: [] },
    { code: 'badResearchArgument', name: 'source' },
  ],
  [
    { topic: 'Mars', include: [4] },
    { code: 'badResearchArgument', name: 'include' },
  ],
])('invalid arguments are rejected with their error details (%#)', (input, details) => {
  expect(() => parseResearchRequest(input, {})).toThrow(expect.objectContaining({ details }));
});

test.each(['[x](command:quit)', '[x]\u202e(command:quit)', '$(bug) [a]](https://example.invalid)'])(
  '%j makes no link or icon in a notification',
  (text) => expect(sanitizeUiText(text)).not.toMatch(/[\]$]\(/),
);
