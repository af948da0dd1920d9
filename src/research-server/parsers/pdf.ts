import { extractFormFields, getDocumentProxy } from 'unpdf';
import { truncateLabel } from '../retrieval/document.ts';
import { BlockBuilder, type ParsedDocument } from './blockBuilder.ts';
import { ParseError } from './errors.ts';
import { MAX_PAGE_COUNT } from './limits.ts';
import { groupLines, type PdfLine } from './pdfLines.ts';
import { groupParagraphs } from './pdfParagraphs.ts';

type PdfDocument = Awaited<ReturnType<typeof getDocumentProxy>>;

/** Converters store the source file's name or a placeholder as the title. */
const PLACEHOLDER_TITLE = /^(?:untitled|microsoft word - )|\.\w{2,4}$/i;

async function openPdf(bytes: Uint8Array): Promise<PdfDocument> {
  try {
    return await getDocumentProxy(bytes, { verbosity: 0 });
  } catch (error) {
    throw error instanceof Error && error.name === 'PasswordException' ? new ParseError('encrypted') : error;
  }
}

async function readPages(pdf: PdfDocument): Promise<PdfLine[][]> {
  if (pdf.numPages > MAX_PAGE_COUNT) throw new ParseError('oversized', `more than ${MAX_PAGE_COUNT} pages`);
  const pages = [];
  for (let pageNumber = 1; pageNumber <= pdf.numPages; pageNumber++) {
    const page = await pdf.getPage(pageNumber);
    const { items } = await page.getTextContent();
    pages.push(groupLines(items.filter((item) => 'str' in item)));
    page.cleanup();
  }
  return pages;
}

export async function parsePdf(bytes: Uint8Array): Promise<ParsedDocument> {
  const pdf = await openPdf(bytes);
  try {
    const pages = await readPages(pdf);
    const pagesWithoutText = pages.flatMap((lines, index) => (lines.length === 0 ? index + 1 : []));
    if (pagesWithoutText.length === pages.length) throw new ParseError('scanned');

    const builder = new BlockBuilder();
    const { Title: title } = (await pdf.getMetadata()).info as { Title?: unknown };
    if (typeof title === 'string' && title.trim() && !PLACEHOLDER_TITLE.test(title))
      builder.title = truncateLabel(title.trim());
    for (const { kind, text, page, headingLevel } of groupParagraphs(pages)) {
      if (headingLevel) builder.enterSection(headingLevel, text, { page });
      else builder.addText(kind, text, { page });
    }
    for (const { name, value, pageNumber } of await extractFormFields(pdf)) {
      if (typeof value === 'string' && value && value !== 'Off')
        builder.addBlock({ kind: 'row', text: `${name}: ${value}`, section: [], page: pageNumber ?? undefined });
    }
    return { ...builder.build(), ...(pagesWithoutText.length > 0 && { pagesWithoutText }) };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
