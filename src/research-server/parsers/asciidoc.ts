import { formatScripts, markScript } from './scripts.ts';
import { BlockBuilder, type ParsedDocument } from './blockBuilder.ts';
import { addHtmlFragment } from './htmlBlocks.ts';
import { findLine, getIndent, splitLines } from './lines.ts';
import { addParagraph, findParagraphEnd } from './paragraphs.ts';

const HEADING = /^(={1,6}) +(\S.*)/;
const ATTRIBUTE_ENTRY = /^:([\w-]+)!?:(?: +(.*))?$/;
const BLOCK_ATTRIBUTES = /^\[.*\]$/;
const VERBATIM_DELIMITER = /^(?:-{4,}|\.{4,}|\/{4,}|\+{4,}|\|={3,}|```(?=\w*$))/;
/** Comments, block macros, list continuations and the delimiters of blocks that contain ordinary text. */
const NON_TEXT_LINE = /^(?:\/\/.*|\w+::\S*\[.*\]|\+|--|={4,}|\*{4,}|_{4,}|'{3,}|<<<)$/;
const INLINE_MARKUP = new RegExp(
  [
    '`\\+?([^`]{1,500}?)\\+?`',
    String.raw`(?<![\w*])(\*{1,2}|_)(?![\s*_])([^*_]{1,500})(?<!\s)\2(?![\w*])`,
    String.raw`\b(https?|link|xref|mailto|image|kbd|btn|footnote|pass|stem):([^\s[]{0,500})\[([^\]]{0,1000})\]`,
    String.raw`<<(?:[^<>,]{1,200}, ?)?([^<>]{1,200})>>`,
    String.raw`([~^])([^\s~^]{1,50})\8`,
  ].join('|'),
  'g',
);
/** A cell separator with its optional span and style, such as `2+|` or `a|`. */
const CELL_SEPARATOR = /(?:(?<=^|\s)[\d.+*<>^]{0,8}[adehlms]?)?(?<!\\)\|/;
const MAX_ATTRIBUTE_CHARACTERS = 200;

function stripInlineMarkup(text: string, attributes: ReadonlyMap<string, string>): string {
  const expanded = text.replaceAll(/\{([\w-]+)\}/g, (match, name: string) => attributes.get(name) ?? match);
  const marked = expanded.replace(INLINE_MARKUP, (_match, ...groups: (string | undefined)[]) => {
    const [code, , emphasized, macro, target, label, reference, delimiter, script] = groups;
    if (script) return markScript(delimiter === '^' ? 'sup' : 'sub', script);
    if (macro === 'footnote') return ` (Note: ${label})`;
    if (macro) return label || (macro === 'image' ? '' : `${macro.startsWith('http') ? `${macro}:` : ''}${target}`);
    return code ?? emphasized ?? reference ?? '';
  });
  return formatScripts(marked);
}

/** The rows of the table body `lines[start..end)`. Its cells may each stand on their own line. */
function readTable(
  lines: string[],
  start: number,
  end: number,
  blockAttributes: string,
): { cells: string[]; line: number }[] {
  const [, columns] = /cols="([^"]*)"/.exec(blockAttributes) ?? /cols=([\d*]+)/.exec(blockAttributes) ?? [];
  const specifiers = columns?.replace(/^\d+$/, '$&*').split(/[,;]/) ?? [];
  let columnCount = specifiers.reduce((sum, specifier) => sum + Number(/(\d+)\*/.exec(specifier)?.[1] ?? 1), 0);
  const rows: { cells: string[]; line: number }[] = [];
  for (let index = start; index < end; index++) {
    const [continuation = '', ...cells] = (lines[index] ?? '').split(CELL_SEPARATOR).map((cell) => cell.trim());
    const previous = rows.at(-1)?.cells;
    if (continuation && previous) previous.push(`${previous.pop()} ${continuation}`);
    else if (continuation) cells.unshift(continuation);
    columnCount ||= cells.length;
    for (const cell of cells) {
      const row = rows.at(-1);
      if (row && row.cells.length < columnCount) row.cells.push(cell);
      else rows.push({ cells: [cell], line: index + 1 });
    }
  }
  return rows;
}

export function parseAsciidoc(text: string): ParsedDocument {
  const lines = splitLines(text).map((line) => line.trimEnd());
  const builder = new BlockBuilder();
  const attributes = new Map([['nbsp', ' ']]);
  const strip = (source: string): string => stripInlineMarkup(source, attributes);
  const startsBlock = (line: string): boolean =>
    NON_TEXT_LINE.test(line) ||
    BLOCK_ATTRIBUTES.test(line) ||
    VERBATIM_DELIMITER.test(line) ||
    ATTRIBUTE_ENTRY.test(line);
  let blockAttributes = '';

  function addVerbatim(delimiter: string, start: number, end: number): void {
    const body = lines.slice(start, end).join('\n');
    if (delimiter.startsWith('|')) {
      const rows = readTable(lines, start, end, blockAttributes);
      builder.addTable(rows.map(({ cells, line }) => ({ cells: cells.map(strip), location: { line } })));
    } else if (delimiter.startsWith('+')) addHtmlFragment(builder, body, { line: start + 1 });
    else if (!delimiter.startsWith('/'))
      builder.addCodeExample(body, /^\[(?:source)?, ?([\w+#-]+)/.exec(blockAttributes)?.[1] ?? '', { line: start });
  }

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const delimiter = VERBATIM_DELIMITER.exec(line)?.[0];
    const [, marker, heading] = HEADING.exec(line) ?? [];
    const [, name, value = ''] = ATTRIBUTE_ENTRY.exec(line) ?? [];
    if (delimiter) {
      const end = findLine(lines, index + 1, (each) => each === delimiter);
      addVerbatim(delimiter, index + 1, end);
      [index, blockAttributes] = [end, ''];
    } else if (marker && heading) builder.enterSection(marker.length, strip(heading), { line: index + 1 });
    else if (name) attributes.set(name, value.slice(0, MAX_ATTRIBUTE_CHARACTERS));
    else if (/^\[(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]$/.test(line))
      addParagraph(builder, `${line.slice(1, -1)}:`, index + 1);
    else if (BLOCK_ATTRIBUTES.test(line)) blockAttributes = line;
    else if (getIndent(line) >= 0 && !NON_TEXT_LINE.test(line)) {
      const end = findParagraphEnd(lines, index, startsBlock);
      addParagraph(
        builder,
        strip(
          lines
            .slice(index, end)
            .join('\n')
            .replace(/^\.(?=[^\s.\d])/, ''),
        ),
        index + 1,
      );
      index = end - 1;
    }
  }
  return builder.build();
}
