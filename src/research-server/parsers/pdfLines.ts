import { collapseWhitespace } from '../text/normalize.ts';
import { formatScripts, markScript } from './scripts.ts';

/** A run of text as PDF.js reports it. */
interface TextItem {
  readonly str: string;
  readonly width: number;
  readonly transform: readonly number[];
}

/** Coordinates are in points along the text's own direction, with `y` increasing upwards. */
export interface PdfLine {
  text: string;
  left: number;
  right: number;
  y: number;
  fontSize: number;
  /** Whether the line has a gap as wide as that between table columns. */
  hasColumns: boolean;
}

// Distances, as multiples of the font size.
const MAX_BASELINE_SHIFT = 0.6;
const MIN_SCRIPT_SHIFT = 0.12;
const MIN_WORD_GAP = 0.15;
const MIN_COLUMN_GAP = 1.8;
const MAX_SCRIPT_SIZE = 0.86;

function toLine({ str, width, transform: [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] }: TextItem): PdfLine {
  const scale = Math.hypot(a, b) || 1;
  const left = (e * a + f * b) / scale;
  const y = (f * a - e * b) / scale;
  return { text: str, left, right: left + width, y, fontSize: Math.abs(a * d - b * c) / scale, hasColumns: false };
}

function appendRun(line: PdfLine, run: PdfLine, hasSpace: boolean): void {
  const gap = Math.max(run.left - line.right, line.left - run.right) / line.fontSize;
  const shift = (run.y - line.y) / line.fontSize;
  const isScript = run.fontSize < line.fontSize * MAX_SCRIPT_SIZE && Math.abs(shift) > MIN_SCRIPT_SHIFT;
  // A bullet or a clause number is set apart from its text by a tab.
  const isColumn = gap > MIN_COLUMN_GAP && !/^(?:\W|\(?\w{1,2}[.)][\d.]*)$/.test(line.text);
  const separator = isColumn ? ' | ' : hasSpace || gap > MIN_WORD_GAP ? ' ' : '';
  const followsNoteNumber = line.text.length < 4 && line.fontSize < run.fontSize * MAX_SCRIPT_SIZE;
  if (isScript && !isColumn && run.text.length < 20)
    line.text += separator + markScript(shift > 0 ? 'sup' : 'sub', run.text);
  else {
    // A drop cap or a footnote number does not determine the line's font size.
    if (line.text.length < 4) Object.assign(line, { y: run.y, fontSize: run.fontSize });
    line.text += (separator || (followsNoteNumber ? ' ' : '')) + run.text;
  }
  line.hasColumns ||= isColumn;
  line.left = Math.min(line.left, run.left);
  line.right = Math.max(line.right, run.right);
}

/** Whether the gaps of `line` come from justification: it has the margins of a `neighbor` that is running text. */
function isJustified(line: PdfLine, neighbor: PdfLine | undefined): boolean {
  if (!neighbor || neighbor.hasColumns || /\d$|[^|] [^|]/.test(line.text)) return false;
  return [line.left - neighbor.left, line.right - neighbor.right].every(
    (offset) => Math.abs(offset) < line.fontSize / 2,
  );
}

/** Groups a page's `items` into lines, in the order of the content stream, which is nearly always the reading order. */
export function groupLines(items: readonly TextItem[]): PdfLine[] {
  const lines: PdfLine[] = [];
  let hasSpace = false;
  for (const item of items) {
    if (!item.str.trim()) {
      hasSpace ||= item.str !== '';
      continue;
    }
    const run = toLine(item);
    const line = lines.at(-1);
    if (line && Math.abs(run.y - line.y) < Math.max(line.fontSize, run.fontSize) * MAX_BASELINE_SHIFT)
      appendRun(line, run, hasSpace);
    else lines.push(run);
    hasSpace = false;
  }
  for (const line of lines) line.text = collapseWhitespace(formatScripts(line.text.replaceAll('\0', '')));
  for (const [index, line] of lines.entries()) {
    if (line.hasColumns && (isJustified(line, lines[index - 1]) || isJustified(line, lines[index + 1])))
      Object.assign(line, { text: line.text.replaceAll(' | ', ' '), hasColumns: false });
  }
  return lines.filter(({ text }) => text);
}
