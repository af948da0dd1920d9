import type { Block } from '../retrieval/document.ts';
import { findSentences } from '../text/sentences.ts';
import type { PdfLine } from './pdfLines.ts';

interface Paragraph {
  kind: Block['kind'];
  text: string;
  readonly page: number;
  readonly fontSize: number;
  headingLevel?: number;
}

const LIST_MARKER = /^(?:[•◦▪■●○‣\uf0a7\uf0b7]|[-–*] |\(?(?:\d{1,2}|[a-z])[.)] )/;
const SENTENCE_END = /[.!?:。！？]["'”’)\]]*(?:\^\S+)?$/;
const UNSPACED_END = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}、。，]$/u;
const WORD = /\p{L}+(?:-\p{L}+)*/gu;
const MIN_HEADING_SCALE = 1.15;
const MAX_HEADING_CHARACTERS = 150;
/** How many captions, footnotes and page headers may interrupt a sentence. */
const MAX_INTERRUPTION_COUNT = 8;

function isSameSize(first: { fontSize: number }, second: { fontSize: number }): boolean {
  return Math.abs(first.fontSize - second.fontSize) < first.fontSize * 0.08;
}

/** Keeps only the first occurrence of a header or footer that most pages repeat, apart from the page number. */
function removeRunningLines(pages: readonly PdfLine[][]): PdfLine[][] {
  const keysByLine = new Map<PdfLine, string>();
  for (const [index, lines] of pages.entries()) {
    const sorted = lines.toSorted((first, second) => first.y - second.y);
    for (const line of new Set([...sorted.slice(0, 1), ...sorted.slice(-1)])) {
      const text = line.text.replace(/(?<=^|page |\| )\d+\b|\b\d+$/i, (digits) => `#${Number(digits) - index}`);
      keysByLine.set(line, `${Math.round(line.y)} ${text}`);
    }
  }
  const groups = Map.groupBy(keysByLine.keys(), (line) => keysByLine.get(line));
  const repeated = new Set([...groups.values()].flatMap((lines) => (lines.length >= 3 ? lines.slice(1) : [])));
  return pages.map((lines) => lines.filter((line) => !repeated.has(line)));
}

/** Joins two lines. A final hyphen is removed unless the document's `words` show that it belongs to the compound. */
function joinLines(before: string, after: string, words: ReadonlySet<string>): string {
  const tail = before.slice(-40);
  if (tail.endsWith('\u00ad')) return before.slice(0, -1) + after;
  if (!/\S[-‐–—]$/.test(tail)) return before + (UNSPACED_END.test(tail) ? '' : ' ') + after;
  const prefix = /(\p{L}+)[-‐]$/u.exec(tail)?.[1]?.toLowerCase();
  const suffix = /^\p{Ll}+/u.exec(after)?.[0];
  if (!prefix || !suffix) return before + after;
  const isCompound = words.has(`${prefix}-${suffix}`) || (prefix.length > 3 && words.has(prefix) && words.has(suffix));
  return (isCompound && !words.has(prefix + suffix) ? before : before.slice(0, -1)) + after;
}

