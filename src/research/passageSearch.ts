/** The share of a passage's word pairs that an edited text must still have. */
const MIN_SIMILARITY = 0.4;
/** Markup that parsers remove from a passage, or add to it: link targets, tags and code fences. */
const MARKUP = /\]\([^()\s]*\)|<\/?[a-z][^<>]*>|^\s*(?:```|~~~).*/gi;

export interface PassageMatch {
  /** From 1. */
  readonly line: number;
  /** The text has the passage's words, in order and with no others between them. */
  readonly isExact: boolean;
}

function splitWords(text: string): { word: string; line: number }[] {
  return text.split(/\r\n?|\n/).flatMap((content, index) =>
    (
      content
        .normalize()
        .replaceAll(MARKUP, ' ')
        .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
    ).map((word) => ({ word, line: index + 1 })),
  );
}

/**
 * Finds `passage` in `text`, which may have been edited since the passage was cut from it.
 * @param expectedLine Decides between equal matches.
 */
export function findPassage(text: string, passage: string, expectedLine: number = 1): PassageMatch | undefined {
  const words = splitWords(text);
  const expected = splitWords(passage).map(({ word }) => word);
  const pairs = new Set(expected.slice(1).map((word, index) => `${expected[index]} ${word}`));
  const isPairAt = words.map(({ word }, index) => pairs.has(`${word} ${words[index + 1]?.word}`));
  const candidates = words.flatMap(({ word, line }, start) => {
    if (!isPairAt[start] && word !== expected[0]) return [];
    const isExact = expected.every((each, offset) => words[start + offset]?.word === each);
    const pairCount = isPairAt.slice(start, start + expected.length - 1).filter(Boolean).length;
    const similarity = isExact ? 2 : pairCount / Math.max(1, expected.length - 1);
    return similarity < MIN_SIMILARITY ? [] : { line, isExact, similarity, distance: Math.abs(line - expectedLine) };
  });
  const [best] = candidates.toSorted((a, b) => b.similarity - a.similarity || a.distance - b.distance);
  return best && { line: best.line, isExact: best.isExact };
}
