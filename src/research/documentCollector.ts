import type { ReportNotice } from '../report/schema.ts';
import type { SuppliedDocument } from '../report/suppliedDocument.ts';
import type { ResearchRequest } from './request.ts';

export interface CollectionRequest extends ResearchRequest {
  /** Set for a follow-up. `topic` and `source` are then those of its report. */
  readonly question?: string;
}

export interface CollectedDocuments {
  readonly documents: readonly SuppliedDocument[];
  /** What could not be collected. They are added to the report. */
  readonly notices: readonly ReportNotice[];
}

/**
 * Collects the documents that the client supplies for a run: the pages at the request's URLs, and the results of the
 * research sources that its `source` names. A rejection fails the run.
 */
export type DocumentCollector = (request: CollectionRequest, signal: AbortSignal) => Promise<CollectedDocuments>;
