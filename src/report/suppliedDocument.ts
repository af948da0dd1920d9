import * as z from 'zod';
import { licenceSchema, webUrlSchema } from './schema.ts';

export const MAX_SUPPLIED_DOCUMENTS = 200;

/** An element of the tools' `documents` argument. */
export const suppliedDocumentSchema = z
  .object({
    title: z.string().describe('Shown in citations. A file extension in it selects the parser if `mimeType` does not.'),
    url: webUrlSchema.optional(),
    mimeType: z.string().optional(),
    text: z.string().optional(),
    blob: z.string().optional().describe('The bytes in base64, in place of `text`.'),
    licence: licenceSchema.optional(),
    source: z.string().optional().describe('The name of the research source that returned the document.'),
  })
  .refine(({ text, blob }) => (text === undefined) !== (blob === undefined), 'Pass either text or blob.');

export type SuppliedDocument = z.infer<typeof suppliedDocumentSchema>;