function continuesParagraph(previous: PdfLine, line: PdfLine, lineSpacing: number): boolean {
  const drop = (previous.y - line.y) / line.fontSize;
  if (!isSameSize(previous, line) || previous.hasColumns || line.hasColumns) return false;
  if (drop <= 0 || drop > lineSpacing * 1.25 || line.left > previous.right || line.right < previous.left) return false;
  const endsSentence = SENTENCE_END.test(previous.text);
  const isShort = previous.right < line.right - line.fontSize * 3;
  if (LIST_MARKER.test(line.text))
    return (
      !endsSentence &&
      !isShort &&
      /^\(?\w/.test(line.text) &&
      line.left >= previous.left - 1 &&
      !LIST_MARKER.test(previous.text)
    );
  const isIndented = line.left > previous.left + line.fontSize * 0.7 && !LIST_MARKER.test(previous.text);
  return !(endsSentence && (isShort || isIndented));
}

/** The median distance between consecutive lines, as a multiple of the font size. */
function getLineSpacing(lines: readonly PdfLine[]): number {
  const drops = lines
    .flatMap((line, index) => (line.text.length > 30 ? (line.y - (lines[index + 1]?.y ?? line.y)) / line.fontSize : []))
    .filter((drop) => drop > 0.8 && drop < 2.6)
    .sort((first, second) => first - second);
  return drops.length < 4 ? 1.3 : (drops[drops.length >> 1] ?? 1.3);
}

/** Moves the end of a sentence that continues in another column or on another page to where it began. */
function joinInterruptedSentences(paragraphs: readonly Paragraph[], words: ReadonlySet<string>): Paragraph[] {
  const joined: Paragraph[] = [];
  for (const paragraph of paragraphs) {
    const start = joined
      .slice(-MAX_INTERRUPTION_COUNT)
      .findLast((each) => isSameSize(each, paragraph) && each.text.length > 30 && !/^(?:Fig|Table)/.test(each.text));
    const isOpen =
      start && start.kind !== 'row' && paragraph.kind === 'prose' && !SENTENCE_END.test(start.text.slice(-20));
    const endsMidClause = isOpen && start.text.length > 150 && /(?:\b\p{Ll}+|[,-])$/u.test(start.text.slice(-20));
    if (isOpen && (/^\p{Ll}/u.test(paragraph.text) || (endsMidClause && paragraph.text.length > 80))) {
      const end = start.page === paragraph.page ? undefined : findSentences(paragraph.text)[0]?.end;
      start.text = joinLines(start.text, paragraph.text.slice(0, end), words);
      paragraph.text = end === undefined ? '' : paragraph.text.slice(end).trim();
    }
    if (paragraph.text) joined.push(paragraph);
  }
  return joined;
}

/** Short paragraphs in a font larger than the body's are headings, ranked by size. */
function markHeadings(paragraphs: readonly Paragraph[]): void {
  const lengthsBySize = new Map<number, number>();
  for (const { fontSize, text } of paragraphs)
    lengthsBySize.set(fontSize, (lengthsBySize.get(fontSize) ?? 0) + text.length);
  const [bodySize = 0] = [...lengthsBySize].sort((first, second) => second[1] - first[1])[0] ?? [];
  const headings = paragraphs.filter(
    ({ fontSize, text, kind }) =>
      fontSize >= bodySize * MIN_HEADING_SCALE &&
      kind !== 'row' &&
      text.length <= MAX_HEADING_CHARACTERS &&
      /\p{L}{2}/u.test(text),
  );
  const sizes = [...new Set(headings.map(({ fontSize }) => fontSize))].sort((first, second) => second - first);
  for (const heading of headings) heading.headingLevel = Math.min(sizes.indexOf(heading.fontSize) + 1, 6);
}

/** Groups the lines of all `pages` into paragraphs, list items, table rows and headings. */
export function groupParagraphs(pages: readonly PdfLine[][]): Paragraph[] {
  const words = new Set<string>();
  for (const lines of pages) {
    const text = lines.map((line) => line.text).join('\n');
    // The two halves of a word that is hyphenated at a line break are not words.
    for (const [word] of text
      .toLowerCase()
      .replaceAll(/(?<!\p{L})\p{L}+[-‐]\n\p{L}+/gu, ' ')
      .matchAll(WORD))
      words.add(word);
  }
  const paragraphs: Paragraph[] = [];
  for (const [pageIndex, lines] of removeRunningLines(pages).entries()) {
    const lineSpacing = getLineSpacing(lines);
    for (const [index, line] of lines.entries()) {
      const [previous, paragraph] = [lines[index - 1], paragraphs.at(-1)];
      if (previous && paragraph && continuesParagraph(previous, line, lineSpacing))
        paragraph.text = joinLines(paragraph.text, line.text, words);
      else {
        const kind = line.hasColumns ? 'row' : LIST_MARKER.test(line.text) ? 'item' : 'prose';
        const text = line.text.replace(/^[\uf0a7\uf0b7] ?/, '• ');
        paragraphs.push({ kind, text, page: pageIndex + 1, fontSize: Math.round(line.fontSize * 2) / 2 });
      }
    }
  }
  const joined = joinInterruptedSentences(paragraphs, words);
  markHeadings(joined);
  return joined;
}
