import * as z from 'zod';

export const depthSchema = z.enum(['excerpts', 'brief', 'deep']);

const count = z.number().int().nonnegative();
const position = z.number().int().positive();
export const webUrlSchema = z.url({ protocol: /^https?$/ });
export const licenceSchema = z.object({ name: z.string(), url: webUrlSchema });

const sourceSchema = z.object({
  title: z.string(),
  /** The URL of a wiki article or of a supplied document. */
  url: webUrlSchema.optional(),
  /** A workspace document's absolute path. */
  file: z.string().optional(),
  language: z.string().optional(),
  /** A wiki's revision id, or a document's time of modification. */
  revision: z.string().optional(),
  readAt: z.iso.datetime(),
  licence: licenceSchema.optional(),
  /** Set for a supplied document: the name of the research source that returned it, or `documents`. */
  suppliedBy: z.string().optional(),
});

const passageSchema = z.object({
  /** What the text cites as `[number]`; unique within the report. */
  number: z.number().int().positive(),
  /** An index into the report's `sources`. */
  source: count,
  /** Headings from the outermost in; empty for the lead. */
  section: z.array(z.string()),
  /** The section's fragment in the article, not yet percent-encoded. */
  anchor: z.string().optional(),
  /** The line in a workspace document, from 1. */
  line: position.optional(),
  /** The page of a PDF, from 1. */
  page: position.optional(),
  /** The cell of a notebook, from 1. */
  cell: position.optional(),
  text: z.string(),
});

/** A sentence that failed the lexical citation check. */
const flagSchema = z.object({
  /** The sentence is `markdown.slice(start, end)` of its section. */
  start: count,
  end: count,
  reason: z.enum([
    'uncited',
    'unknownMarker',
    'number',
    'name',
    'quotation',
    'unit',
    'sign',
    'negation',
    'unsupported',
    'wrongPassage',
  ]),
  /** The parts of the sentence that the cited passages lack or contradict. */
  missing: z.array(z.string()),
  /** For `wrongPassage`: the number of the passage that matches the sentence. */
  passage: position.optional(),
});

/** A sentence without a flag whose wording the check could not compare with a passage. */
const uncheckedSentenceSchema = z.object({
  start: count,
  end: count,
  /** Its passages are in another `language`, it is a loose `paraphrase`, or it is `commentary` that cites no fact. */
  reason: z.enum(['language', 'paraphrase', 'commentary']),
});

/** A search that the model requested before it wrote a section. */
const searchSchema = z.object({
  query: z.string(),
  /** The number of new passages that the model received. Missing if the search failed. */
  passageCount: count.optional(),
});

const sectionSchema = z.object({
  /** A follow-up's heading is the user's question. */
  role: z.enum(['lead', 'body', 'followUp']),
  heading: z.string().optional(),
  /** Untrusted Markdown that cites as `[1]` or `[1][2]`. Literal brackets are escaped. */
  markdown: z.string(),
  flags: z.array(flagSchema),
  unchecked: z.array(uncheckedSentenceSchema).optional(),
  /** Why the text ends early: a cancellation or an error, or the token limit. */
  incomplete: z.enum(['interrupted', 'cutOff']).optional(),
  searches: z.array(searchSchema).optional(),
});

const unreadFileSchema = z.object({
  /** A workspace file's display path, or a supplied document's title. */
  path: z.string(),
  cause: z.enum(['scanned', 'encrypted', 'damaged', 'oversized', 'binary', 'unsupported', 'unreadable']),
  /** English: the limit that was exceeded, or the pages that have no text. */
  detail: z.string().optional(),
});

