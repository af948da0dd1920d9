import { foldText } from '../../common/foldText.ts';
import { toSimplified } from './writingSystems.ts';

/** Scripts that are written without spaces between words, as the inside of a character class. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;

const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu');
// `+` and `#` stay at the end of a word, so that C, C++ and C# differ.
const BETWEEN_WORDS = /(?:[^\p{L}\p{M}\p{N}+#]|(?<![a-z]\+?)[+#]|[+#](?=[a-z\d]))+/gu;
/** NFKD would turn 10²³ into 1023 and 1½ into 11⁄2. A subscript after a letter, as in CO₂, is part of the word. */
const SCRIPT_DIGITS = /[⁰¹²³⁴-⁹]+|[¼-¾⅐-⅞]|(?<=\d)[₀-₉]+|[₀-₉]{1,9}(?=\d)/g;
const NEEDS_FOLDING = /[+#\u0080-\uffff]/;

/** Lowercase words without diacritics or punctuation, separated by single spaces. */
export function normalizeForSearch(text: string): string {
  if (!NEEDS_FOLDING.test(text))
    return text
      .toLowerCase()
      .replace(/[^a-z\d]+/g, ' ')
      .trim();
  return foldText(text.replace(SCRIPT_DIGITS, ' $& '))
    .replace(UNSPACED_RUN, (run) => ` ${toSimplified(run)} `)
    .replace(BETWEEN_WORDS, ' ')
    .trim();
}

export function isUnspaced(text: string): boolean {
  return text.search(UNSPACED_RUN) >= 0;
}

export function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
