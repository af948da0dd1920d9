import { formatScriptMarkup } from './scripts.ts';
import { BlockBuilder, type ParsedDocument } from './blockBuilder.ts';
import { addHtmlFragment } from './htmlBlocks.ts';
import { findLine, getIndent, joinDedented, splitLines } from './lines.ts';
import { addParagraph, ADORNMENT, findParagraphEnd, UnderlineRanking } from './paragraphs.ts';
import { readGridTable, readListTable, readSimpleTable } from './restructuredTextTables.ts';

const EXPLICIT_MARKUP = /^\s*\.\.(?: +(?:([\w:.-]+):: *(.*)|(\[[^\]]+\] .*)|.*))?$/;
const DIRECTIVE_OPTION = /^\s+:[\w -]+:(?: |$)/;
const CODE_DIRECTIVES = /^(?:code|code-block|sourcecode|doctest|testcode|ipython|parsed-literal|math)$/;
const NON_TEXT_DIRECTIVES =
  /^(?:toctree|image|index|contents|include|literalinclude|highlight|meta|role|default-role|currentmodule|testsetup|sectnum|tabularcolumns|auto\w+)$/;
const INLINE_MARKUP =
  /``([^]{1,1000}?)``|(?::([\w:.+-]{1,40}):)?`([^`]{1,1000})`_{0,2}|(?<![\w*])(\*{1,2})(?![\s*])([^*]{1,500})(?<!\s)\4(?![\w*])| ?\[(?:#[\w-]*|\d+|\*)\]_/g;

function stripInlineMarkup(text: string): string {
  if (!/[`*\]]/.test(text)) return text;
  return formatScriptMarkup(text).replace(INLINE_MARKUP, (_match, ...groups: (string | undefined)[]) => {
    const [literal, role, interpreted, , emphasized] = groups;
    if (interpreted === undefined) return literal ?? emphasized ?? '';
    if (role === 'math') return `$${interpreted}$`;
    const label = interpreted.replace(/(?<=\S)\s+<[^<>]+>$/, '').replace(/^[~!]/, '');
    return role === 'pep' || role === 'rfc' ? `${role.toUpperCase()} ${label}` : label;
  });
}

/** The index of the first line from `start` that is indented by at most `indent`. */
function findBodyEnd(lines: readonly string[], start: number, indent: number): number {
  return findLine(lines, start, (line) => getIndent(line) >= 0 && getIndent(line) <= indent);
}

function addLiteral(builder: BlockBuilder, lines: string[], start: number, end: number, language: string): void {
  const first = findLine(lines, start, (line) => getIndent(line) >= 0);
  builder.addCodeExample(joinDedented(lines.slice(first, end)), language, { line: first + 1 });
}

function addTable(builder: BlockBuilder, rows: readonly { cells: string[]; line: number }[]): void {
  builder.addTable(rows.map(({ cells, line }) => ({ cells: cells.map(stripInlineMarkup), location: { line } })));
}

/** Adds the directive, footnote or comment at `index`, and returns the index of the next line to parse. */
function addExplicitMarkup(builder: BlockBuilder, lines: string[], index: number, match: RegExpExecArray): number {
  const [, name, argument = '', footnote] = match;
  const location = { line: index + 1 };
  const bodyStart = findLine(lines, index + 1, (line) => !DIRECTIVE_OPTION.test(line));
  const findEnd = (): number => findBodyEnd(lines, index + 1, getIndent(match[0]));
  if (!footnote && (!name || NON_TEXT_DIRECTIVES.test(name))) return findEnd();
  if (name === 'raw') addHtmlFragment(builder, lines.slice(bodyStart, findEnd()).join('\n'), location);
  else if (name === 'list-table') addTable(builder, readListTable(lines, bodyStart, findEnd()));
  else if (name && CODE_DIRECTIVES.test(name)) {
    if (name === 'math' && argument) builder.addText('prose', `$${argument}$`, location);
    addLiteral(builder, lines, bodyStart, findEnd(), name === 'math' ? name : argument.trim());
  } else {
    // The body of any other directive is ordinary text. The name is kept, as in "deprecated: 3.2".
    const end =
      bodyStart > index + 1 ? bodyStart : findParagraphEnd(lines, index, (line) => EXPLICIT_MARKUP.test(line));
    const continuation = lines.slice(bodyStart, end).map((line) => line.trim());
    const label = footnote?.replace(/^\[[^\]]+\] /, '') ?? `${name}: ${name === 'figure' ? '' : argument}`;
    builder.addText('prose', stripInlineMarkup([label.trim(), ...continuation].join('\n')), location);
    return end;
  }
  return findEnd();
}

export function parseRestructuredText(text: string): ParsedDocument {
  const lines = splitLines(text);
  const builder = new BlockBuilder();
  const underlines = new UnderlineRanking();

  function addNextBlock(index: number): number {
    const line = lines[index] ?? '';
    if (getIndent(line) < 0 || ADORNMENT.test(line)) return index + 1;
    const explicitMarkup = EXPLICIT_MARKUP.exec(line);
    if (explicitMarkup) return addExplicitMarkup(builder, lines, index, explicitMarkup);
    const table = readGridTable(lines, index) ?? readSimpleTable(lines, index);
    if (table) {
      addTable(builder, table.rows);
      return table.end;
    }
    const level = underlines.getLevel(lines, index);
    if (level) {
      builder.enterSection(level, stripInlineMarkup(line.trim()), { line: index + 1 });
      return index + 2;
    }
    if (line.trimStart().startsWith('>>> ')) {
      const end = findLine(lines, index, (each) => getIndent(each) < 0);
      addLiteral(builder, lines, index, end, 'pycon');
      return end;
    }
    const end = findParagraphEnd(lines, index, (each) => EXPLICIT_MARKUP.test(each));
    const paragraph = lines
      .slice(index, end)
      .map((each) => each.trim())
      .join('\n');
    const hasLiteral = paragraph.endsWith('::');
    addParagraph(
      builder,
      stripInlineMarkup(hasLiteral ? paragraph.replace(/(?:^|\s)::$|:$/, '') : paragraph),
      index + 1,
    );
    if (!hasLiteral) return end;
    const literalEnd = findBodyEnd(lines, end, getIndent(lines[end - 1] ?? ''));
    addLiteral(builder, lines, end, literalEnd, '');
    return literalEnd;
  }

  for (let index = 0; index < lines.length;) index = addNextBlock(index);
  return builder.build();
}
