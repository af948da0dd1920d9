import type { WeightedTerm } from '../termIndex.ts';

const ABBREVIATION_LENGTHS = [3, 4];
const ABBREVIATION_WEIGHT = 0.35;
const INFIX_WEIGHT = 0.3;
/** A longer word is already found inside others by its n-grams. */
const MAX_INFIX_LENGTH = 4;

/** Further terms for `word` that match only in code, whose names are abbreviated or joined: `str`, `isfile`. */
export function buildCodeTerms(word: string): WeightedTerm[] {
  if (!/^[a-z]{3,}$/.test(word)) return [];
  const abbreviations = ABBREVIATION_LENGTHS.filter((length) => length < word.length).map((length): WeightedTerm => [
    ` ${word.slice(0, length)} `,
    ABBREVIATION_WEIGHT,
    true,
  ]);
  return word.length <= MAX_INFIX_LENGTH ? [...abbreviations, [word, INFIX_WEIGHT, true]] : abbreviations;
}

/** BM25 with k1 = 2 and b = 1: a long function mentions many names that it is not about. */
export function computeCodeLengthNorm(tokens: number, meanTokens: number): number {
  return (2 * tokens) / meanTokens;
}
