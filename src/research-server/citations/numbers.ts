import { checkExpressions, evaluateExpressions, normalizeNotation } from './notation.ts';
import { APPROXIMATION_PREFIX, IMPLIED_NUMBERS, parseNumberWord } from './numberWords.ts';

interface Quantity {
  start: number;
  end: number;
  /** "1,234" is two different numbers in English and in French. */
  readings: number[];
  /** The numbers that it is made of, where it may be a date, a version or a list. */
  parts: number[];
  /** The value of its last significant digit. */
  precision: number;
  /** The last scale word's value, or 1. */
  scale: number;
  isSpelled: boolean;
}

export const NUMERAL = String.raw`\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d)){1,6}(?:[.,]\d+)?|\d+(?:[.,]\d+){0,6}`;
const TOKEN = new RegExp(String.raw`(${NUMERAL})|\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}])+`, 'gu');
const JOINER = /^(?:[\s-]?|[ -](?:and|et|y)[ -])$/;
const ROMAN: Record<string, number> = { I: 1, V: 5, X: 10, L: 50 };

/** Any script's digits come in runs of ten, from zero. */
function toAsciiDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

export function normalizeDigits(text: string): string {
  return normalizeNotation(text.replace(/(?![0-9])\p{Nd}/gu, toAsciiDigit))
    .replace(/(?<=\b(?:[kcm]?m|ft|mi))\^?[23]\b/g, '')
    .replace(/\bhalf an? (?=[mb]illion)/gi, '0.5 ')
    .replace(/\ba ([mb]illion) and a half|\bone and a half ([mb]illion)/gi, '1.5 $1$2')
    .replaceAll('٫', '.')
    .replaceAll('٬', ',');
}

