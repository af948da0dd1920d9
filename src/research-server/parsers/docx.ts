import { Text, type Element, type ParentNode } from 'domhandler';
import { appendChild, findAll, removeElement, replaceElement } from 'domutils';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import mammoth from 'mammoth';
import { extractLine } from './mediawiki/inlineText.ts';
import { getCellsByRow } from './mediawiki/table.ts';
import { BlockBuilder, type ParsedDocument } from './blockBuilder.ts';
import { ParseError } from './errors.ts';
import { addHtmlBlocks, parseDom } from './htmlBlocks.ts';
import { assertByteLimit, MAX_DECOMPRESSED_BYTES } from './limits.ts';

/** Word stores an encrypted document, like a `.doc` file, in an OLE compound file. */
const OLE_SIGNATURE = 'd0cf11e0';
const STYLE_MAP = ["p[style-name='Title'] => h1:fresh", "p[style-name='Source Code'] => pre:separator('\\n')"];
const NOTE_ID = /^(?:foot|end)note--?\d+$/;

/** The XML parts of the archive. fflate never inflates an entry beyond its declared size. */
function extractXmlParts(bytes: Uint8Array): Record<string, Uint8Array> {
  let byteCount = 0;
  return unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(?:xml|rels)$/i.test(name)) return false;
      assertByteLimit((byteCount += originalSize), MAX_DECOMPRESSED_BYTES, ' decompressed');
      return true;
    },
  });
}

/** Mammoth omits equations. This rewrites each as a text run in linear notation, such as `(a)/(b)`. */
function linearizeEquations(xml: string): string {
  const prefixes: Record<string, string> = { den: '/(', num: '(', sup: '^(', sub: '_(', rad: '√(', d: '(' };
  return xml
    .replaceAll(/<m:oMath[ >][^]*?<\/m:oMath>/g, (equation) => {
      const text = equation
        .replaceAll(/<m:chr m:val="([^"]*)"\/>/g, '$1')
        .replaceAll(/<(\/?)m:(den|num|sup|sub|rad|d)>/g, (_tag, slash, name: string) =>
          slash ? ')' : (prefixes[name] ?? ''),
        )
        .replaceAll(/<[^>]*>/g, '');
      return `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
    })
    .replaceAll(/<m:oMathParaPr>[^]*?<\/m:oMathParaPr>|<\/?m:oMathPara\b[^>]*>/g, '');
}

/** Moves each footnote and endnote to the end of the paragraph that refers to it. */
function inlineNotes(root: ParentNode): void {
  const notes = new Map<string, Element>();
  for (const note of findAll(({ attribs }) => NOTE_ID.test(attribs['id'] ?? ''), root.children)) {
    notes.set(`#${note.attribs['id']}`, note);
    removeElement(note);
  }
  for (const link of findAll(({ name }) => name === 'a', root.children)) {
    const note = notes.get(link.attribs['href'] ?? '');
    if (!note) continue;
    let [reference, paragraph] = [link, link.parent as Element];
    while (['sup', 'strong', 'em', 'a'].includes(paragraph.name)) {
      if (paragraph.name === 'sup') reference = paragraph;
      paragraph = paragraph.parent as Element;
    }
    // The reference is removed, because a number in brackets would read as a citation.
    replaceElement(reference, new Text(''));
    appendChild(paragraph, new Text(` (Note: ${extractLine(note).replace(/ ?↑$/, '')})`));
  }
}

/** Few authors mark a header row. In a table of two columns the first column usually holds the labels instead. */
function markHeaderRows(root: ParentNode): void {
  for (const table of findAll(({ name }) => name === 'table', root.children)) {
    const [first = [], ...others] = getCellsByRow(table);
    const isBold = first.every((cell) => findAll(({ name }) => name === 'strong', cell.children).length > 0);
    const isHeader = isBold || (first.length > 2 && !first.some((cell) => /^[\d\s.,%$€£-]+$/.test(extractLine(cell))));
    if (isHeader && others.length > 0) for (const cell of first) cell.name = 'th';
  }
}

/** The text of a Word document with its tracked changes accepted. */
export async function parseDocx(bytes: Uint8Array): Promise<ParsedDocument> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (buffer.toString('hex', 0, 4) === OLE_SIGNATURE) {
    if (buffer.includes('EncryptedPackage', 0, 'utf16le')) throw new ParseError('encrypted');
    throw new ParseError('unsupported', 'Word 97-2003');
  }
  const parts = extractXmlParts(bytes);
  for (const [name, part] of Object.entries(parts))
    if (Buffer.from(part).includes('<m:oMath')) parts[name] = strToU8(linearizeEquations(strFromU8(part)));
  const { value: html } = await mammoth.convertToHtml(
    { buffer: Buffer.from(zipSync(parts, { level: 0 })) },
    {
      styleMap: STYLE_MAP,
      includeEmbeddedStyleMap: false,
      externalFileAccess: false,
      convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })),
    },
  );
  const root = parseDom(html);
  inlineNotes(root);
  markHeaderRows(root);
  const builder = new BlockBuilder();
  addHtmlBlocks(builder, root);
  const document = builder.build();
  if (document.blocks.length === 0 && html.includes('<img')) throw new ParseError('scanned');
  return document;
}
