import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { ReportSource, UnreadFile } from '../../../report/schema.ts';
import type { SuppliedDocument } from '../../../report/suppliedDocument.ts';
import type { ParsedDocument } from '../../parsers/blockBuilder.ts';
import { ParseError } from '../../parsers/errors.ts';
import { type DocumentType, getFormat } from '../../parsers/formats.ts';
import { parseDocument } from '../../parsers/parseDocument.ts';
import { getPathExclusion } from '../../parsers/privacy/exclusions.ts';
import { maskSecrets } from '../../parsers/privacy/maskSecrets.ts';
import { type ChunkedDocument, createDocument, truncateLabel } from '../../retrieval/document.ts';
import { collapseWhitespace } from '../../text/normalize.ts';

const CACHED_CHARACTERS = 20e6;
const BASE64 = /^[\w+/\s-]*={0,2}\s*$/;

export interface ReadResult {
  readonly document?: ChunkedDocument;
  /** Present with `document` if only some of its pages are scanned. */
  readonly unread?: UnreadFile;
}

/** A modern-era client sends the documents again with every round of a call. */
const parsedByDigest = new LRUCache<string, ParsedDocument>({
  maxSize: CACHED_CHARACTERS,
  sizeCalculation: ({ blocks }) => blocks.reduce((sum, { text }) => sum + text.length, 500),
});

function getDocumentType({ title, url, mimeType, text, source }: SuppliedDocument): DocumentType {
  // A search result's title is no file name: "Node.js" is not code.
  const fileName = url === undefined ? (source === undefined ? title : '') : new URL(url).pathname;
  if (text === undefined) return { fileName, mimeType };
  // `text` is already decoded, or was extracted from the page or file that the name refers to.
  const isExtracted = url !== undefined || ['pdf', 'docx', undefined].includes(getFormat({ fileName }));
  const essence = mimeType?.split(';')[0] ?? (isExtracted ? 'text/markdown' : undefined);
  return { fileName, mimeType: essence && `${essence}; charset=utf-8` };
}

/** A resource from a research source has its URI or file name as `title`, which `getDocumentType` ignores. */
function isCredentialResource({ title, url }: SuppliedDocument): boolean {
  return url === undefined && !/\s/.test(title) && getPathExclusion(title) === 'credentials';
}

async function parseSupplied(supplied: SuppliedDocument, signal: AbortSignal): Promise<ParsedDocument> {
  const { text, blob = '' } = supplied;
  if (isCredentialResource(supplied)) throw new ParseError('credentials');
  if (!BASE64.test(blob)) throw new ParseError('damaged', 'blob is not base64');
  const bytes = text === undefined ? Buffer.from(blob, 'base64') : Buffer.from(text);
  const type = getDocumentType(supplied);
  const digest = `${hash('sha256', bytes)} ${JSON.stringify(type)}`;
  const parsed = parsedByDigest.get(digest) ?? (await parseDocument(bytes, type, signal));
  parsedByDigest.set(digest, parsed);
  return parsed;
}

function formatTitle(title: string): string {
  return truncateLabel(maskSecrets(collapseWhitespace(title)));
}

function toUnreadFile(path: string, { details: { code, detail }, message }: ParseError): UnreadFile {
  const isExcluded = code === 'generated' || code === 'minified' || code === 'credentials' || code === 'exported';
  return isExcluded
    ? { path, cause: 'unsupported', detail: message.replace(/\.$/, '') }
    : { path, cause: code, detail };
}

/** Parses and masks `supplied`. A `title` that is empty or only repeats the URL gives way to the document's own. */
export async function readSuppliedDocument(supplied: SuppliedDocument, signal: AbortSignal): Promise<ReadResult> {
  const { url, licence, source: suppliedBy = 'documents' } = supplied;
  const givenTitle = supplied.title.trim() || url || 'Untitled';
  try {
    const { blocks, title: ownTitle, pagesWithoutText = [] } = await parseSupplied(supplied, signal);
    const title = formatTitle((givenTitle === url && ownTitle) || givenTitle);
    if (blocks.length === 0) return { unread: { path: title, cause: 'unsupported', detail: 'no text' } };
    const source: ReportSource = { title, url, readAt: new Date().toISOString(), licence, suppliedBy };
    // A line number locates nothing in a web page or a search result.
    const hasLines = url === undefined && supplied.source === undefined;
    const document = createDocument(source, hasLines ? blocks : blocks.map((block) => ({ ...block, line: undefined })));
    const detail = truncateLabel(`pages ${pagesWithoutText.join(', ')}`);
    return { document, unread: pagesWithoutText.length > 0 ? { path: title, cause: 'scanned', detail } : undefined };
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return { unread: toUnreadFile(formatTitle(givenTitle), error) };
  }
}
