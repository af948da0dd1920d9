import type { Passage, Report } from '../../report/schema.ts';
import { getLocale } from '../../report/format.ts';
import { findSentences } from '../text/sentences.ts';
import { findStatedDates, type PartialDate } from './dates.ts';
import { isOtherLanguage } from './languageMatch.ts';
import { findDemonyms, findProperNames } from './names.ts';
import { findStatedNumbers } from './numbers.ts';
import { tokenize, type WeightedToken } from './tokens.ts';
import { findMeasurements, type Measurement } from './units.ts';

/** A passage, analyzed for comparison with sentences. */
export interface CitedEvidence {
  readonly number: number;
  /** The passage under its source's title and its headings. */
  readonly text: string;
  readonly isOtherLanguage: boolean;
  readonly sentences: readonly WeightedToken[][];
  readonly stems: ReadonlySet<string>;
  readonly numbers: readonly number[];
  readonly dates: readonly PartialDate[];
  readonly measurements: readonly Measurement[];
}

function analyzePassage(passage: Passage, report: Report): CitedEvidence {
  const source = report.sources[passage.source];
  const text = [source?.title, ...passage.section, passage.text].join('\n');
  const reportLocale = getLocale(report.language).language;
  const locale = source?.language ? getLocale(source.language).language : reportLocale;
  // A single line feed may be a hard wrap, so only a blank line or a list item ends a paragraph.
  const sentences = [source?.title ?? '', ...passage.section, ...passage.text.split(/\n(?=\n|[-*|] )/)].flatMap(
    (paragraph) => findSentences(paragraph).map(({ start, end }) => tokenize(paragraph.slice(start, end), locale)),
  );
  return {
    number: passage.number,
    text,
    isOtherLanguage: locale !== reportLocale || isOtherLanguage(passage.text, reportLocale),
    sentences,
    stems: new Set([...sentences.flat(), ...tokenize(findDemonyms(text).join(' '), locale)].map(({ stem }) => stem)),
    numbers: findStatedNumbers(text, locale),
    dates: findStatedDates(text, locale),
    measurements: findMeasurements(text, locale),
  };
}

/** The passages of a report by number. Each is analyzed on first use. */
export class EvidenceIndex {
  readonly properNames: ReadonlySet<string>;
  readonly #report: Report;
  readonly #passages: Map<number, Passage>;
  readonly #cache = new Map<number, CitedEvidence>();

  constructor(report: Report) {
    this.#report = report;
    this.#passages = new Map(report.passages.map((passage) => [passage.number, passage]));
    this.properNames = findProperNames(report.passages.map(({ text }) => text).join('\n'));
  }

  has(number: number): boolean {
    return this.#passages.has(number);
  }

  /** Returns the evidence for the distinct known `numbers`, by default for every passage. */
  select(numbers: Iterable<number> = this.#passages.keys()): CitedEvidence[] {
    return [...new Set(numbers)].flatMap((number) => {
      const passage = this.#passages.get(number);
      if (!passage) return [];
      const evidence = this.#cache.get(number) ?? analyzePassage(passage, this.#report);
      this.#cache.set(number, evidence);
      return evidence;
    });
  }
}
