import * as z from 'zod';
import { SOURCE_KINDS } from '../../report/sourceNames.ts';
import { MAX_SUPPLIED_DOCUMENTS, suppliedDocumentSchema } from '../../report/suppliedDocument.ts';

export const languageInput = z.string().default('en').describe('A Wikipedia language code, such as "en" or "fr".');
export const requestLanguageInputs = {
  language: z
    .string()
    .optional()
    .describe(
      'A Wikipedia language code, such as "en" or "fr". Omit it to use the language that the request is typed in.',
    ),
  locale: z
    .string()
    .optional()
    .describe(
      'The display language, such as "zh-tw", for a request whose language or script is ambiguous. Defaults to "en".',
    ),
};
export const documentsInput = z
  .array(suppliedDocumentSchema)
  .max(MAX_SUPPLIED_DOCUMENTS)
  .optional()
  .describe(
    'Documents to rank with the other sources, such as the page at a URL in the topic. The server fetches none.',
  );
export const sourceInputs = {
  source: z
    .union([z.enum(SOURCE_KINDS), z.array(z.enum(SOURCE_KINDS))])
    .optional()
    .describe(
      'One source or a list. "workspace" reads the folders that the server was launched with. Defaults to ' +
        '"workspace" with `include`, else to "documents" with `documents`, else to "wikipedia".',
    ),
  include: z
    .array(z.string().min(1))
    .optional()
    .describe('Glob patterns that narrow the workspace, such as "docs/**".'),
  documents: documentsInput,
};

export const READ_ONLY_ANNOTATIONS = { readOnlyHint: true, destructiveHint: false, openWorldHint: true };
