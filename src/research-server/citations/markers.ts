import { findCodeRanges } from '../../report/codeRanges.ts';
import { findCitations } from '../../report/markers.ts';
import { applyTextEdits } from '../../report/textEdits.ts';

export interface NormalizedMarkdown {
  readonly markdown: string;
  /** Where, in the new Markdown, a marker that names no passage was taken out. */
  readonly removedOffsets: number[];
}

// Models also write footnotes, and full-width brackets in Chinese and Japanese.
const OTHER_MARKER = /(?<![\\`])\[\^(\d{1,9})\]|[【［](\d{1,9}(?: ?[,，、] ?\d{1,9}){0,20})[】］]/g;

function rewriteMarkers(text: string, isKnown: (number: number) => boolean): NormalizedMarkdown {
  const edits = findCitations(text).map(({ number, start, end }, index, citations) => {
    if (isKnown(number)) return { start, end, text: `[${number}]` };
    // A removed marker takes the space before it, unless it shares its brackets or another marker follows.
    const isAlone = citations[index - 1]?.start !== start && (citations[index + 1]?.start ?? Infinity) > end;
    return { start: isAlone && text[start - 1] === ' ' ? start - 1 : start, end, text: '' };
  });
  const edited = applyTextEdits(text, edits);
  return { markdown: edited.text, removedOffsets: edited.endOffsets.filter((_, index) => edits[index]?.text === '') };
}

/** Writes every marker as `[1][2]`, and takes out those that name no passage. */
export function normalizeMarkers(markdown: string, isKnown: (number: number) => boolean): NormalizedMarkdown {
  const code = findCodeRanges(markdown);
  const uniform = markdown.replace(OTHER_MARKER, (marker: string, footnote?: string, wide?: string, at: number = 0) =>
    code.some(({ start, end }) => start <= at && at < end) ? marker : `[${footnote ?? wide}]`,
  );
  const cleaned = rewriteMarkers(uniform, isKnown);
  // Taking out the inner marker of `[9[8]9]` makes a new one, which is blanked so that no offset moves.
  let result = cleaned.markdown;
  for (const { number, start, end } of findCitations(result)) {
    if (!isKnown(number)) result = `${result.slice(0, start)}(${'?'.repeat(end - start - 2)})${result.slice(end)}`;
  }
  return { ...cleaned, markdown: result };
}

export function removeMarkers(markdown: string): string {
  return rewriteMarkers(markdown, () => false).markdown;
}
