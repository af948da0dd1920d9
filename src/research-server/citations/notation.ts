// Powers and fractions, which are written in many notations and are compared by value.
import { formatScriptMarkup } from '../parsers/scripts.ts';

const DECIMAL = String.raw`\d{1,30}(?:[.,]\d{1,30})?`;
const POWER = new RegExp(String.raw`(?<![\d.,])(?:(${DECIMAL}) ?[×x·⋅*] ?)?(${DECIMAL})\^([-+]?${DECIMAL})`, 'g');
/** A third term makes it a date. */
const FRACTION = /(?<![\d.,/^])(?:(\d{1,9})[ \u00a0](?=\d\d?\/))?(\d{1,3})\/(\d{1,3})(?![\d/]|[.,]\d)/g;

const parseDecimal = (text: string): number => Number(text.replace(',', '.'));

/** Rewrites Unicode, TeX and HTML scripts and fractions as `10^-8`, `101_2` and `1 1/2`. */
export function normalizeNotation(text: string): string {
  return formatScriptMarkup(text)
    .replace(/[¼-¾⅐-⅞]/g, (fraction) => ` ${fraction.normalize('NFKC')}`)
    .replace(/[⁰¹²³⁴-⁹]{1,9}[⁄/][₀-₉]{1,9}/g, (fraction) => ` ${fraction.normalize('NFKC')}`)
    .replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+(?=(\d?))/g, (power, next) => `^${power.normalize('NFKC')}${next && '; '}`)
    .replace(/(\d?)([₀-₉]+)(?=(\d?))/g, (_, digit: string, index: string, next: string) =>
      [digit && `${digit}_`, index.normalize('NFKC'), next && '; '].join(''),
    )
    .replace(/\{([.,])\}/g, '$1')
    .replace(/(?<=\d)\\[, ](?=\d{3})/g, ' ')
    .replace(/ ?\\(?:times|cdot) ?/g, '×')
    .replace(
      /\\[cdt]?frac ?\{(\d+)\} ?\{(\d+)\}(?=(\d?))/g,
      (_, top, bottom, next) => ` ${top}/${bottom}${next && '; '}`,
    )
    .replace(/(?<=\d)⁄(?=\d)/g, '/')
    .replace(/(?<=\d) {2}(?=\d+\/)/g, ' ')
    .replace(/(?<=\^[({]?)[−–]/g, '-')
    .replace(/\^[({]([-+]?[\d.,]+)[)}](?=((?:[.,\s]?\d)?))/g, (_, exponent, next) => `^${exponent}${next && ';'}`)
    .replace(/\b(\d+(?:\.\d+)?)[eE]([-+]?\d{1,3})\b/g, '$1×10^$2');
}

/** The values of the powers and fractions in normalized `text`. */
export function evaluateExpressions(text: string): number[] {
  const powers = [...text.matchAll(POWER)].flatMap(([, factor = '1', base = '', exponent = '']) => {
    const power = parseDecimal(base) ** parseDecimal(exponent);
    return [power, parseDecimal(factor) * power];
  });
  const fractions = [...text.matchAll(FRACTION)].flatMap(([, whole = '0', numerator, denominator]) => {
    const fraction = Number(numerator) / Number(denominator);
    return [fraction, Number(whole) + fraction];
  });
  return [...powers, ...fractions].filter((value) => Number.isFinite(value));
}

/** Returns the powers and mixed numbers of normalized `text` that fail `isStated`, and the text left to check. */
export function checkExpressions(
  text: string,
  isStated: (value: number) => boolean,
): { missing: string[]; remainder: string } {
  const missing: string[] = [];
  const remainder = text
    .replace(POWER, (match, factor: string | undefined, base: string, exponent: string) => {
      const power = parseDecimal(base) ** parseDecimal(exponent);
      // Outside the range of a double, the base and the exponent are checked separately.
      if (!Number.isFinite(power) || power === 0) return match;
      if (isStated(parseDecimal(factor ?? '1') * power)) return ';';
      if (!isStated(power)) missing.push(`${base}^${exponent}`);
      return `${factor ?? ''};`;
    })
    .replace(FRACTION, (match, whole: string | undefined, numerator: string, denominator: string) => {
      const fraction = Number(numerator) / Number(denominator);
      if (isStated(Number(whole ?? 0) + fraction)) return ';';
      // "3/4" may restate "3 of 4", and "2019 24/7" is not a mixed number.
      if (whole === undefined || fraction >= 1 || whole.length > 3) return match;
      missing.push(match);
      return ';';
    });
  return { missing, remainder };
}
