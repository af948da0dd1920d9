import { stripVTControlCharacters } from 'node:util';
import { truncateText } from '../../common/text.ts';
import { BlockBuilder, type ParsedDocument } from './blockBuilder.ts';
import { addCode } from './code.ts';
import { ParseError } from './errors.ts';
import { addMarkdown } from './markdown.ts';

/** Training logs and data dumps are cut here, with an ellipsis. */
const MAX_OUTPUT_CHARACTERS = 20_000;

// zod is not used: importing it from a lazily loaded module makes esbuild initialize it too late for the MCP SDK.
interface CellOutput {
  readonly text?: unknown;
  readonly data?: Record<string, unknown>;
  readonly ename?: string;
  readonly evalue?: string;
}

interface Notebook {
  readonly metadata?: { readonly language_info?: { readonly file_extension?: string } };
  readonly cells: readonly { readonly cell_type: string; readonly source: unknown; readonly outputs?: CellOutput[] }[];
}

/** A notebook stores text as a string or as an array of lines. */
function joinText(value: unknown): string {
  return Array.isArray(value) ? value.join('') : typeof value === 'string' ? value : '';
}

function getOutputText({ text, data, ename, evalue }: CellOutput): string {
  const output = joinText(text ?? data?.['text/markdown'] ?? data?.['text/plain'] ?? (ename && `${ename}: ${evalue}`));
  // The placeholder of an image or an object, such as `<Figure size 640x480>`.
  if (/^\[?<[^\n]*>\]?$/.test(output)) return '';
  return stripVTControlCharacters(truncateText(output, MAX_OUTPUT_CHARACTERS)).trimEnd();
}

function readNotebook(json: string): {
  extension: string;
  cells: { isCode: boolean; source: string; output: string }[];
} {
  try {
    const { cells, metadata } = JSON.parse(json) as Notebook;
    return {
      extension: metadata?.language_info?.file_extension?.replace('.', '') ?? 'py',
      cells: cells.map(({ cell_type: type, source, outputs = [] }) => ({
        isCode: type === 'code',
        source: joinText(source),
        output: outputs.map(getOutputText).filter(Boolean).join('\n'),
      })),
    };
  } catch {
    // The message of a JSON syntax error quotes the content.
    throw new ParseError('damaged', 'not a notebook in format 4');
  }
}

/** The Markdown, code and text output of each cell. Cells are numbered from 1 by position. */
export function parseNotebook(json: string): ParsedDocument {
  const { cells, extension } = readNotebook(json);
  const builder = new BlockBuilder();
  for (const [index, { isCode, source, output }] of cells.entries()) {
    const location = { cell: index + 1 };
    if (isCode) addCode(builder, source, extension, () => location);
    else addMarkdown(builder, source, () => location);
    if (output) builder.addText('code', `Output:\n${output}`, location);
  }
  return builder.build();
}
