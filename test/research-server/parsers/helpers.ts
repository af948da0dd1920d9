import { readFileSync } from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { parseDocument } from '../../../src/research-server/parsers/parseDocument.ts';
import { createDocument } from '../../../src/research-server/retrieval/document.ts';

export const { signal } = new AbortController();

export const readFixture = (name: string) => readFileSync(path.join(import.meta.dirname, 'fixtures', name));

export const parseFile = (fileName: string, content: string | Uint8Array) =>
  parseDocument(Buffer.from(content), { fileName }, signal);

export const parseTexts = async (fileName: string, content: string | Uint8Array) =>
  (await parseFile(fileName, content)).blocks.map(({ text }) => text);

/** The passages that the index gets, after blocks are split and joined. */
export const parseChunks = async (fileName: string, content: string) =>
  createDocument({ title: fileName, readAt: '' }, (await parseFile(fileName, content)).blocks).chunks;

export const getErrorCode = (result: Promise<unknown>) =>
  result.then(
    () => 'none',
    (error) => error.details?.code ?? error,
  );

/** A PDF with one compressed content stream for each page. PDF.js rebuilds the missing cross-reference table. */
export function createPdf(...pages: (string | Buffer)[]) {
  const kids = pages.map((_, index) => `${10 + index * 2} 0 R`).join(' ');
  const resources = '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>';
  const objects = pages.flatMap((content, index) => {
    const stream = deflateSync(content, { level: 1 });
    const id = 10 + index * 2;
    return [
      `${id} 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]${resources}/Contents ${id + 1} 0 R>>endobj\n`,
      `${id + 1} 0 obj<</Filter/FlateDecode/Length ${stream.length}>>stream\n`,
      stream,
      '\nendstream endobj\n',
    ];
  });
  const header = `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count ${pages.length}/Kids[${kids}]>>endobj\n`;
  return Buffer.concat([header, ...objects, 'trailer<</Root 1 0 R>>\n%%EOF'].map((part) => Buffer.from(part)));
}

export const drawLines = (x: number, y: number, ...lines: string[]) =>
  `BT /F 10 Tf 12 TL ${x} ${y} Td ${lines.map((line) => `(${line}) Tj T*`).join(' ')} ET\n`;
