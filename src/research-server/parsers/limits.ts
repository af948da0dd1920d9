import { ParseError } from './errors.ts';

export const MAX_TEXT_FILE_BYTES = 10e6;
/** PDF, Word and notebook files consist mostly of images, which are not decoded. */
export const MAX_CONTAINER_BYTES = 100e6;
/** The XML parts of a Word file. */
export const MAX_DECOMPRESSED_BYTES = 50e6;
/** Table headers are repeated in every row, so the text can be much longer than the file. */
export const MAX_OUTPUT_CHARACTERS = 30e6;
export const MAX_BLOCK_COUNT = 500_000;
export const MAX_PAGE_COUNT = 5000;
export const MAX_ELEMENT_DEPTH = 400;
/** A longer definition or code example is split between statements. About 1,100 tokens. */
export const MAX_ATOMIC_CHARACTERS = 4000;
export const PARSE_TIMEOUT_MS = 60_000;
/** Resident memory of the parser process, which includes a PDF's decompressed streams. */
export const MAX_PROCESS_BYTES = 1000e6;

/** @throws ParseError `oversized` if `byteCount` exceeds `maxBytes`. */
export function assertByteLimit(byteCount: number, maxBytes: number, qualifier = ''): void {
  if (byteCount > maxBytes) throw new ParseError('oversized', `more than ${maxBytes / 1e6} MB${qualifier}`);
}
