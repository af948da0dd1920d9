import * as z from 'zod';
import { noticeSchema, reportSchema } from './schema.ts';

// The research server's extensions to MCP. They are all sent in `_meta`, so
// other clients can ignore them.

/** On a progress notification. */
export const PROGRESS_KEY = 'precis/progress';
export const progressSchema = z.discriminatedUnion('stage', [
  z.object({ stage: z.literal('searching') }),
  /** The workspace index is being built: `done` of `total` files have been read. */
  z.object({ stage: z.literal('indexing'), done: z.number(), total: z.number() }),
  z.object({ stage: z.literal('reading'), titles: z.array(z.string()) }),
  /**
   * Sent before each round of sampling that writes text: the report so far, with every passage that
   * the round may cite. Sections that are still to be written are there, with empty Markdown.
   */
  z.object({ stage: z.literal('writing'), report: reportSchema }),
  /** A search that the model requested has started. It ends with the next progress notification. */
  z.object({ stage: z.literal('modelSearch'), query: z.string() }),
]);

/** On a sampling request: the index of the section that its answer fills. A plan has none. */
export const SECTION_KEY = 'precis/section';

/** On a sampling request: `true` if the model may answer with a search, so that its text may be only a preamble. */
export const CAN_SEARCH_KEY = 'precis/canSearch';

/** Whether a sampling result's `stopReason` is a refusal, in any provider's spelling. */
export function isRefusal(stopReason: string | undefined): boolean {
  return /refus|filter/i.test(stopReason ?? '');
}

/** On a tool result with `isError`. */
export const ERROR_KEY = 'precis/problem';
export const researchErrorSchema = z.discriminatedUnion('code', [
  z.object({ code: z.literal('emptyTopic') }),
  z.object({ code: z.literal('topicTooLong'), limit: z.number() }),
  z.object({ code: z.literal('badLanguage'), language: z.string() }),
  z.object({
    code: z.literal('noResults'),
    topic: z.string(),
    suggestions: z.array(z.string()),
    /** The files and sources that could not be searched. */
    notices: z.array(noticeSchema).optional(),
  }),
  /** The topic has `url`, which the server does not fetch, and the client supplied no document. */
  z.object({ code: z.literal('documentNotSupplied'), url: z.string().optional() }),
  z.object({ code: z.literal('badWikiUrl'), url: z.string() }),
  z.object({ code: z.literal('wikiUnreachable'), host: z.string(), detail: z.string() }),
  z.object({ code: z.literal('wikiForbidden'), host: z.string() }),
  z.object({ code: z.literal('wikiRateLimited'), host: z.string(), retryAfterSeconds: z.number() }),
  z.object({ code: z.literal('wikiFailed'), host: z.string(), detail: z.string() }),
  z.object({ code: z.literal('noFolders') }),
  z.object({ code: z.literal('workspaceTooLarge'), detail: z.string() }),
  z.object({ code: z.literal('answerNotText') }),
  /** A follow-up's report was researched in `folders`, and none of them is open. */
  z.object({ code: z.literal('foldersNotOpen'), folders: z.array(z.string()) }),
  /** Only the client knows `category`, which MCP does not carry. */
  z.object({ code: z.literal('modelRefused'), model: z.string().optional(), category: z.string().optional() }),
  /** The user dismissed the disambiguation elicitation. */
  z.object({ code: z.literal('meaningNotChosen') }),
]);

export type ResearchProgress = z.infer<typeof progressSchema>;
export type ResearchErrorDetails = z.infer<typeof researchErrorSchema>;
