import { replacePageUrls } from '../../common/topicUrls.ts';
import type { Report } from '../../report/schema.ts';
import { retrieveForReport, type ReportEvidence, type ReportQuery } from '../retrieval/reportRetrieval.ts';
import type { RetrievalRequest, RetrievalResult } from '../sources/sourceProvider.ts';
import type { WorkflowContext } from './state.ts';

/** The workflow's only call to a source provider. Adds cancellation and `reading` progress to `request`. */
export function retrieveDocuments(
  { source, signal, reportProgress }: WorkflowContext,
  request: Omit<RetrievalRequest, 'signal' | 'onReading'>,
): Promise<RetrievalResult> {
  return source.retrieve({
    ...request,
    signal,
    onIndexing: (done, total) => reportProgress({ stage: 'indexing', done, total }),
    onReading: (titles) => reportProgress({ stage: 'reading', titles }),
  });
}

/**
 * Retrieves further passages for `report`, the best first: for a follow-up, a section or a search by the model.
 * It does not modify `report`. The caller adds `chunks`, `notices` and `scope` to it.
 */
export function retrievePassages(
  context: WorkflowContext,
  report: Report,
  query: ReportQuery,
): Promise<ReportEvidence> {
  const topic = replacePageUrls(report.topic, report.sources);
  return retrieveForReport((request) => retrieveDocuments(context, request), { ...report, topic }, query);
}
