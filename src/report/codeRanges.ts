/** A code span or fenced block, including its delimiters. */
export interface CodeRange {
  readonly start: number;
  readonly end: number;
  readonly text: string;
  /** Set for a fenced block only. */
  readonly block?: { readonly indent: number; readonly language: string };
}

const FENCE_OPENING = /^((?:[ \t>]|[-*+] |\d{1,9}[.)] ){0,40})(`{3,}(?=[^`]*$)|~{3,})[ \t]*([\w+#-]*)/;
const FENCE_CLOSING = /^[ \t>]*(`{3,}|~{3,})[ \t]*$/;

/** Finds fenced blocks and single-line code spans, in order and in linear time. */
export function findCodeRanges(markdown: string): CodeRange[] {
  const found: CodeRange[] = [];
  const lines = markdown.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g);
  for (const { 1: line = '', index: start } of lines) {
    const opening = FENCE_OPENING.exec(line);
    if (!opening) {
      addCodeSpans(line, start, found);
      continue;
    }
    const [, prefix = '', fence = '', language = ''] = opening;
    const margin = new RegExp(`^[ \\t${prefix.includes('>') ? '>' : ''}]{0,${prefix.length}}`);
    const content: string[] = [];
    let end = markdown.length;
    for (const { 1: inner = '', index } of lines) {
      if (FENCE_CLOSING.exec(inner)?.[1]?.startsWith(fence)) {
        end = index + inner.length;
        break;
      }
      content.push(inner.replace(margin, ''));
    }
    found.push({ start, end, text: content.join('\n'), block: { indent: prefix.length, language } });
  }
  return found;
}

/** The text before a code range. The last segment has no `code`. */
export interface MarkdownSegment {
  readonly start: number;
  readonly prose: string;
  readonly code?: CodeRange;
}

/** Splits `markdown` into prose and code, in order. */
export function splitAtCode(markdown: string): MarkdownSegment[] {
  return [...findCodeRanges(markdown), undefined].map((code, index, ranges) => {
    const start = ranges[index - 1]?.end ?? 0;
    return { start, prose: markdown.slice(start, code?.start), code };
  });
}

function addCodeSpans(line: string, offset: number, found: CodeRange[]): void {
  if (!line.includes('`')) return;
  // Each group is in reverse order, so that the nearest run of backticks is popped first.
  const runsByLength = Map.groupBy([...line.matchAll(/`+/g)].toReversed(), ([run]) => run.length);
  const escapeOrRun = /\\.|(`+)/g;
  for (let match = escapeOrRun.exec(line); match; match = escapeOrRun.exec(line)) {
    const length = match[1]?.length ?? 0;
    const runs = runsByLength.get(length) ?? [];
    while ((runs.at(-1)?.index ?? Infinity) <= match.index) runs.pop();
    const closing = runs.pop()?.index;
    if (closing === undefined) continue;
    const text = line.slice(match.index + length, closing);
    found.push({ start: offset + match.index, end: offset + closing + length, text });
    escapeOrRun.lastIndex = closing + length;
  }
}
