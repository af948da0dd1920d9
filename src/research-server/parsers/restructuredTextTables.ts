import { findLine, getIndent } from './lines.ts';

interface RestructuredTextRow {
  readonly cells: string[];
  readonly line: number;
}

interface Table {
  readonly rows: RestructuredTextRow[];
  /** The index of the line after the table. */
  readonly end: number;
}

const GRID_BORDER = /^\s*\+[-=][-=+]*\+\s*$/;
const SIMPLE_BORDER = /^\s*=+(?: +=+){1,100}\s*$/;

function appendCells(row: RestructuredTextRow, cells: readonly string[]): void {
  for (const [column, cell] of cells.entries()) {
    const text = cell.trim();
    row.cells[column] = row.cells[column] ? row.cells[column] + (text && ` ${text}`) : text;
  }
}

/** The table drawn with `+`, `-` and `|` that begins at `start`, if there is one. */
export function readGridTable(lines: readonly string[], start: number): Table | undefined {
  if (!GRID_BORDER.test(lines[start] ?? '')) return undefined;
  const end = findLine(lines, start, (line) => !/^\s*[+|]/.test(line));
  const rows: RestructuredTextRow[] = [];
  for (let index = start; index < end; index++) {
    const line = (lines[index] ?? '').trim();
    const row = rows.at(-1);
    if (GRID_BORDER.test(line)) rows.push({ cells: [], line: index + 2 });
    else if (row) appendCells(row, line.slice(1, -1).split('|'));
  }
  return { rows: rows.filter(({ cells }) => cells.length > 0), end };
}

/** The table whose columns are marked by runs of `=` that begins at `start`, if there is one. */
export function readSimpleTable(lines: readonly string[], start: number): Table | undefined {
  const border = lines[start] ?? '';
  if (!SIMPLE_BORDER.test(border)) return undefined;
  const offsets = Array.from(border.matchAll(/=+/g), ({ index }) => index);
  const last = findLine(
    lines,
    start + 1,
    (line, index) => SIMPLE_BORDER.test(line) && getIndent(lines[index + 1] ?? '') < 0,
  );
  const rows: RestructuredTextRow[] = [];
  for (let index = start + 1; index < last; index++) {
    const line = lines[index] ?? '';
    if (/^[\s=-]*$/.test(line)) continue;
    const cells = offsets.map((offset, column) => line.slice(column && offset, offsets[column + 1]));
    const row = cells[0]?.trim() ? undefined : rows.at(-1);
    if (row) appendCells(row, cells);
    else rows.push({ cells: cells.map((cell) => cell.trim()), line: index + 1 });
  }
  return { rows, end: last + 1 };
}

/** The rows of the `list-table` directive whose body is `lines[start..end)`. */
export function readListTable(lines: readonly string[], start: number, end: number): RestructuredTextRow[] {
  const rows: RestructuredTextRow[] = [];
  for (let index = start; index < end; index++) {
    const [, rowMarker, cellMarker, text = ''] = /^(\* +)?(-(?: +|$))?(.*)/.exec(lines[index]?.trim() ?? '') ?? [];
    if (rowMarker) rows.push({ cells: [], line: index + 1 });
    const cells = rows.at(-1)?.cells;
    if (cellMarker) cells?.push(text);
    else if (text) cells?.push(`${cells.pop() ?? ''} ${text}`.trim());
  }
  return rows;
}
