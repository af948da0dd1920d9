import { splitAtCode } from './codeRanges.ts';

/** `start` and `end` span the brackets, so the numbers of `[1, 2]` or `[1-3]` share them. */
export interface CitationMarker {
  readonly number: number;
  readonly start: number;
  readonly end: number;
}

const ITEM = String.raw`(?:\d{1,3} ?[-–] ?\d{1,3}|\d{1,9})`;
const LINK_TARGET = String.raw`\([^\s()]*[()]`;
const ESCAPE_LINK_OR_MARKER = new RegExp(
  String.raw`\\.|\[[^[\]\\\n]*\]${LINK_TARGET}|\[(${ITEM}(?: ?[,;，、،] ?${ITEM}){0,50})\]`,
  'g',
);
const MAX_RANGE_WIDTH = 20;

/** Finds `[1]`, `[1][2]`, `[1, 2]` and `[1-3]` in order, except in code, in link text or when escaped. */
export function findCitations(markdown: string): CitationMarker[] {
  const citations: CitationMarker[] = [];
  for (const segment of splitAtCode(markdown)) {
    for (const match of segment.prose.matchAll(ESCAPE_LINK_OR_MARKER)) {
      if (match[1] === undefined) continue;
      const start = segment.start + match.index;
      for (const number of parseMarkerNumbers(match[1]))
        citations.push({ number, start, end: start + match[0].length });
    }
  }
  return citations;
}

function parseMarkerNumbers(list: string): number[] {
  const numbers = [...list.matchAll(/(\d+)(?: ?[-–] ?(\d+))?/g)].flatMap((item) => {
    const first = Number(item[1]);
    const last = Number(item[2] ?? first);
    if (last < first || last - first > MAX_RANGE_WIDTH) return [first, last];
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
  // Passages are numbered from 1, so `[0, 1]` is an interval.
  return numbers.length > 1 && numbers.includes(0) ? [] : numbers;
}

/** What a renderer would autolink: `https://`, `www.` and email addresses. */
export const AUTOLINK_TRIGGER = /(?<=\/)\/|(?<=www)\.|@/;

const INLINE_SYNTAX = new RegExp(
  String.raw`[\\\x60*[\]<|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|${AUTOLINK_TRIGGER.source}`,
  'giu',
);

/** Returns Markdown that renders `text` verbatim, with no formatting, citation, HTML or link. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(INLINE_SYNTAX, '\\$&')
    .replace(/^[ \t]+/gm, '')
    .replace(/^[#>+=:-]/gm, '\\$&')
    .replace(/^(\d{1,9})([.)])(?!\S)/gm, '$1\\$2');
}
