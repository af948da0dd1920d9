import { findPageUrls, removeUrls } from '../../common/topicUrls.ts';
import type { Report, ReportSource } from '../../report/schema.ts';
import { listSourceKinds, type SourceKind, type SourceSelection, toSourceSelection } from '../../report/sourceNames.ts';
import type { SuppliedDocument } from '../../report/suppliedDocument.ts';
import { ResearchError } from '../errors.ts';
import { CombinedSource } from './combinedSource.ts';
import type { SourceProvider } from './sourceProvider.ts';
import { SuppliedSource } from './supplied/suppliedSource.ts';

/** The sources that outlive a tool call. */
export interface ServerSources {
  readonly wikipedia: SourceProvider;
  readonly wikiUrl: string;
  readonly workspace: SourceProvider;
  /** Absolute paths. */
  readonly folders: readonly string[];
}

/** The arguments of a tool call that decide what it searches. */
export interface SourceArguments {
  readonly topic: string;
  readonly source?: SourceSelection;
  readonly include?: string[];
  readonly documents?: readonly SuppliedDocument[];
  readonly followUp?: { readonly report: Report; readonly question: string };
}

export interface SelectedSource extends SourceProvider {
  /** The report's `source`. */
  readonly names: SourceSelection;
}

export const isWikiArticle = ({ file, suppliedBy }: ReportSource): boolean =>
  file === undefined && suppliedBy === undefined;

/**
 * For a wiki beside private sources. A later query, a known title or a hop may be made of their text, by a model or
 * by ranking, so the wiki is searched for `typedQuery` alone, which the user wrote.
 */
function restrictToTypedQuery(wiki: SourceProvider, typedQuery: string): SourceProvider {
  return {
    async retrieve(request) {
      // A subquery repeats `typedQuery`, so after a failure each one would wait for the same timeout.
      const hasFailed = request.previousReport?.notices.some(
        (notice) => notice.code === 'sourceFailed' && notice.source === 'wikipedia',
      );
      if (typedQuery === '' || (request.isSubquery && hasFailed)) return { documents: [], notices: [] };
      const knownSources = request.knownSources?.filter(isWikiArticle);
      const result = await wiki.retrieve({ ...request, query: typedQuery, knownSources, previousReport: undefined });
      return { ...result, expand: undefined };
    },
  };
}

function resolveKinds(
  { topic, source, include, documents, followUp }: SourceArguments,
  pageUrls: readonly string[],
): SourceKind[] {
  const hasDocuments =
    !!documents?.length || !!followUp?.report.sources.some(({ suppliedBy }) => suppliedBy !== undefined);
  const defaultSource = include?.length ? 'workspace' : documents?.length ? 'documents' : 'wikipedia';
  const kinds = listSourceKinds(source ?? defaultSource);
  const [url] = pageUrls;
  const isWikiOnly = kinds.join() === 'wikipedia';
  // The words around a URL are about that page.
  if (hasDocuments)
    return url !== undefined && isWikiOnly ? ['documents'] : [...new Set([...kinds, 'documents' as const])];
  // In a question about the workspace, a URL may be the text to find.
  if (url !== undefined && !followUp && (!kinds.includes('workspace') || removeUrls(topic, pageUrls) === ''))
    throw new ResearchError({ code: 'documentNotSupplied', url });
  return kinds.length > 0 ? kinds : ['documents'];
}

/** @throws ResearchError `documentNotSupplied` if the topic is about a URL and `documents` is empty. */
export function selectSource(sources: ServerSources, args: SourceArguments): SelectedSource {
  const { topic, documents = [], followUp } = args;
  const kinds = resolveKinds(args, findPageUrls(topic, sources.wikiUrl));
  const typedText = followUp ? `${followUp.question} ${topic}` : topic;
  const typedQuery = removeUrls(typedText, findPageUrls(typedText, sources.wikiUrl));
  const isPublic = kinds.length === 1 && (followUp?.report.sources.every(isWikiArticle) ?? true);
  const providers: Record<SourceKind, SourceProvider> = {
    wikipedia: isPublic ? sources.wikipedia : restrictToTypedQuery(sources.wikipedia, typedQuery),
    workspace: sources.workspace,
    documents: new SuppliedSource(documents, followUp?.report),
  };
  const [only, ...others] = kinds;
  const provider =
    only && others.length === 0
      ? providers[only]
      : new CombinedSource(new Map(kinds.map((kind) => [kind, providers[kind]])));
  const include = args.include?.length ? args.include : undefined;
  // A workspace without a match returns no scope, but a follow-up must still search it.
  const workspaceScope = kinds.includes('workspace') && {
    ...(!followUp && { folders: [...sources.folders] }),
    ...(include && { include }),
  };
  return {
    names: toSourceSelection(kinds),
    async retrieve(request) {
      const result = await provider.retrieve({ ...request, include });
      return { ...result, scope: { ...workspaceScope, ...result.scope } };
    },
  };
}
