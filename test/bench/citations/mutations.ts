// The citation check on real paragraphs: with faithful sentences, and with changes planted in them.
import { checkReport } from '../../../src/research-server/citations/checkReport.ts';
import { findSentences } from '../../../src/research-server/text/sentences.ts';
import { createReport } from '../../research-server/reports.ts';
import { sharedWikipedia, getSkipReason } from '../../support/tools.ts';
import rewordings from './rewordings.json' with { type: 'json' };
import { getSeededRandom, sampleItems } from '../evidence/seeded.ts';
import { readSet, SETS } from '../evidence/sets.ts';

if (!sharedWikipedia) throw new Error(getSkipReason('sharedWikipedia'));
const tally = new Map<string, { sentences: number; flagged: number }>();

/** One digit of one number becomes another. */
function changeNumber(sentence: string): string | undefined {
  const digits = [...sentence.matchAll(/\d/g)];
  const { 0: digit, index } = digits[Math.floor(getSeededRandom(sentence) * digits.length)] ?? {};
  if (index === undefined) return undefined;
  const other = (Number(digit) + 1 + Math.floor(getSeededRandom(`${sentence}!`) * 9)) % 10;
  return sentence.slice(0, index) + other + sentence.slice(index + 1);
}

for (const { language, file } of SETS) {
  const paragraphs = readSet(sharedWikipedia, file).flatMap(({ title, paragraphs: own }) =>
    own.map(({ context }) => ({ title: title.replaceAll('_', ' '), text: context })),
  );
  function count(kind: string, sentence: string | undefined, { title, text }, marker = '[1]'): void {
    if (!sentence) return;
    const cited = sentence.replace(/[[\]]/g, '').replace(/[.。]?$/, ` ${marker}$&`);
    const report = createReport(cited, [text], language);
    report.sources[0].title = title;
    const { flags } = checkReport(report).sections[0];
    const entry = tally.get(kind) ?? { sentences: 0, flagged: 0 };
    tally.set(kind, { sentences: entry.sentences + 1, flagged: entry.flagged + Number(flags.length > 0) });
    if (process.argv.includes('--verbose') && kind.startsWith('Faithful') === flags.length > 0) {
      console.log(kind, cited, flags[0]?.reason, flags[0]?.missing);
    }
  }

  for (const [place, sentences] of Object.entries<string[]>(rewordings.sentences[language] ?? {})) {
    const paragraph = paragraphs[Number(place)];
    for (const sentence of sentences) {
      count('Faithful rewording', sentence, paragraph);
      count('Changed number in a rewording', changeNumber(sentence), paragraph);
      count('Invented marker', sentence, paragraph, '[1][7]');
    }
  }
  for (const paragraph of sampleItems(paragraphs, 200, ({ text }) => text)) {
    for (const { start, end } of findSentences(paragraph.text)) {
      const sentence = paragraph.text.slice(start, end);
      count('Faithful copy of a sentence', sentence, paragraph);
      count('Changed number in a copy', changeNumber(sentence), paragraph);
    }
  }
}
console.table(
  [...tally].map(([kind, { sentences, flagged }]) => ({
    kind,
    sentences,
    flagged: `${((flagged / sentences) * 100).toFixed(1)}%`,
  })),
);
