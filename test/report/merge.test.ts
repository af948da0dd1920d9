import { expect, test } from 'vitest';
import { mergeFollowUp } from '../../src/report/merge.ts';
import { createReport, createSection } from './samples.ts';

const base = createReport();
const createPassage = (number, text) => ({ number, source: 0, section: [], text });
const createFollowUp = (heading, markdown) => createSection(markdown, {}, { role: 'followUp', heading });

test('renumbering moves the flags with the text, and leaves code and unknown markers citing nothing', () => {
  const current = createReport({ passages: [...base.passages, createPassage(9, 'Theirs.')] });
  const answer = createFollowUp('Why?', 'See `a[4]` [1, 4]. Wrong [4]. Unknown [9].');
  answer.flags = [{ start: 19, end: 29, reason: 'name', missing: [] }];
  const answered = createReport({
    sections: [...base.sections, answer],
    passages: [...base.passages, createPassage(4, 'Ours.')],
  });
  const merged = mergeFollowUp(current, answered);
  const { markdown, flags } = merged.sections.at(-1)!;
  expect(markdown).toBe('See `a[4]` [1][10]. Wrong [10]. Unknown [0].');
  expect(markdown.slice(flags[0]!.start, flags[0]!.end)).toBe('Wrong [10].');
  expect(merged.passages.at(-1)).toMatchObject({ number: 10, text: 'Ours.' });
});

test('an earlier answer that was never saved is added, and a saved one is not repeated', () => {
  const [saved, unsaved, latest] = ['A?', 'B?', 'C?'].map((heading) => createFollowUp(heading, 'So [1].'));
  const merged = mergeFollowUp(
    createReport({ sections: [saved!] }),
    createReport({ sections: [saved!, unsaved!, latest!] }),
  );
  expect(merged.sections.map(({ heading }) => heading)).toEqual(['A?', 'B?', 'C?']);
});
