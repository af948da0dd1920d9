import { CodedError } from '../../common/errors.ts';

const DESCRIPTIONS = {
  scanned: 'The document has no text layer. Run OCR on it first',
  encrypted: 'The document is encrypted. Save a copy without a password',
  damaged: 'The document is damaged. Save or download it again',
  oversized: 'The document exceeds a limit. Split it into smaller files',
  binary: 'The content is binary, not text',
  generated: 'Generated code and lock files are not read',
  minified: 'Minified code is not read',
  credentials: 'Credential files are not read',
  exported: 'A report that Precis exported is not a source',
  unsupported: 'The format is not supported. Save the document as PDF, .docx or text',
} as const;

export type ParseErrorCode = keyof typeof DESCRIPTIONS;

export interface ParseErrorDetails {
  readonly code: ParseErrorCode;
  /** English: the limit that was exceeded, or a library's message. */
  readonly detail?: string;
}

/** The reason why a document was not parsed. */
export class ParseError extends CodedError<ParseErrorDetails> {
  constructor(code: ParseErrorCode, detail?: string) {
    super({ code, ...(detail && { detail }) }, `${DESCRIPTIONS[code]}${detail ? ` (${detail})` : ''}.`);
  }
}
