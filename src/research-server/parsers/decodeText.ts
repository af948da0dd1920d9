import { isUtf8 } from 'node:buffer';
import chardet from 'chardet';
import { ParseError } from './errors.ts';

/** chardet reads about 2 MB a second. */
const SAMPLE_BYTES = 256_000;
/** Below this, out of 100, chardet is guessing. Western text with few words, such as a CSV file, also scores less. */
const MIN_CONFIDENCE = 20;
const WESTERN_ENCODINGS = ['ISO-8859-1', 'windows-1252'];

function detectEncoding(buffer: Buffer): string {
  const [best] = chardet.analyse(buffer.subarray(0, SAMPLE_BYTES));
  if (best && (best.confidence >= MIN_CONFIDENCE || WESTERN_ENCODINGS.includes(best.name))) return best.name;
  throw buffer.includes(0)
    ? new ParseError('binary')
    : new ParseError('unsupported', 'ambiguous encoding; save it as UTF-8');
}

/**
 * Decodes `bytes` as UTF-8, or else in the `charset` of `mimeType` or the encoding that chardet detects.
 * @throws ParseError `binary` or `unsupported`.
 */
export function decodeText(bytes: Uint8Array, mimeType = ''): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  // chardet takes UTF-8 with few accents for Latin-1. ASCII text in UTF-16 is valid UTF-8, but has NUL bytes.
  if (isUtf8(buffer) && !buffer.includes(0)) return buffer.toString().replace(/^\ufeff/, '');
  const encoding = /charset="?([\w-]+)/i.exec(mimeType)?.[1] ?? detectEncoding(buffer);
  let text: string;
  try {
    // Without `stream`, Node 22 decodes Windows-1252 as Latin-1 and loses the euro sign.
    text = new TextDecoder(encoding).decode(buffer, { stream: true });
  } catch {
    throw buffer.includes(0) ? new ParseError('binary') : new ParseError('unsupported', `encoding ${encoding}`);
  }
  if (text.includes('\0')) throw new ParseError('binary');
  return text;
}
