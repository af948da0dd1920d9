import type { ReportNotice } from '../../../report/schema.ts';
import type { ExpansionRequest } from '../sourceProvider.ts';
import type { ChunkedDocument } from '../../retrieval/document.ts';
import { isSourceError } from '../../errors.ts';
import { findHopTitles } from './entityLookup.ts';
import type { WikiRequestContext } from './httpClient.ts';
import type { WikiSite } from './site.ts';

interface ExpansionContext {
  readonly site: WikiSite;
  readonly language: string;
  readonly requestContext: WikiRequestContext;
  readonly notices: ReportNotice[];
  readonly readTitles: readonly string[];
  /** The first search's titles, the best first. */
  readonly hits: readonly string[];
  readonly read: (title: string) => Promise<ChunkedDocument>;
  readonly onReading?: (titles: string[]) => void;
}

const MAX_ARTICLES_PER_HOP = 3;

/** Creates `RetrievalResult.expand`. */
export function createExpander(context: ExpansionContext): (request: ExpansionRequest) => Promise<ChunkedDocument[]> {
  const { site, language, requestContext, notices, hits, read, onReading } = context;
  const readTitles = new Set(context.readTitles);
  return async (request) => {
    if (requestContext.requestsLeft < 2 || notices.some(({ code }) => code === 'sourceUnavailable')) return [];
    try {
      const { mentioned, searched } = await findHopTitles(site, request, language, requestContext);
      const [linked, found, remaining] = [mentioned, searched, hits].map((titles) =>
        titles.filter((title) => !readTitles.has(title)),
      );
      const ordered = [linked?.slice(0, 2), remaining?.slice(0, 1), linked, found, remaining].flatMap(
        (titles) => titles ?? [],
      );
      const titles = [...new Set(ordered)].slice(0, Math.min(MAX_ARTICLES_PER_HOP, requestContext.requestsLeft));
      if (titles.length > 0) onReading?.([...readTitles, ...titles]);
      const results = await Promise.allSettled(titles.map(read));
      requestContext.signal.throwIfAborted();
      const unread = titles.filter((_, position) => results[position]?.status === 'rejected');
      if (unread.length > 0) notices.push({ code: 'articlesUnread', titles: unread });
      return results.flatMap((settled) => (settled.status === 'fulfilled' ? settled.value : []));
    } catch (error) {
      if (!isSourceError(error)) throw error;
      notices.push({ code: 'sourceUnavailable' });
      return [];
    }
  };
}
