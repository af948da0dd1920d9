import path from 'node:path';
import { getReportFolders } from '../../../common/reportFolders.ts';
import type { ReportNotice, UnreadFile } from '../../../report/schema.ts';
import { ResearchError } from '../../errors.ts';
import { searchIndex } from '../../retrieval/indexSearch.ts';
import type { SourceProvider, RetrievalResult, RetrievalRequest } from '../sourceProvider.ts';
import { FileIndex } from './index/fileIndex.ts';
import { getDisplayPath } from './index/readFile.ts';
import type { FileRecord } from './index/segment.ts';
import { SegmentStore } from './index/segmentStore.ts';
import type { IndexedFile } from './index/storedDocument.ts';
import { WorkspaceLister, type WorkspaceListing } from './listing.ts';
import { createQueryView } from './queryView.ts';

const MAX_NAMED = 20;

function toUnreadFile({ title, error, pagesWithoutText = [] }: FileRecord): UnreadFile | undefined {
  if (pagesWithoutText.length > 0) {
    const pages = `${pagesWithoutText.slice(0, MAX_NAMED).join(', ')}${pagesWithoutText.length > MAX_NAMED ? '…' : ''}`;
    return { path: title, cause: 'scanned', detail: `${pagesWithoutText.length > 1 ? 'pages' : 'page'} ${pages}` };
  }
  if (!error) return undefined;
  const { code, ...rest } = error;
  // These are excluded by design, like ignored files.
  if (code === 'exported' || code === 'credentials' || code === 'generated' || code === 'minified') return undefined;
  return { path: title, cause: code, ...rest };
}

function createNotices(listing: WorkspaceListing, files: readonly IndexedFile[]): ReportNotice[] {
  const unread = [...listing.unreadFiles, ...files.flatMap(({ record }) => toUnreadFile(record) ?? [])];
  if (files.length < listing.files.length) {
    const indexed = new Set(files.map(({ record }) => record.file));
    for (const { file, base } of listing.files)
      if (!indexed.has(file)) unread.push({ path: getDisplayPath(file, base), cause: 'unreadable' });
  }
  const kinds = Array.from(listing.unsupportedCounts, ([kind, count]) => ({ kind, count }));
  const notices: ReportNotice[] = [];
  if (unread.length > 0) notices.push({ code: 'filesUnread', count: unread.length, files: unread.slice(0, MAX_NAMED) });
  if (kinds.length > 0)
    notices.push({ code: 'filesUnsupported', kinds: kinds.sort((a, b) => b.count - a.count).slice(0, MAX_NAMED) });
  return notices;
}

/** The source provider for the `--folder` directories. A file is parsed again only when it changes. */
export class WorkspaceSource implements SourceProvider {
  readonly #folders: readonly string[];
  readonly #lister: WorkspaceLister;
  readonly #index: FileIndex;

  /** Without `cacheDirectory`, the index is kept in memory only. */
  constructor(folders: readonly string[], cacheDirectory?: string) {
    this.#folders = folders.map((folder) => path.resolve(folder));
    this.#lister = new WorkspaceLister(this.#folders);
    this.#index = new FileIndex(cacheDirectory ? new SegmentStore(cacheDirectory, this.#folders) : undefined);
  }

  async retrieve(request: RetrievalRequest): Promise<RetrievalResult> {
    const { query, language, include, signal, previousReport } = request;
    const reportFolders = previousReport && getReportFolders(previousReport, this.#folders);
    if (reportFolders?.open.length === 0) {
      throw new ResearchError({ code: 'foldersNotOpen', folders: reportFolders.closed });
    }
    if (this.#folders.length === 0) throw new ResearchError({ code: 'noFolders' });
    const { listing, files } = await this.#index.update(
      () => this.#lister.listFiles({ directories: reportFolders?.open, include }, signal),
      signal,
      request.onIndexing,
    );
    // The view holds exactly `files`, so that a hop cannot leave the report's scope.
    const result = searchIndex(createQueryView(files, query, language), request);
    const notices = createNotices(listing, files);
    if (result.documents.length === 0)
      throw new ResearchError({ code: 'noResults', topic: query, suggestions: [], notices });
    request.onReading?.(result.documents.slice(0, 5).map(({ source }) => source.title));
    const folders = reportFolders ? [...reportFolders.open, ...reportFolders.closed] : [...this.#folders];
    return {
      ...result,
      scope: { folders: previousReport?.folders ?? folders },
      notices: [...result.notices, ...notices],
    };
  }
}
