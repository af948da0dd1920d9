import { LRUCache } from 'lru-cache';

/** Each month's names in a language: alone, as in a date, and shortened. */
const monthNames = new LRUCache<string, Map<string, number>>({
  max: 20,
  memoMethod(locale) {
    const styles: Intl.DateTimeFormatOptions[] = [
      { month: 'long' },
      { month: 'long', day: 'numeric' },
      { month: 'short' },
    ];
    const formats = styles.map((style) => new Intl.DateTimeFormat(locale, { ...style, calendar: 'gregory' }));
    const names = new Map<string, number>();
    for (let month = 1; month <= 12; month++) {
      for (const format of formats) {
        const name = format.formatToParts(new Date(2001, month - 1, 15)).find(({ type }) => type === 'month');
        if (name && !/\d/.test(name.value)) names.set(name.value.toLowerCase().replace('.', ''), month);
      }
    }
    return names;
  },
});

export function parseMonthName(word: string, locale: string): number | undefined {
  return monthNames.memo(locale).get(word.toLowerCase());
}

export interface PartialDate {
  readonly month: number;
  readonly day?: number;
  readonly year?: number;
  /** As it was written. */
  readonly text: string;
}

const DAY = String.raw`(?<![\d,.])(\d\d?)(?:st|nd|rd|th|er|\.)?`;
const NAMED_DATE = new RegExp(
  String.raw`(?:${DAY} (?:of |de )?)?(?<![\p{L}\p{M}])([\p{L}\p{M}]+)(?=(\.?(?: ${DAY}(?!\d))?(?:,? (?:of |de )?(\d{4})(?!\d))?))`,
  'gu',
);

/** Every mention of a month by name, with the day and the year that stand beside it. */
function findNamedDates(text: string, locale: string): PartialDate[] {
  return [...text.matchAll(NAMED_DATE)].flatMap((match) => {
    const [start, dayBefore, name = '', rest = '', dayAfter, year] = match;
    // "may" and "march" are also verbs.
    const month = locale === 'en' && !/^\p{Lu}/u.test(name) ? undefined : parseMonthName(name, locale);
    if (month === undefined) return [];
    const written = (start + rest).replace(/\.$/, '');
    // As in "16–24 July" or "July 16 and 24".
    const around = text.slice(Math.max(0, match.index - 8), match.index + written.length + 8);
    const isOneOfSeveral = /\b\d\d?\.?(?:[-–]| \S{1,3} )\d\d?\b/.test(around);
    return {
      month,
      day: isOneOfSeveral ? undefined : Number(dayBefore ?? dayAfter) || undefined,
      year: Number(year) || undefined,
      text: written,
    };
  });
}

/** The dates of a passage, with the months of those such as 1969-07-20, 20.7.1969 or 7月. */
export function findStatedDates(passage: string, locale: string): PartialDate[] {
  const numeric = [...passage.matchAll(/\b\d{4}-(\d\d)-\d\d|\b(\d\d?)[./](\d\d?)[./]\d{2,4}|(\d\d?) ?月/g)].flatMap(
    ([text, ...months]) => months.filter(Boolean).map((month) => ({ month: Number(month), text })),
  );
  return [...findNamedDates(passage, locale), ...numeric];
}

/** The dates of a sentence whose month is not stated, or is stated only with another day or year. */
export function findMissingDates(sentence: string, locale: string, stated: readonly PartialDate[]): string[] {
  const isCompatible = (a?: number, b?: number): boolean => a === undefined || b === undefined || a === b;
  return findNamedDates(sentence, locale)
    .filter(({ day, year }) => day ?? year)
    .filter(
      ({ month, day, year }) =>
        !stated.some(
          (known) => known.month === month && isCompatible(known.year, year) && isCompatible(known.day, day),
        ),
    )
    .map(({ text }) => text);
}
