import { memoize } from '../../common/scheduling.ts';
import type { ParsedDocument } from './blockBuilder.ts';
import { ParseError } from './errors.ts';
import { getFormat, type DocumentType, type Format } from './formats.ts';
import { assertByteLimit, MAX_CONTAINER_BYTES, MAX_TEXT_FILE_BYTES } from './limits.ts';
import { getPathExclusion } from './privacy/exclusions.ts';

const loadDispatcher = memoize(() => import('./dispatch.ts'));

/** The size limit of a file in `format`, for callers that can check it before they read the file. */
export function getMaxBytes(format: Format): number {
  return format === 'pdf' || format === 'docx' || format === 'notebook' ? MAX_CONTAINER_BYTES : MAX_TEXT_FILE_BYTES;
}

/**
 * Parses `bytes` into blocks whose secrets are masked. PDF, Word and HTML are parsed in a child process.
 * Every other format is parsed without yielding to the event loop.
 * @throws ParseError that names why the document was not read, or the reason of `signal`.
 */
export async function parseDocument(
  bytes: Uint8Array,
  type: DocumentType,
  signal: AbortSignal,
): Promise<ParsedDocument> {
  signal.throwIfAborted();
  const exclusion = getPathExclusion(type.fileName ?? '');
  if (exclusion) throw new ParseError(exclusion);
  // Servers often send a PDF as `application/octet-stream`, from a URL without an extension.
  const format = String.fromCharCode(...bytes.subarray(0, 5)) === '%PDF-' ? 'pdf' : getFormat(type);
  if (!format) throw new ParseError('unsupported');
  assertByteLimit(bytes.length, getMaxBytes(format));
  return (await loadDispatcher()).parseFormat(format, bytes, type, signal);
}
