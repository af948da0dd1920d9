import { isPrecisExport } from '../../report/exportMarker.ts';
import { parseAsciidoc } from './asciidoc.ts';
import type { ParsedDocument } from './blockBuilder.ts';
import { parseCode } from './code.ts';
import { parseCsv } from './csv.ts';
import { decodeText } from './decodeText.ts';
import { ParseError } from './errors.ts';
import { getExtension, type DocumentType, type Format } from './formats.ts';
import { ParserProcess } from './isolation/parserProcess.ts';
import { parseMarkdown } from './markdown.ts';
import { parseNotebook } from './notebook.ts';
import { parsePlainText } from './plainText.ts';
import { getCodeExclusion } from './privacy/exclusions.ts';
import { maskDocument } from './privacy/maskDocument.ts';
import { parseRestructuredText } from './restructuredText.ts';

const parserProcess = new ParserProcess();

function parseSourceCode(text: string, { fileName = '' }: DocumentType): ParsedDocument {
  const extension = getExtension(fileName);
  const exclusion = getCodeExclusion(text, extension);
  if (exclusion) throw new ParseError(exclusion);
  return parseCode(text, extension);
}

const TEXT_PARSERS = {
  markdown: (text: string) => parseMarkdown(text, false),
  mdx: (text: string) => parseMarkdown(text, true),
  restructuredText: parseRestructuredText,
  asciidoc: parseAsciidoc,
  text: parsePlainText,
  csv: parseCsv,
  notebook: parseNotebook,
  code: parseSourceCode,
};

/** Runs the parser of `format`. This module holds the libraries, so it is loaded with the first document. */
export async function parseFormat(
  format: Format,
  bytes: Uint8Array,
  type: DocumentType,
  signal: AbortSignal,
): Promise<ParsedDocument> {
  // The copy keeps the rest of a pooled buffer out of the message.
  if (format === 'pdf' || format === 'docx')
    return maskDocument(await parserProcess.parse({ format, bytes: new Uint8Array(bytes) }, signal));
  const text = decodeText(bytes, type.mimeType);
  if (format !== 'code' && isPrecisExport(text)) throw new ParseError('exported');
  return maskDocument(
    format === 'html' ? await parserProcess.parse({ format, text }, signal) : TEXT_PARSERS[format](text, type),
  );
}
