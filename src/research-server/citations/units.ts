import { LRUCache } from 'lru-cache';
import { simplifyHan } from '../../report/simplifyHan.ts';
import { NUMERAL, normalizeDigits, parseNumeral } from './numbers.ts';
import { parseNumberWord } from './numberWords.ts';

/** A numeral with its sign and unit. */
export interface Measurement {
  readonly text: string;
  readonly readings: readonly number[];
  readonly unit?: string;
  readonly isNegative: boolean;
}

/** `Intl` supplies each language's names for these units. */
const INTL_UNITS = `acre hectare bit byte kilobyte megabyte gigabyte terabyte kilobit megabit gigabit celsius fahrenheit
  millimeter centimeter meter kilometer inch foot yard mile gram kilogram ounce pound milliliter liter gallon percent
  nanosecond microsecond millisecond second minute hour day week month year`.split(/\s+/);
const UNIT_ALIASES: Record<string, string> = {
  percent: 'per cent|％|パーセント|٪',
  kilometer: 'km|kph|千米|キロメートル',
  mile: 'mph',
  celsius: '°c|° c|° celsius|℃',
  fahrenheit: '°f|° f|° fahrenheit',
  pound: 'lbs',
  day: '日',
  month: 'ヶ月|カ月|月',
  year: '岁|歳',
  milligram: 'mg|milligram|milligrams',
  tonne: 'ton|tons|tonne|tonnes',
  dollar: 'dollar|dollars|$|usd|美元|ドル|دولار',
  euro: 'euro|euros|€|eur|欧元|ユーロ|يورو',
  bc: 'bc|bce',
  ad: 'ad',
};
const CURRENCY_PREFIXES: Record<string, string> = { $: 'dollar', '€': 'euro', '£': 'pound' };
/** Unit symbols that are also common words or suffixes. */
const AMBIGUOUS_NAME = /^(?:in|a|an|s|d|j|y|w|b|o|l|t|c|f|mo|[^\p{L}%]+)$/u;
const MAX_UNIT_LENGTH = 24;
const SIGNED_NUMERAL = new RegExp(
  String.raw`(?<![\d.,])((?<![\p{LC}\p{N}%°)\]-]|\d )[-–−])?([$€£])?(${NUMERAL})`,
  'gu',
);
const RANGE_SEPARATOR = /^ ?(?:[-–~〜至到]|to|and|or|à|et|bis|und|إلى|و) ?$/;
/** Words that may express a minus sign. */
const NEGATIVE_WORDING =
  /minus|negative|below|under|down|los[st]|f[ae]ll|drop|decl|decre|reduc|shr[aiu]nk|deficit|dep(?:th)|deep|moins|sous|négati|baiss|unter|bajo|零下|负|負|下降|减|減|氷点下|マイナス|تحت|سالب|ناقص/i;

const unitNames = new LRUCache<string, Map<string, string>>({
  max: 20,
  memoMethod(locale) {
    const names = new Map<string, string>();
    for (const unit of INTL_UNITS) {
      for (const nameLocale of [locale, 'en', 'en-GB']) {
        for (const unitDisplay of ['long', 'short'] as const) {
          const format = new Intl.NumberFormat(nameLocale, { style: 'unit', unit, unitDisplay });
          // These counts cover the plural categories of most languages.
          for (const part of [1, 2, 5, 11, 100].flatMap((count) => format.formatToParts(count))) {
            const name = part.value.toLowerCase().replace(/\s/g, ' ').replace(/\.$/, '');
            if (part.type === 'unit' && !AMBIGUOUS_NAME.test(name) && !names.has(name))
              names.set(simplifyHan(name), unit);
          }
        }
      }
    }
    for (const [unit, aliases] of Object.entries(UNIT_ALIASES)) {
      for (const alias of aliases.split('|')) names.set(alias, unit);
    }
    return names;
  },
});

export const isUnitName = (word: string, locale: string): boolean => unitNames.memo(locale).has(word.toLowerCase());

/** Returns the longest unit name at the start of `suffix`, the text after a numeral, skipping a word such as "million". */
function parseUnit(suffix: string, locale: string): { unit: string; length: number } | undefined {
  const scale = /^\s?([万萬亿億]|\p{L}+)/u.exec(suffix);
  const scaleLength =
    scale?.[1] && parseNumberWord(scale[1], locale)?.isScale && scale[1] !== '千' ? scale[0].length : 0;
  const offset = scaleLength + (/^[\s-]/.test(suffix.slice(scaleLength)) ? 1 : 0);
  const candidate = simplifyHan(suffix.slice(offset).toLowerCase().replace(/\s/g, ' '));
  const names = unitNames.memo(locale);
  for (let length = Math.min(candidate.length, MAX_UNIT_LENGTH); length > 0; length--) {
    const unit = names.get(candidate.slice(0, length));
    const splitsWord = /^[\p{LC}\p{sc=Arabic}]{2}/u.test(candidate.slice(length - 1));
    if (unit && !splitsWord) return { unit, length: offset + length };
  }
  return undefined;
}

export function findMeasurements(rawText: string, locale: string): Measurement[] {
  const text = normalizeDigits(rawText);
  const measurements: Measurement[] = [];
  let nextStart = Infinity;
  // In reverse, so that the first number of "30 to 50 cm" takes the unit of the second.
  for (const match of [...text.matchAll(SIGNED_NUMERAL)].toReversed()) {
    const [written, sign, currency = '', numeral = ''] = match;
    const end = match.index + written.length;
    const suffix = parseUnit(text.slice(end, end + 2 * MAX_UNIT_LENGTH), locale);
    const startsRange = nextStart - end <= 5 && RANGE_SEPARATOR.test(text.slice(end, nextStart));
    measurements.push({
      text: text.slice(match.index, end + (suffix?.length ?? 0)),
      readings: parseNumeral(numeral).readings,
      unit: CURRENCY_PREFIXES[currency] ?? suffix?.unit ?? (startsRange ? measurements.at(-1)?.unit : undefined),
      isNegative: sign !== undefined,
    });
    nextStart = match.index;
  }
  return measurements.toReversed();
}

/** Returns the `claimed` measurements whose magnitude is in `stated`, but only in entries that satisfy `isConflict`. */
function findConflicts(
  claimed: readonly Measurement[],
  stated: readonly Measurement[],
  isConflict: (claim: Measurement, statement: Measurement) => boolean,
): string[] {
  return claimed.flatMap((claim) => {
    const matches = stated.filter(({ readings }) => readings.some((value) => claim.readings.includes(value)));
    return matches.length > 0 && matches.every((statement) => isConflict(claim, statement)) ? claim.text : [];
  });
}

export function findChangedUnits(claimed: readonly Measurement[], stated: readonly Measurement[]): string[] {
  return findConflicts(claimed, stated, (a, b) => a.unit !== undefined && b.unit !== undefined && a.unit !== b.unit);
}

/** The side without a minus sign is exempt if its text (`sentence` or `passages`) has wording such as "below zero". */
export function findChangedSigns(
  claimed: readonly Measurement[],
  stated: readonly Measurement[],
  { sentence, passages }: { sentence: string; passages: string },
): string[] {
  return findConflicts(claimed, stated, (claim, statement) => {
    if (claim.isNegative === statement.isNegative) return false;
    const [text, unsigned] = claim.isNegative
      ? [normalizeDigits(passages), statement]
      : [normalizeDigits(sentence), claim];
    const index = text.indexOf(unsigned.text);
    return !NEGATIVE_WORDING.test(text.slice(Math.max(0, index - 40), index + unsigned.text.length + 30));
  });
}
