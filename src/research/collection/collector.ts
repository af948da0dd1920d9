import { raceAbort } from '../../common/abort.ts';
import { CodedError } from '../../common/errors.ts';
import { findPageUrls, removeUrls } from '../../common/topicUrls.ts';
import type { ReportNotice, UnreadFile } from '../../report/schema.ts';
import { isSourceKind, listSourceNames } from '../../report/sourceNames.ts';
import { MAX_SUPPLIED_DOCUMENTS, type SuppliedDocument } from '../../report/suppliedDocument.ts';
import type { CollectedDocuments, CollectionRequest } from '../documentCollector.ts';
import type { CollectionErrorDetails } from './errors.ts';

const MAX_PAGES = 10;
const MAX_RESULTS_PER_SOURCE = 50;
/** Serialized as JSON. One message to the research server is limited to 32 MB, and may also hold a report. */
const MAX_TOTAL_BYTES = 28e6;
const MAX_NAMED_RESULTS = 5;

export interface CollectorDependencies {
  readonly wikiUrl: string;
  readonly fetchPage: (url: string, signal: AbortSignal) => Promise<SuppliedDocument>;
  readonly searchSource: (source: string, query: string, signal: AbortSignal) => Promise<SuppliedDocument[]>;
  readonly formatError: (error: unknown) => string;
}

interface CollectionOutcome {
  /** A URL, or the name of a research source. */
  readonly source: string;
  readonly documents: readonly SuppliedDocument[];
  readonly error?: unknown;
}

function settleCollection(
  source: string,
  pending: Promise<SuppliedDocument | SuppliedDocument[]>,
): Promise<CollectionOutcome> {
  return pending.then(
    (collected) => ({ source, documents: [collected].flat() }),
    (error: unknown) => ({ source, documents: [], error }),
  );
}

/** Takes the sources' results in turn, so that a limit drops the lowest ranks of each. A notice counts those. */
function applyLimits(outcomes: readonly CollectionOutcome[]): CollectedDocuments {
  const ranked = outcomes
    .flatMap(({ documents }) => documents.map((document, rank) => ({ document, rank })))
    .toSorted((first, second) => first.rank - second.rank);
  const documents: SuppliedDocument[] = [];
  const dropped: UnreadFile[] = [];
  let totalBytes = 0;
  for (const { document, rank } of ranked) {
    const isOverCount = rank >= MAX_RESULTS_PER_SOURCE || documents.length >= MAX_SUPPLIED_DOCUMENTS;
    const byteCount = isOverCount ? 0 : Buffer.byteLength(JSON.stringify(document));
    if (isOverCount || totalBytes + byteCount > MAX_TOTAL_BYTES) {
      const detail = isOverCount ? 'too many results' : 'all documents together exceed 20 MB';
      dropped.push({ path: document.title, cause: 'oversized', detail });
    } else {
      documents.push(document);
      totalBytes += byteCount;
    }
  }
  const files = dropped.slice(0, MAX_NAMED_RESULTS);
  return { documents, notices: files.length > 0 ? [{ code: 'filesUnread', count: dropped.length, files }] : [] };
}

/**
 * Fetches the pages and searches the research sources of `request`, concurrently. Each error becomes a notice.
 * @throws The first error, if nothing is left to answer the request from.
 */
export async function collectDocuments(
  { wikiUrl, fetchPage, searchSource, formatError }: CollectorDependencies,
  { topic, question, source }: CollectionRequest,
  signal: AbortSignal,
): Promise<CollectedDocuments> {
  const newUrls = findPageUrls(question ?? topic, wikiUrl);
  if (newUrls.length > MAX_PAGES)
    throw new CodedError<CollectionErrorDetails>({ code: 'tooManyPages', limit: MAX_PAGES });
  const text = question === undefined ? topic : `${topic} ${question}`;
  const urls = [...new Set([...newUrls, ...findPageUrls(topic, wikiUrl).slice(0, MAX_PAGES)])];
  const query = removeUrls(text, urls);
  const names = listSourceNames(source);
  const toolSources = query === '' ? [] : names.filter((name) => !isSourceKind(name));
  const pending = [
    ...urls.map((url) => settleCollection(url, fetchPage(url, signal))),
    ...toolSources.map((name) => settleCollection(name, searchSource(name, query, signal))),
  ];
  const outcomes = await raceAbort(Promise.all(pending), signal);
  const failed = outcomes.filter(({ error }) => error !== undefined);

  // Other sources cannot answer a request about pages of which none was read.
  const failedPages = failed.filter((outcome) => newUrls.includes(outcome.source));
  const hasOtherSource = question !== undefined || names.some(isSourceKind);
  const needsPages = source === 'wikipedia' || removeUrls(question ?? topic, newUrls) === '';
  if (failedPages[0] && failedPages.length === newUrls.length && needsPages) throw failedPages[0].error;
  if (failed[0] && failed.length === outcomes.length && !hasOtherSource) throw failed[0].error;

  const { documents, notices } = applyLimits(outcomes);
  const errorNotices = failed.map((outcome): ReportNotice => ({
    code: 'sourceFailed',
    source: outcome.source,
    detail: formatError(outcome.error),
  }));
  return { documents, notices: [...errorNotices, ...notices] };
}
