import { findTerms, getTermWeight, type Term } from '../../report/terms.ts';
import { isStopWord } from '../text/stopWords.ts';
import { isGeneralWord, isNegator } from './lexicon.ts';
import { parseNumberWord } from './numberWords.ts';
import { isUnitName } from './units.ts';

export interface WeightedToken extends Term {
  /** As written. */
  readonly text: string;
  /** Its share in the overlap score: 0 for a function word, up to 1 for a long content word. */
  readonly weight: number;
  /** A number or its unit, which other checks compare by value. */
  readonly isQuantity: boolean;
  readonly isNegator: boolean;
  /** Punctuation separates it from the previous token. */
  readonly startsClause: boolean;
}

const JAPANESE_NEGATION = /ない|なかっ|ません|^[^ま]?ず|なく(?!な)/;
/** A negator that is part of a fixed expression. */
const NON_NEGATING =
  /^(?:not (?:only|just|until|least)|no (?:\d|more|less|fewer|doubt|matter)|no\.|pas (?:seulement|moins)|nicht nur|不[同过過仅僅但少久断斷管]|非[常洲]|未[来來]|[无無][论論数數线線])/i;

export function tokenize(text: string, locale: string): WeightedToken[] {
  const isNumber = (term?: Term): boolean =>
    term !== undefined && (/^\p{Nd}/u.test(term.word) || parseNumberWord(term.word, locale) !== undefined);
  return findTerms(text).map((term, index, terms) => {
    const { word, start, end } = term;
    const hasNegatorForm = locale === 'ja' ? JAPANESE_NEGATION.test(word) : isNegator(word, locale);
    return {
      ...term,
      text: text.slice(start, end),
      weight: hasNegatorForm || isGeneralWord(word, locale) || isStopWord(word, locale) ? 0 : getTermWeight(term),
      isQuantity: isNumber(term) || (isNumber(terms[index - 1]) && isUnitName(text.slice(start, end), locale)),
      isNegator: hasNegatorForm && !NON_NEGATING.test(text.slice(start, start + 16)),
      startsClause: /[,;:()—，、；：،؛|]/.test(text.slice(terms[index - 1]?.end ?? start, start)),
    };
  });
}

/** Joins adjacent `tokens` of `text` into phrases, so that a flag lists words and not single Han characters. */
export function joinAdjacentTokens(tokens: readonly WeightedToken[], text: string): string[] {
  const ranges: { start: number; end: number }[] = [];
  for (const { start, end } of tokens) {
    const last = ranges.at(-1);
    if (last && /^[ -]?$/.test(text.slice(last.end, start))) last.end = end;
    else ranges.push({ start, end });
  }
  return [...new Set(ranges.map(({ start, end }) => text.slice(start, end)))];
}
