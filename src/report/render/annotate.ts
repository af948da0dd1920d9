import { findCitations } from '../markers.ts';
import type { CitationFlag, ReportSection } from '../schema.ts';
import { applyTextEdits, type TextEdit } from '../textEdits.ts';

export interface AnnotationMarks {
  readonly citation: (number: number) => string;
  /** Both receive an index into the result of `getFlaggedSentences`. */
  readonly flagStart: (index: number) => string;
  readonly flagEnd: (index: number) => string;
}

export interface FlaggedSentence {
  readonly start: number;
  readonly end: number;
  readonly flags: CitationFlag[];
}

type SectionText = Pick<ReportSection, 'markdown' | 'flags'>;

const BLOCK_PREFIX = /^(?:[\s>|]|(?:[-*+]|#{1,6}|\d{1,9}[.)])[ \t]){0,40}/;

/** Groups `flags` by range, so that a sentence with several flags is marked once. */
export function getFlaggedSentences({ flags }: SectionText): FlaggedSentence[] {
  const groups = Map.groupBy(flags, ({ start, end }) => `${start}-${end}`);
  return [...groups.values()].flatMap((group) =>
    group[0] ? { start: group[0].start, end: group[0].end, flags: group } : [],
  );
}

/** A sentence as plain text to quote, without its markers. */
export function getSentenceText(
  { markdown }: SectionText,
  { start, end }: Pick<FlaggedSentence, 'start' | 'end'>,
): string {
  const omitMark = (): string => '';
  const sentence = { markdown: markdown.slice(start, end).replace(BLOCK_PREFIX, ''), flags: [] };
  return annotateSection(sentence, { citation: omitMark, flagStart: omitMark, flagEnd: omitMark })
    .replace(/\\([!-/:-@[-`{-~])|\*+(?=\S)|(?<=\S)\*+/g, '$1')
    .replace(/\s+/g, ' ')
    .replace(/ (?=[.,]|$)/g, '');
}

/** A section's Markdown with its markers replaced, and marks around each flagged sentence. */
export function annotateSection(section: SectionText, marks: AnnotationMarks): string {
  const { markdown } = section;
  const edits: TextEdit[] = [];
  getFlaggedSentences(section).forEach((flag, index) => {
    // A mark before a bullet, or after a table row's last pipe, would change the block structure.
    const sentence = markdown.slice(flag.start, flag.end).trimEnd();
    const end = Math.min(flag.start, markdown.length) + sentence.replace(/ ?(?<!\\)\|$/, '').length;
    const start = Math.min(end, flag.start + (BLOCK_PREFIX.exec(sentence)?.[0].length ?? 0));
    edits.push({ start, end: start, text: marks.flagStart(index) }, { start: end, end, text: marks.flagEnd(index) });
  });
  for (const { number, start, end } of findCitations(markdown)) {
    const text = marks.citation(number);
    // The space before a dropped marker is removed too, unless another marker follows.
    const takesSpace = text === '' && markdown[start - 1] === ' ' && /^[\s.,;:!?]?$/.test(markdown.charAt(end));
    edits.push({ start: takesSpace && isSingleMarker(markdown, start, end) ? start - 1 : start, end, text });
  }
  return applyTextEdits(markdown, edits).text;
}

function isSingleMarker(markdown: string, start: number, end: number): boolean {
  return /^\[\d+\]$/.test(markdown.slice(start, end));
}
