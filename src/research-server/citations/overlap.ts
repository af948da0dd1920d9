import type { CitedEvidence } from './evidence.ts';
import type { WeightedToken } from './tokens.ts';

export interface Overlap {
  /** The content tokens that no passage contains. */
  readonly missing: WeightedToken[];
  /** Their share of the sentence's weight, from 0 to 1. */
  readonly missingShare: number;
  readonly matchedWeight: number;
}

/** The tolerated missing share for a writer who copies the passages' words. Tuned on human-labelled claims. */
const BASE_TOLERANCE = 0.33;
/** The labelled claims are English. In other languages, stems and function words are recognized less reliably. */
const NON_ENGLISH_TOLERANCE = 0.5;
const MAX_TOLERANCE = 0.75;
/** The increase in tolerance per unit of the writer's median missing share. */
const TOLERANCE_SLOPE = 2.5;
/** A sentence that lacks more than this is no sample of the writer's style: it may be unsupported. */
const MAX_STYLE_SAMPLE = 0.6;
/** Added to the denominator, so that one word counts for less in a very short sentence. */
const SMOOTHING_WEIGHT = 0.5;
const MIN_MISSING_WEIGHT = 0.5;
/** A short numeral is more informative than a word of its length. */
const MIN_QUANTITY_WEIGHT = 0.6;

/** Measures how much of the content of `tokens` is absent from `evidence`. Each stem counts once. */
export function measureOverlap(tokens: readonly WeightedToken[], evidence: readonly CitedEvidence[]): Overlap {
  const missing: WeightedToken[] = [];
  const seenStems = new Set<string>();
  let [matchedWeight, missingWeight] = [0, 0];
  for (const token of tokens) {
    if (token.weight === 0) continue;
    const isMatched = evidence.some(({ stems }) => stems.has(token.stem));
    if (seenStems.has(token.stem) || (token.isQuantity && !isMatched)) continue;
    seenStems.add(token.stem);
    if (isMatched) matchedWeight += token.isQuantity ? Math.max(token.weight, MIN_QUANTITY_WEIGHT) : token.weight;
    else {
      missingWeight += token.weight;
      missing.push(token);
    }
  }
  // One short word, or a reply of one word such as "Correct", is too little to judge.
  const isNegligible = missingWeight < MIN_MISSING_WEIGHT || seenStems.size === 1;
  const missingShare = isNegligible ? 0 : missingWeight / (matchedWeight + missingWeight + SMOOTHING_WEIGHT);
  return { missing, missingShare, matchedWeight };
}

export const getBaseTolerance = (locale: string): number => (locale === 'en' ? BASE_TOLERANCE : NON_ENGLISH_TOLERANCE);

/**
 * Returns the missing share above which a sentence is unsupported, given the `missingShares` of its writer's sentences.
 * New words are a sign of an unsupported claim if the writer usually copies, and much less so if it rewords throughout.
 */
export function estimateTolerance(missingShares: readonly number[], locale: string): number {
  // The two zeros are a prior: fewer than three samples leave the base tolerance.
  const samples = [0, 0, ...missingShares.filter((share) => share <= MAX_STYLE_SAMPLE)].toSorted((a, b) => a - b);
  const median = samples[Math.floor((samples.length - 1) / 2)] ?? 0;
  return Math.min(MAX_TOLERANCE, getBaseTolerance(locale) + median * TOLERANCE_SLOPE);
}
