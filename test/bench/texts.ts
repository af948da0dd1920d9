// Made-up text that is the same on every run, with a few common words and many rare ones, as prose has.
import type { SavedReport } from '../../src/report/schema.ts';

const REAL_WORDS = ['volcano', 'glacier', 'harbour', 'orchard'];
const SYLLABLES = ['ka', 'lo', 'mi', 'ren', 'tu', 'sha', 'vo', 'nel', 'pri', 'do'];
const VOCABULARY = Array.from({ length: 20_000 }, (_, rank) =>
  String(rank).replaceAll(/\d/g, (digit) => SYLLABLES[+digit]!),
);
VOCABULARY.splice(500, 0, ...REAL_WORDS);

function createTextGenerator(seed: number): (sentences: number, ending?: string) => string {
  let state = seed * 7919 + 1;
  const word = () => {
    state = (state * 48_271) % 2_147_483_647;
    return VOCABULARY[Math.floor(VOCABULARY.length ** (state / 2_147_483_647)) - 1];
  };
  return (sentences, ending = '.') =>
    Array.from({ length: sentences }, () => `The ${Array.from({ length: 14 }, word).join(' ')}${ending}`).join(' ');
}

/** About 3 kB in four sections. */
export function generateMarkdown(seed: number): string {
  const write = createTextGenerator(seed);
  return [`# Note ${seed}`, ...[1, 2, 3, 4].map((part) => `## Part ${part}\n\n${write(7)}`)].join('\n\n');
}

/** Each section has 250 words and ten passages. */
export function generateSavedReport(seed: number, sectionCount: number): SavedReport {
  const write = createTextGenerator(seed);
  const createdAt = new Date(Date.UTC(2026, 0, 1, 0, seed)).toISOString();
  const title = `Report ${seed}`;
  return {
    version: 2,
    id: `2026-${String(seed).padStart(6, '0')}`,
    title,
    topic: title,
    createdAt,
    language: 'en',
    depth: sectionCount > 1 ? 'deep' : 'brief',
    source: 'wikipedia',
    kind: 'summary',
    sections: Array.from({ length: sectionCount }, (_, index) => ({
      role: index === 0 ? 'lead' : 'body',
      heading: index === 0 ? undefined : `Part ${index}`,
      markdown:
        [1, 3, 6, 9].map((cited) => write(4, ` [${index * 10 + cited}].`)).join('\n\n') + ` Mark${seed}end${index}.`,
      flags: [],
    })),
    passages: Array.from({ length: sectionCount * 10 }, (_, index) => ({
      number: index + 1,
      source: 0,
      section: [],
      text: write(6),
    })),
    sources: [{ title: 'Mars', url: 'http://127.0.0.1/wiki/Mars', readAt: createdAt }],
    notices: [],
  };
}
