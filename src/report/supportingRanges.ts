import { findTerms, getTermWeight, type Term } from './terms.ts';

type PassageRange = Pick<Term, 'start' | 'end'>;

const MAX_RANGES = 3;
/** A sentence of the passage is highlighted if it adds this weight, about two content words, or half of the total. */
const MIN_GAIN = 1.3;
/** Lighter terms are mostly function words. They count only between heavier ones. */
const MIN_ANCHOR_WEIGHT = 0.5;
const sentenceSegmenter = new Intl.Segmenter('und', { granularity: 'sentence' });

function getAnchorWeight(term: Term): number {
  if (/^\p{Nd}/u.test(term.word)) return 1;
  const weight = getTermWeight(term);
  return weight >= MIN_ANCHOR_WEIGHT || /^\p{sc=Han}/u.test(term.word) ? weight : 0;
}

/**
 * Returns the ranges of `passage` that best match the words of `sentence`, in order and without overlap. The result
 * is empty if they share too little, as is usual across languages. `sentence` may contain citation markers.
 */
export function findSupportingRanges(sentence: string, passage: string): PassageRange[] {
  const anchors = findTerms(sentence.replace(/\[\d+\]/g, ' ')).filter((term) => getAnchorWeight(term) > 0);
  const weights = new Map(anchors.map((term) => [term.stem, getAnchorWeight(term)]));
  const uncovered = new Map(weights);
  const sumWeights = (stems: Iterable<string>): number =>
    [...new Set(stems)].reduce((sum, stem) => sum + (uncovered.get(stem) ?? 0), 0);
  const minGain = Math.min(MIN_GAIN, sumWeights(weights.keys()) / 2);
  const candidates = Array.from(sentenceSegmenter.segment(passage), ({ segment, index }) => ({
    offset: index,
    matches: findTerms(segment).filter(({ stem }) => weights.has(stem)),
  }));

  const ranges: PassageRange[] = [];
  while (ranges.length < MAX_RANGES) {
    const [best] = candidates
      .map((candidate) => ({ ...candidate, gain: sumWeights(candidate.matches.map(({ stem }) => stem)) }))
      .toSorted((a, b) => b.gain - a.gain);
    const [first, last] = [best?.matches[0], best?.matches.at(-1)];
    if (!best || !first || !last || best.gain < minGain) break;
    ranges.push({ start: best.offset + first.start, end: best.offset + last.end });
    for (const { stem } of best.matches) uncovered.delete(stem);
  }
  return ranges.toSorted((a, b) => a.start - b.start);
}
