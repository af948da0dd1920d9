import type { ParsedDocument } from '../blockBuilder.ts';
import type { ParseErrorDetails } from '../errors.ts';

export type ParseRequest =
  | { readonly format: 'pdf' | 'docx'; readonly bytes: Uint8Array }
  | { readonly format: 'html'; readonly text: string };

export type ParseResponse =
  | { readonly document: ParsedDocument }
  | { readonly error: ParseErrorDetails }
  | { readonly isOutOfMemory: true };
