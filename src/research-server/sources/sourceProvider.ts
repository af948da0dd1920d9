import type { Report, ReportNotice, ReportSource } from '../../report/schema.ts';
import type { ChunkedDocument } from '../retrieval/document.ts';
import type { Entity } from '../retrieval/query/analyzedQuery.ts';
import type { Mention } from '../retrieval/ranking/mentions.ts';
import type { TermIndex } from '../retrieval/termIndex.ts';

/** The meanings of an ambiguous query, for the user to choose from. */
export interface QueryAmbiguity {
  readonly meanings: string[];
  /** Opaque provider state. It passes through the client, so the provider must validate it. */
  readonly continuation: string;
}

export interface MeaningChoice extends QueryAmbiguity {
  /** One of `meanings`. */
  readonly meaning: string;
}

/** The report fields that record where a provider searched. */
export type SourceScope = Pick<Report, 'folders' | 'include'>;

export interface RetrievalRequest {
  readonly query: string;
  readonly language: string;
  /** Glob patterns that narrow the workspace's files. */
  readonly include?: readonly string[];
  readonly signal: AbortSignal;
  /** Reports that `done` of `total` files have been indexed. */
  readonly onIndexing?: (done: number, total: number) => void;
  readonly onReading?: (titles: string[]) => void;
  /** Return `ambiguity` and no documents if `query` has several meanings. */
  readonly stopIfAmbiguous?: boolean;
  /** Resumes a retrieval that returned `ambiguity`. */
  readonly choice?: MeaningChoice;
  /** Documents that the report already uses. A provider that fetches documents includes them whatever it finds. */
  readonly knownSources?: readonly ReportSource[];
  /** The report that a follow-up extends. The provider searches only within that report's scope. */
  readonly previousReport?: SourceScope & Pick<Report, 'sources' | 'notices'>;
  /** `query` is one of several for the same report, so a provider that fetches documents should fetch fewer. */
  readonly isSubquery?: boolean;
  /** The ISO 15924 script to read in, for a provider that converts between scripts. */
  readonly script?: string;
  /** The source has stopped responding: return the cached `knownSources`, and send no request. */
  readonly isCacheOnly?: boolean;
}

/** The mentions in the best passages, by descending score, and the keywords that those passages do not match. */
export interface ExpansionRequest {
  readonly mentions: readonly Mention[];
  readonly keywords: readonly string[];
}

export interface RetrievalResult {
  readonly documents: readonly ChunkedDocument[];
  /** The document that the query names, if it is a broad topic and not a question. */
  readonly subject?: ChunkedDocument;
  /** The query with document URLs replaced by titles and with its spelling corrected. It becomes the report's topic. */
  readonly resolvedTopic?: string;
  /** The query that was searched: `resolvedTopic` without an instruction such as "Summarize". */
  readonly rewrittenQuery?: string;
  /** The documents that the query names. */
  readonly entities?: readonly Entity[];
  /** An index of a whole local source, so that hops reach beyond `documents`. */
  readonly index?: TermIndex;
  /** Fetches further documents from a remote source, within its request limit. An error is added to `notices`. */
  readonly expand?: (request: ExpansionRequest) => Promise<ChunkedDocument[]>;
  readonly ambiguity?: QueryAmbiguity;
  /** Stored in the report, and passed back in `previousReport`. */
  readonly scope?: SourceScope;
  readonly notices: ReportNotice[];
}

/** A searchable collection of documents. */
export interface SourceProvider {
  /** @throws A `ResearchError`, with the code `noResults` if no document matches. */
  retrieve(request: RetrievalRequest): Promise<RetrievalResult>;
}
