import { setImmediate } from 'node:timers/promises';
import { findPageUrls, removeUrls, replacePageUrls } from '../../../common/topicUrls.ts';
import type { Report, ReportNotice } from '../../../report/schema.ts';
import type { SuppliedDocument } from '../../../report/suppliedDocument.ts';
import { ResearchError } from '../../errors.ts';
import type { ChunkedDocument } from '../../retrieval/document.ts';
import { searchIndex } from '../../retrieval/indexSearch.ts';
import { getStoredDocuments } from '../../retrieval/reportRetrieval.ts';
import { MemoryIndex } from '../../retrieval/termIndex.ts';
import type { RetrievalRequest, RetrievalResult, SourceProvider } from '../sourceProvider.ts';
import { readSuppliedDocument, type ReadResult } from './documentReader.ts';

const MAX_NAMED_FILES = 20;
/** The documents that share the budget of a request that matches none of them, such as "Summarize these". */
const MAX_SURVEYED_DOCUMENTS = 8;

interface SuppliedCorpus {
  readonly documents: readonly ChunkedDocument[];
  readonly index: MemoryIndex;
  readonly notices: readonly ReportNotice[];
}

/** The source provider for the `documents` argument of one tool call. */
export class SuppliedSource implements SourceProvider {
  readonly #supplied: readonly SuppliedDocument[];
  readonly #report: Report | undefined;
  #corpus: Promise<SuppliedCorpus> | undefined;

  /** @param report The report of a follow-up. Its passages stand for the documents that are not supplied again. */
  constructor(supplied: readonly SuppliedDocument[], report?: Report) {
    this.#supplied = supplied;
    this.#report = report;
  }

  async retrieve({ query, language, knownSources, signal, onReading }: RetrievalRequest): Promise<RetrievalResult> {
    const { documents, index, notices } = await (this.#corpus ??= this.#readCorpus(signal));
    if (documents.length === 0) {
      if (notices.length === 0) throw new ResearchError({ code: 'documentNotSupplied' });
      throw new ResearchError({ code: 'noResults', topic: query, suggestions: [], notices: [...notices] });
    }
    const urls = findPageUrls(query);
    const rewrittenQuery = replacePageUrls(
      query,
      documents.map(({ source }) => source),
    );
    const found = searchIndex(index, { query: rewrittenQuery, language, knownSources });
    const pages = urls.length > 0 ? documents.filter(({ source }) => source.suppliedBy === 'documents') : [];
    const named = pages.length > 0 || found.documents.length > 0 ? pages : documents.slice(0, MAX_SURVEYED_DOCUMENTS);
    const ranked = [...new Set([...named, ...found.documents])];
    onReading?.(ranked.slice(0, 5).map(({ source }) => source.title));
    if (named.length === 0) return { ...found, notices: [...found.notices, ...notices] };
    const isSurvey = named.length === 1 && (pages.length === 0 || removeUrls(query, urls) === '');
    // Without `resolvedTopic` the report keeps the URLs, from which the client fetches the pages for a follow-up.
    return {
      documents: ranked,
      index,
      rewrittenQuery,
      subject: isSurvey ? named[0] : undefined,
      entities: named.map((document) => ({ name: document.source.title, document })),
      notices: [...notices],
    };
  }

  async #readCorpus(signal: AbortSignal): Promise<SuppliedCorpus> {
    const results: ReadResult[] = [];
    for (const supplied of this.#supplied) {
      results.push(await readSuppliedDocument(supplied, signal));
      await setImmediate(undefined, { signal });
    }
    const read = results.flatMap(({ document }) => document ?? []);
    const stored = (this.#report ? getStoredDocuments(this.#report) : []).filter(
      ({ source: { suppliedBy, title, url } }) =>
        suppliedBy !== undefined && !read.some(({ source }) => source.title === title && source.url === url),
    );
    const files = results.flatMap(({ unread }) => unread ?? []);
    const notice: ReportNotice = { code: 'filesUnread', count: files.length, files: files.slice(0, MAX_NAMED_FILES) };
    const documents = [...read, ...stored];
    return { documents, index: new MemoryIndex(documents), notices: files.length > 0 ? [notice] : [] };
  }
}
