import { isTag, type Element } from 'domhandler';
import { truncateLabel } from '../../retrieval/document.ts';
import { isBoilerplate } from './boilerplate.ts';
import { extractLine } from './inlineText.ts';

interface TableCell {
  readonly text: string;
  readonly isHeader: boolean;
}

interface TableRow {
  readonly text: string;
  readonly caption?: string;
}

const MAX_COLUMNS = 100;

function findChildren(element: Element, ...names: string[]): Element[] {
  return element.children.filter(isTag).filter((child) => names.includes(child.name) && !isBoilerplate(child));
}

export function getCellsByRow(table: Element): Element[][] {
  return findChildren(table, 'thead', 'tbody', 'tfoot', 'tr')
    .flatMap((child) => (child.name === 'tr' ? child : findChildren(child, 'tr')))
    .map((row) => findChildren(row, 'th', 'td'));
}

/** Yields the rows of `table`, with each spanning cell repeated at every position that it covers. */
function* expandGrid(table: Element): Generator<TableCell[]> {
  let above: { cell: TableCell; rowsLeft: number }[] = [];
  for (const elements of getCellsByRow(table)) {
    if (elements.length === 0) continue;
    const row: typeof above = [];
    above.forEach(({ cell, rowsLeft }, column) => {
      if (rowsLeft <= 1) return;
      const leftCell = above[column - 1]?.cell === cell ? row[column - 1]?.cell : undefined;
      row[column] = { cell: leftCell ?? { ...cell, text: truncateLabel(cell.text) }, rowsLeft: rowsLeft - 1 };
    });
    let column = 0;
    for (const element of elements) {
      const cell = { text: extractLine(element), isHeader: element.name === 'th' };
      const getSpan = (name: string): number => Math.max(1, Number.parseInt(element.attribs[name] ?? '') || 1);
      while (row[column]) column++;
      const end = Math.min(column + getSpan('colspan'), MAX_COLUMNS);
      while (column < end) row[column++] = { cell, rowsLeft: getSpan('rowspan') };
    }
    above = row;
    yield row.map(({ cell }) => cell);
  }
}

function formatRow(row: TableCell[], headers: string[]): string {
  return row
    .flatMap((cell, column) => {
      if (!cell.text || cell === row[column - 1]) return [];
      return headers[column] ? `${headers[column]}: ${cell.text}` : cell.text;
    })
    .join(' | ');
}

/** Joins with spaces, except between digits, where a space would read as a thousands separator. */
function joinLabels(labels: string[]): string {
  return labels
    .filter(Boolean)
    .join('\n')
    .replace(/(?<=\d)\n(?=\d)/g, '; ')
    .replaceAll('\n', ' ');
}

/** Each row as a line that can be read alone: "Label: value" in an infobox, "Header: cell | …" in a table. */
export function* extractRows(table: Element): Generator<TableRow> {
  const title = truncateLabel(joinLabels(findChildren(table, 'caption').map(extractLine)));
  let group = '';
  let headers: string[] = [];
  let wasHeader = false;

  for (const row of expandGrid(table)) {
    const filled = [...new Set(row)].filter((cell) => cell?.text);
    const [first, ...others] = filled;
    if (!first) continue;
    const isHeader = filled.every((cell) => cell.isHeader);
    if (isHeader && others.length === 0) {
      if (new Set(row).size === 1) group = truncateLabel(first.text);
    } else if (isHeader) {
      const outer = wasHeader ? headers : [];
      headers = row
        .map((cell) => joinLabels(cell.text.split('; ')))
        .map((text, column) => {
          // A header that spans rows is not repeated, but "12" above "2" are two headers.
          const above = outer[column] ?? '';
          return truncateLabel(` ${above}`.endsWith(` ${text}`) ? above : joinLabels([above, text]));
        });
    } else {
      const isLabelled = headers.length === 0 && others.length > 0 && (first.isHeader || others.length === 1);
      const text = isLabelled
        ? `${first.text.replace(/ ?:$/, '')}: ${others.map((cell) => cell.text).join(' | ')}`
        : formatRow(row, new Set(row).size > 1 ? headers : []);
      yield { text, caption: truncateLabel([title, group].filter(Boolean).join(': ')) || undefined };
    }
    wasHeader = isHeader && others.length > 0;
  }
}