export const noticeSchema = z.discriminatedUnion('code', [
  z.object({ code: z.literal('articlesUnread'), titles: z.array(z.string()) }),
  z.object({ code: z.literal('otherMeanings'), titles: z.array(z.string()) }),
  z.object({ code: z.literal('englishSources'), language: z.string() }),
  /** `paths` names the first of the `count` files and directories that were skipped. */
  z.object({ code: z.literal('documentsSkipped'), count, paths: z.array(z.string()).optional() }),
  /** `files` names the first of the `count` files that were not read. */
  z.object({ code: z.literal('filesUnread'), count, files: z.array(unreadFileSchema) }),
  /** Files that no parser reads, counted by `kind`: an extension such as `.xlsx`, or empty for none. */
  z.object({ code: z.literal('filesUnsupported'), kinds: z.array(z.object({ kind: z.string(), count })) }),
  /** One of several sources failed. `source` is its name or URL. */
  z.object({ code: z.literal('sourceFailed'), source: z.string(), detail: z.string() }),
  z.object({ code: z.literal('spellingCorrected'), typed: z.string(), corrected: z.string() }),
  /** A source stopped responding, and the report uses the documents that had been read. */
  z.object({ code: z.literal('sourceUnavailable') }),
  z.object({ code: z.literal('cutOff') }),
  z.object({ code: z.literal('refused') }),
  /** A deep report that stopped early; `headings` were planned and not written. */
  z.object({ code: z.literal('unfinished'), headings: z.array(z.string()) }),
  z.object({ code: z.literal('unchecked') }),
]);

export const reportSchema = z.object({
  topic: z.string(),
  language: z.string(),
  /** The ISO 15924 script to write in, for a language that has several. */
  script: z
    .string()
    .regex(/^[A-Z][a-z]{3}$/)
    .optional(),
  depth: depthSchema,
  /** See `SourceSelection`. */
  source: z.union([z.string(), z.array(z.string()).min(1)]),
  /** Glob patterns that narrowed the workspace search. A follow-up keeps them. */
  include: z.array(z.string()).optional(),
  /** Absolute paths of the workspace folders that were searched. A follow-up searches no other. */
  folders: z.array(z.string()).optional(),
  /** `summary` is model output, `excerpts` are verbatim passages, `text` is a third-party tool's text result. */
  kind: z.enum(['summary', 'excerpts', 'text']),
  sections: z.array(sectionSchema),
  passages: z.array(passageSchema),
  sources: z.array(sourceSchema),
  notices: z.array(noticeSchema),
  /** The model that the client said wrote it. */
  model: z.string().optional(),
});

const usageSchema = z.object({
  models: z.array(z.string()),
  inputTokens: count,
  outputTokens: count,
  /** US dollars. */
  cost: z.number().nonnegative(),
  /** Part of the cost is an unsettled reservation, or is based on an assumed price. */
  isEstimate: z.boolean(),
});

export const SAVED_REPORT_VERSION = 2;

/** The current format of a stored report. `migrations.ts` converts earlier versions. */
export const savedReportSchema = reportSchema.extend({
  version: z.literal(SAVED_REPORT_VERSION),
  id: z.string(),
  title: z.string(),
  createdAt: z.iso.datetime(),
  /** The user may not have typed or confirmed the URLs in `topic`, so a follow-up does not fetch them. */
  hasUnconfirmedUrls: z.literal(true).optional(),
  usage: usageSchema.optional(),
});

export type ResearchDepth = z.infer<typeof depthSchema>;
export type UnreadFile = z.infer<typeof unreadFileSchema>;
export type ReportSource = z.infer<typeof sourceSchema>;
export type Passage = z.infer<typeof passageSchema>;
export type CitationFlag = z.infer<typeof flagSchema>;
export type UncheckedSentence = z.infer<typeof uncheckedSentenceSchema>;
export type ReportSection = z.infer<typeof sectionSchema>;
export type ModelSearch = z.infer<typeof searchSchema>;
export type ReportNotice = z.infer<typeof noticeSchema>;
export type Report = z.infer<typeof reportSchema>;
export type ReportUsage = z.infer<typeof usageSchema>;
export type SavedReport = z.infer<typeof savedReportSchema>;