export function parseNumeral(numeral: string): Pick<Quantity, 'readings' | 'parts' | 'precision'> {
  const compact = numeral.replace(/[^\d.,]/g, '');
  const forms = [
    /^(?:\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$/.test(compact) && compact.replaceAll(',', ''),
    /^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$/.test(compact) && compact.replaceAll('.', '').replace(',', '.'),
  ].filter((form) => form !== false);
  const [plain = ''] = forms.toSorted((a, b) => Number(b) - Number(a));
  const decimals = plain.split('.')[1]?.length;
  return {
    readings: forms.map(Number),
    parts: forms.length === 0 || /^\d+(?: [1-9]\d+)+$/.test(numeral) ? numeral.split(/\D/).map(Number) : [],
    precision: decimals ? 10 ** -decimals : 10 ** (plain.length - plain.replace(/0{1,30}$/, '').length),
  };
}

/** Numerals and number words, with "2.5 million", "twenty-four" and "3万5千" each as one quantity. */
function findQuantities(text: string, locale: string): Quantity[] {
  const quantities: Quantity[] = [];
  // The part of the last quantity that a further scale word multiplies: the 5 of "3万5".
  let tail = 0;
  for (const match of text.matchAll(TOKEN)) {
    const word = match[1] ? undefined : parseNumberWord(match[0], locale);
    if (!match[1] && !word) continue;
    const start = match.index;
    const end = start + match[0].length;
    const numeral = word ? { readings: [word.value], parts: [], precision: 1 } : parseNumeral(match[0]);
    const value = numeral.readings[0] ?? 0;
    const last = quantities.at(-1);
    const total = last?.readings[0] ?? 0;
    const isAdjacent = last && start - last.end <= 5 && JOINER.test(text.slice(last.end, start));

    if (isAdjacent && (word?.isScale || (locale === 'fr' && tail === 4 && value === 20))) {
      const isInner = value < last.scale;
      last.readings = last.readings.map((each) => (isInner ? each + tail * (value - 1) : each * value));
      Object.assign(last, { end, scale: isInner ? last.scale : value, precision: last.precision * value });
      tail = isInner ? tail * value : 0;
    } else if (
      isAdjacent &&
      (word ? last.isSpelled : start === last.end) &&
      total >= 10 &&
      total % 10 === 0 &&
      value < total
    ) {
      Object.assign(last, { end, readings: [total + value], precision: 1 });
      tail = value;
    } else {
      quantities.push({ start, end, ...numeral, scale: word?.isScale ? value : 1, isSpelled: Boolean(word) });
      tail = value;
    }
  }
  return quantities;
}

/** Every number that a passage can be taken to state. */
export function findStatedNumbers(passage: string, locale: string): number[] {
  const text = normalizeDigits(passage);
  const stated = findQuantities(text, locale).flatMap(({ readings, parts, scale, end }, index, all) => {
    const next = all[index + 1];
    // The 2 of "2 to 3 million".
    const shared = next && next.start - end <= 5 ? next.scale : 1;
    return [...parts, ...readings.flatMap((value) => [value, value / scale, value * shared])];
  });
  // The 1995 of "1990–95", and the 90 of "the 1990s".
  const shortYears = [...text.matchAll(/\b(\d{4})(?:\s?[-–/]\s?(\d\d?)\b|s\b)/g)].map(([, year = '', last]) =>
    Number(last ? year.slice(0, -last.length) + last : year.slice(2)),
  );
  const romans = (text.match(/\b[IVXL]{1,7}(?=(?:e|er|ème)?\b)/g) ?? []).map((roman) =>
    Array.from(roman, (letter) => ROMAN[letter] ?? 0).reduce(
      (sum, value, index, all) => sum + (value < (all[index + 1] ?? 0) ? -value : value),
      0,
    ),
  );
  const implied = IMPLIED_NUMBERS.flatMap(([pattern, value]) => (pattern.test(text) ? value : []));
  // The 1600s are the 17th century.
  const centuries = [...text.matchAll(/\b(\d\d)th(?=.{0,20}centur)|\b(\d\d)00s/g)].map(([, ordinal, hundreds]) =>
    ordinal ? (Number(ordinal) - 1) * 100 : Number(hundreds) + 1,
  );
  // "25m" may be metres or millions.
  const millions = [...text.matchAll(/\b(\d{1,3}(?:\.\d{1,3})?)m\b/gi)].map(([, count]) => Number(count) * 1e6);
  return [...stated, ...millions, ...centuries, ...shortYears, ...romans, ...implied, ...evaluateExpressions(text)];
}

/** The numbers of a sentence that are not among `stated`, however they are written, except explicit approximations. */
export function findMissingNumbers(sentence: string, locale: string, stated: readonly number[]): string[] {
  const hasValue = (value: number, margin = 0): boolean =>
    stated.some((known) => Math.abs(known - value) <= margin + value * 1e-12);
  const { missing, remainder: text } = checkExpressions(normalizeDigits(sentence), hasValue);

  const missingQuantities = findQuantities(text, locale).flatMap(
    ({ start, end, readings, parts, precision, scale, isSpelled }, index, all) => {
      const written = text.slice(start, end);
      const before = text.slice(Math.max(0, start - 20), start);
      const [first = 0] = readings;
      // "One" is mostly no count, and a lone Han numeral is mostly part of a word.
      if (isSpelled && (first <= 1 || first === scale || written.length === 1)) return [];

      // "Two forms" or "a second try" may be the writer's own count, unless the passages have one.
      if (isSpelled && first <= 3 && !stated.some((known) => Number.isInteger(known) && known >= 2 && known <= 9))
        return [];

      const isRounded = !/^(?:1\d|20)\d\d$/.test(written) && APPROXIMATION_PREFIX.test(before);
      // "1.4 billion" is a rounding by its very form.
      const tolerance = isRounded ? 0.999 : scale > 1 && /[.,]/.test(written) ? 0.499 : 0;
      const getMargin = (value: number): number =>
        value === Math.max(...readings) ? Math.min(precision * tolerance, value * 0.1) : 0;
      const next = all[index + 1];
      const shared = next && next.start - end <= 5 ? next.scale : 1;
      const century = /\b(\d\d)\d\d\s?[-–/]\s?$/.exec(before)?.[1];
      const isStated =
        readings.some((value) => hasValue(value, getMargin(value)) || hasValue(value * shared)) ||
        (parts.length > 0 && parts.every((part) => hasValue(part))) ||
        (century !== undefined && hasValue(Number(century + written)));
      return isStated ? [] : written;
    },
  );
  return [...missingQuantities, ...missing];
}
