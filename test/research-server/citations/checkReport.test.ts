import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCitations } from '../../../src/report/markers.ts';
import { checkReport } from '../../../src/research-server/citations/checkReport.ts';
import { createReport } from '../reports.ts';

const check = (...args: Parameters<typeof createReport>) => checkReport(createReport(...args)).sections[0];

test.each([
  ['It is 6779 km wide', 'It is 6,779 km wide.'],
  ['It is about 6,800 km wide', 'It is 6,779 km wide.'],
  ['It has 2 moons', 'It has two moons.'],
  ['Twenty-four came', '24 came.'],
  ['It cost $1,500,000', 'It cost $1.5 million.'],
  ['It has 1.4 billion people', 'It has 1,411,778,724 people.'],
  ['It took one hundred and five days', 'It took 105 days.'],
  ['It ran from 1990 to 1995', 'It ran 1990–95.'],
  ['It ran 1990–95', 'It ran from 1990 to 1995.'],
  ['It landed on July 20, 1969', 'Landing: 1969-07-20'],
  ['It began on 16 July 1969', 'It lasted from July 16 to 24, 1969.'],
  ['It ended on 24 July 1969', 'It lasted from July 16 to 24, 1969.'],
  ['The Dutch won in 2009', 'The Netherlands won the war of 2008-9.'],
  ['25 million live on 900 km²', '25m live on 900 square kilometres.'],
  ['He had 6.5 sacks', 'He had 6½ sacks.'],
  ['It weighs 6.4×10²³ kg', 'Mass: 6.4×10^23 kg'],
  ['It is the 4th planet', 'It is the fourth planet.'],
  ['Dr. J. Smith of the U.S. Navy found it', 'J. Smith, of the United States Navy, was the finder.'],
  ['The Italian team won', 'The team from Italy won.'],
  ['He called it "a small … step"', 'He said: “A small, careful step.”'],
  ['Il mesure 6 779,5 km depuis juillet 1969', 'It has measured 6,779.5 km since July 1969.', 'fr', 'en'],
  ['Il en reste quatre-vingt-douze au 19e siècle', 'Au XIXe siècle, il en reste 92.', 'fr'],
  ['Am 20. Juli kamen 1,5 Millionen Besucher', 'Es kamen am 20. Juli 1.500.000 Menschen.', 'de'],
  ['有35000人', '共有3万5千人。', 'zh'],
  ['有24人', '共有二十四人。', 'zh'],
  ['وصل عام 1969', 'وصل عام ١٩٦٩.', 'ar'],
])('"%s" is borne out by "%s"', (sentence, passage, ...languages) => {
  expect(check(`${sentence} [1].`, [passage], ...languages).flags).toEqual([]);
});

test.each([
  ['It is 6,800 km wide', 'It is 6,779 km wide.', 'number', '6,800'],
  ['It is about 9,000 km wide', 'It is 6,779 km wide.', 'number', '9,000'],
  ['It began around 1970', 'It began in 1973.', 'number', '1970'],
  ['It has three moons', 'It has two moons.', 'number', 'three'],
  ['It cost 1.5 billion', 'It cost 1.5 million.', 'number', '1.5 billion'],
  ['It rose 25%', 'It rose 2.5%.', 'number', '25'],
  ['It took 19 days', 'It was in 1969.', 'number', '19'],
  ['It landed on 20 June 1969', 'It landed on 20 July 1969.', 'number', '20 June 1969'],
  ['It landed in April 1969', 'It left in April 1967 and landed in November 1969.', 'number', 'April 1969'],
  ['It was found by Carl Sagan', 'It was found by Carl Hall.', 'name', 'Sagan'],
  ['It lies in Australia', 'It lies in Austria.', 'name', 'Australia'],
  ['He called it "a giant step"', 'He called it a small step.', 'quotation', 'a giant step'],
])('"%s" is not borne out by "%s"', (sentence, passage, reason, missing) => {
  expect(check(`${sentence} [1].`, [passage]).flags).toMatchObject([{ reason, missing: [missing] }]);
});

test('only the cited passages count', () => {
  const { flags } = check('It has 2 moons [1]. It has 2 moons [1, 2].', ['It is red.', 'It has two moons.']);
  expect(flags).toEqual([{ start: 0, end: 19, reason: 'number', missing: ['2'] }]);
});

test('sentences, items and rows need a citation, and headings, lead-ins and code do not', () => {
  const { markdown, flags } = check(
    '## Facts\nIt is red. [1] It is\ndry [1]. It is cold.\n\nIt has:\n1. Dust [1]\n2. Ice\n\n| A | B |\n|---|---|\n| x | y |\n\n```\na[7]. B\n```',
    ['Red.'],
  );
  expect(flags.map(({ start, end }) => markdown.slice(start, end))).toEqual(['It is cold.', 'Ice', '| x | y |']);
  expect(markdown).toContain('a[7]');
});

test('markers are made uniform, and unknown ones dropped and flagged', () => {
  const { markdown, flags } = check('Red [1, 9]. Dry [^2]. Cold【1】. Far. [8] Old [1-2]. Use `a[9]` [1].', [
    'a[9]',
    'b',
  ]);
  expect(markdown).toBe('Red [1]. Dry [2]. Cold[1]. Far. Old [1][2]. Use `a[9]` [1].');
  expect(flags.map(({ start, end, reason }) => [markdown.slice(start, end), reason])).toEqual([
    ['Red [1].', 'unknownMarker'],
    ['Far.', 'unknownMarker'],
  ]);
});

test('a deep report that stopped early loses its empty sections and names them', () => {
  const report = { ...createReport('', ['Red.']), depth: 'deep', notices: [{ code: 'unchecked' }] };
  report.sections.push(
    { role: 'body', heading: 'Colour', markdown: 'Red [1].', flags: [] },
    { role: 'body', heading: 'Moons', markdown: '', flags: [] },
  );
  expect(checkReport(report)).toMatchObject({
    sections: [{ heading: 'Colour' }],
    notices: [{ code: 'unfinished', headings: ['Moons'] }],
  });
});

test('any text is left with known markers only and flags in order, and a second check changes nothing', async () => {
  const piece = fc.oneof(
    fc.constantFrom(
      '[1]',
      '[7]',
      '[1, 8]',
      '[^9]',
      '[',
      ']',
      '9',
      '. ',
      ' ',
      '\n',
      '\n\n',
      '`',
      '```',
      '"',
      '- ',
      '|',
      'Mars',
      '\\',
    ),
    fc.string({ unit: 'grapheme', maxLength: 4 }),
  );
  const property = fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
    const checked = checkReport(createReport(`A ${pieces.join('')}`, ['Mars is red.']));
    const { markdown, flags } = checked.sections[0];
    expect(findCitations(markdown).filter(({ number }) => number !== 1)).toEqual([]);
    const offsets = [...flags.flatMap(({ start, end }) => [start, end]), markdown.length];
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
    expect(checkReport(checked)).toEqual(checked);
  });
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});

test('any whole number is matched in any grouping, and no other number is', async () => {
  const locale = fc.constantFrom('en', 'fr', 'de', 'de-CH', 'en-IN', 'ar-EG');
  const property = fc.property(fc.integer({ min: 2, max: 1e11 }), locale, locale, (value, ours, theirs) => {
    const getFlags = (claimed) =>
      check(`It is ${claimed.toLocaleString(ours)} [1].`, [`It is ${value.toLocaleString(theirs)}.`]).flags;
    expect(getFlags(value)).toEqual([]);
    expect(getFlags(value + 1)).toHaveLength(1);
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});
