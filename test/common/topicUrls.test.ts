import { expect, test } from 'vitest';
import { findPageUrls, removeUrls } from '../../src/common/topicUrls.ts';

test.each([
  ['https://example.org/page', ['https://example.org/page'], ''],
  [
    'Is https://a.org/x, or (https://b.org/y_(z)) right?',
    ['https://a.org/x', 'https://b.org/y_(z)'],
    'Is , or () right?',
  ],
  ['Read https://a.org/x?q=1.', ['https://a.org/x?q=1'], 'Read .'],
  ['https://github.com/a/b/wiki/Home', ['https://github.com/a/b/wiki/Home'], ''],
  ['https://fr.m.wikipedia.org/wiki/Mars', [], 'https://fr.m.wikipedia.org/wiki/Mars'],
  ['https://de.wiki.example/wiki/Mars', [], 'https://de.wiki.example/wiki/Mars'],
  ['What does https:// mean?', [], 'What does https:// mean?'],
])('the topic %s', (topic, urls, rest) => {
  expect(findPageUrls(topic, 'https://{lang}.wiki.example')).toEqual(urls);
  expect(removeUrls(topic, urls)).toBe(rest);
});
