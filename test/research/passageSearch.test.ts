import { expect, test } from 'vitest';
import { findPassage } from '../../src/research/passageSearch.ts';

const PASSAGE = 'The tenant gives three months of notice, in writing, to the landlord.';

test.each([
  ['lines added above', `# Lease\n\nNew.\n\n${PASSAGE}\n`, { line: 5, isExact: true }],
  [
    'CRLF and other line breaks',
    'a\r\nThe tenant gives three months\r\nof notice, in writing, to the landlord.',
    { line: 2, isExact: true },
  ],
  [
    'markup',
    '\nThe **tenant** gives three months of [notice](https://example.org/a), in writing, to the landlord.',
    { line: 2, isExact: true },
  ],
  ['a changed value', `x\n\n${PASSAGE.replace('three', 'four')}`, { line: 3, isExact: false }],
  ['an inserted negation', PASSAGE.replace('gives', 'never gives'), { line: 1, isExact: false }],
  ['unrelated text', 'The landlord repairs the roof.', undefined],
  ['nothing', '', undefined],
])('a file with %s', (_, text, expected) => {
  expect(findPassage(text, PASSAGE)).toEqual(expected);
});

test('of two copies, the one nearest to the stored line is found', () => {
  expect(findPassage(`${PASSAGE}${'\n'.repeat(50)}${PASSAGE}`, PASSAGE, 48)?.line).toBe(51);
});

test('code is found without the fence that the parser added', () => {
  expect(findPassage('import os\n\ndef run():\n  pass', '```python\ndef run():\n  pass\n```')).toEqual({
    line: 3,
    isExact: true,
  });
});
