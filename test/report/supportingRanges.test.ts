import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findSupportingRanges } from '../../src/report/supportingRanges.ts';

test.each([
  [
    'Deimos orbits in 30 hours [1].',
    'Phobos is larger. Deimos takes 30 hours to orbit Mars.',
    ['Deimos takes 30 hours to orbit'],
  ],
  [
    'Cats hunt rodents and sleep 16 hours.',
    'Cats hunt small rodents. Dogs bark. They sleep for 16 hours.',
    ['Cats hunt small rodents', 'sleep for 16 hours'],
  ],
  [
    'Il mange des fougères et des fruits.',
    'Il vit seul. Il se nourrit de fruits et de fougères.',
    ['fruits et de fougères'],
  ],
  ['视网膜有薄膜', '貓很可愛。視網膜背面有一層薄膜。', ['視網膜背面有一層薄膜']],
  ['Dogs bark loudly.', 'The cat is a small mammal.', []],
])('highlights the support for "%s"', (sentence, passage, expected) => {
  expect(findSupportingRanges(sentence, passage).map(({ start, end }) => passage.slice(start, end))).toEqual(expected);
});

test('ranges are ordered, disjoint and inside the passage', async () => {
  const word = fc.oneof(
    fc.constantFrom('Mars', 'Phobos.', 'Orbits', '22', '猫。', 'é\n'),
    fc.string({ unit: 'grapheme' }),
  );
  const text = fc.array(word, { maxLength: 20 }).map((words) => words.join(' '));
  const property = fc.property(text, text, (sentence, passage) => {
    const offsets = [
      0,
      ...findSupportingRanges(sentence, passage).flatMap(({ start, end }) => [start, end]),
      passage.length,
    ];
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
