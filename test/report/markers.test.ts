import { describe, expect, test } from 'vitest';
import { formatCost } from '../../src/report/format.ts';
import { findCitations } from '../../src/report/markers.ts';
import { getPassageUrl } from '../../src/report/citationTargets.ts';
import { createReport } from './samples.ts';

describe('findCitations', () => {
  test.each([
    ['One [1]. Two [2][3].', [1, 2, 3]],
    ['[1, 2] [3;4] [5，6] [7-9]', [1, 2, 3, 4, 5, 6, 7, 8, 9]],
    ['`a[1]` and ``b`[2]`` but [3]', [3]],
    ['```js\na[1]\n```\n[2]\n~~~\n[3]', [2]],
    ['- ```\r\n  a[1]\r\n  ```\r\n- [2]', [2]],
    ['An odd ` backtick [1]', [1]],
    ['\\`[1]\\`', [1]],
    ['\\[1\\] \\[2] \\\\[3]', [3]],
    ['[1](https://a.test) [2](https://a.test/b_(c)) [3](see above) [4] (x)', [3, 4]],
    ['[0, 1] [a] [1.5] [] [1990-1995]', []],
  ])('%j cites %j', (markdown, numbers) => {
    expect(findCitations(markdown).map(({ number }) => number)).toEqual(numbers);
  });

  test('returns the offsets of the brackets', () => {
    expect(findCitations('`x` [1, 2]')).toEqual([
      { number: 1, start: 4, end: 10 },
      { number: 2, start: 4, end: 10 },
    ]);
  });

  test.each(['[', '[1,', '[a](', '` ``', '\\\\', '> ', '```\n```\n'])('scans a megabyte of %j', (unit) => {
    expect(findCitations(`${unit.repeat(1_000_000 / unit.length)}\n[7]`).at(-1)?.number).toBe(7);
  });
});

test.each([
  [0, 'en', '$0.00'],
  [0.000_214, 'en', '$0.00021'],
  [0.0107, 'en', '$0.011'],
  [0.05, 'en', '$0.05'],
  [0.0999, 'en', '$0.10'],
  [1234.5, 'en', '$1,234.50'],
  [0.0042, 'fr', '0,0042\u00A0$'],
  [5, 'not a language', '$5.00'],
])('formatCost(%d, %s) is %s', (dollars, language, expected) => {
  expect(formatCost(dollars, language)).toBe(expected);
});

test('a passage links to its section, and only on the web', () => {
  const source = createReport().sources[1]!;
  expect(getPassageUrl(source, { anchor: 'Été 100%' })).toBe(
    'https://wiki.test/wiki/Fundy_%28bay%29#%C3%89t%C3%A9%20100%25',
  );
  expect(getPassageUrl({ ...source, url: 'command:quit' }, {})).toBeUndefined();
});
