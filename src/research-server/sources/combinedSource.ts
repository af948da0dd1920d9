import type { ReportNotice } from '../../report/schema.ts';
import { ResearchError } from '../errors.ts';
import type { RetrievalRequest, RetrievalResult, SourceProvider } from './sourceProvider.ts';

type SourceOutcome =
  | { readonly name: string; readonly result: RetrievalResult }
  | { readonly name: string; readonly error: ResearchError };

/** Having no match is no failure, but what such a source could not read is still reported. */
function getNotices(outcome: SourceOutcome): ReportNotice[] {
  if ('result' in outcome) return outcome.result.notices;
  const { details, message } = outcome.error;
  if (details.code === 'noResults') return details.notices ?? [];
  // The client reports why it supplied nothing.
  return details.code === 'documentNotSupplied'
    ? []
    : [{ code: 'sourceFailed', source: outcome.name, detail: message }];
}

/** Without an `index`, the documents of all `results` are indexed together, so that their scores are comparable. */
function mergeResults(results: readonly RetrievalResult[], query: string): Omit<RetrievalResult, 'notices'> {
  // A survey of one source's subject would fill the budget, so each source's best document gets an equal share.
  const isSurvey = results.some(({ subject }) => subject);
  const entities = results.flatMap(({ subject, documents, entities: named = [], rewrittenQuery }) => {
    const best = subject ?? documents[0];
    return isSurvey && best && named.length === 0 ? { name: rewrittenQuery ?? query, document: best } : named;
  });
  const documents = [...entities.map(({ document }) => document), ...results.flatMap((result) => result.documents)];
  const rewrittenQuery = results.map((result) => result.rewrittenQuery ?? query).findLast((each) => each !== query);
  return { documents: [...new Set(documents)], entities, rewrittenQuery };
}

/** Searches several sources at once. One that fails becomes a notice, unless no other has a result. */
export class CombinedSource implements SourceProvider {
  readonly #providers: ReadonlyMap<string, SourceProvider>;

  constructor(providers: ReadonlyMap<string, SourceProvider>) {
    this.#providers = providers;
  }

  async retrieve(request: RetrievalRequest): Promise<RetrievalResult> {
    const outcomes = await Promise.all(
      Array.from(this.#providers, async ([name, provider]): Promise<SourceOutcome> => {
        try {
          return { name, result: await provider.retrieve(request) };
        } catch (error) {
          if (!(error instanceof ResearchError)) throw error;
          return { name, error };
        }
      }),
    );
    const notices = outcomes.flatMap(getNotices);
    const results = outcomes.flatMap((outcome) => ('result' in outcome ? outcome.result : []));
    const ambiguous = results.find(({ ambiguity }) => ambiguity);
    if (ambiguous) return ambiguous;

    const [first, ...others] = results.filter(({ documents }) => documents.length > 0);
    if (!first) {
      const errors = outcomes.flatMap((outcome) => ('error' in outcome ? outcome.error : []));
      const empty = errors.flatMap(({ details }) => (details.code === 'noResults' ? details : []));
      if (errors[0] && empty.length === 0) throw errors[0];
      const suggestions = empty.flatMap((details) => details.suggestions);
      throw new ResearchError({ code: 'noResults', topic: request.query, suggestions, notices });
    }
    return {
      ...(others.length === 0 ? first : mergeResults([first, ...others], request.query)),
      // A follow-up sends the topic to the wiki, so no other source's spelling or titles may enter it.
      resolvedTopic: undefined,
      scope: results.find(({ scope }) => scope)?.scope,
      notices,
    };
  }
}
