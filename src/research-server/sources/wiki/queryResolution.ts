import type { ReportNotice } from '../../../report/schema.ts';
import { isSourceError } from '../../errors.ts';
import { getBareTopic, type EntityMatch } from '../../retrieval/query/entities.ts';
import { correctFromTitles } from '../../retrieval/query/spelling.ts';
import { normalizeForSearch } from '../../text/normalize.ts';
import { extractKeywords } from '../../text/keywords.ts';
import { lookUpEntities } from './entityLookup.ts';
import type { WikiRequestContext } from './httpClient.ts';
import { searchWiki, type WikiSearchResult } from './search.ts';
import type { WikiSite } from './site.ts';

interface SearchedQuery {
  readonly query: string;
  readonly language: string;
  readonly result: WikiSearchResult;
}

export interface ResolvedQuery extends SearchedQuery {
  /** The query with its spelling corrected, and with its instruction. */
  readonly topic: string;
  readonly entities: readonly EntityMatch<string>[];
  readonly notices: ReportNotice[];
}

/** The wiki's suggestion, or else a hit's title, where it replaces only words that no hit has. */
function findCorrection({ query, language, result }: SearchedQuery): string | undefined {
  const hitText = ` ${normalizeForSearch([...result.titles, ...result.snippets.values()].join(' '))} `;
  const isKnownWord = (word: string): boolean => hitText.includes(` ${word} `);
  // The suggestion is for the keywords, so its words are put back into the sentence.
  const typed = extractKeywords(query, language);
  const [suggestion = ''] = result.suggestions;
  const suggested = suggestion.split(' ');
  const changed = typed.filter((word) => !suggested.map(normalizeForSearch).includes(normalizeForSearch(word)));
  if (!suggestion || changed.length === 0 || changed.map(normalizeForSearch).some(isKnownWord)) {
    return correctFromTitles(query, result.titles, isKnownWord);
  }
  if (suggested.length !== typed.length) return suggestion;
  return changed.reduce((text, word) => text.replace(word, () => suggested[typed.indexOf(word)] ?? word), query);
}

/**
 * Continues a search whose query is no title: corrects its spelling, looks up its entities, and searches again for
 * the topic alone if the rest is an instruction. `canRewrite` is false when the query continues a report.
 */
export async function resolveQuery(
  site: WikiSite,
  first: SearchedQuery,
  requestContext: WikiRequestContext,
  canRewrite: boolean,
): Promise<ResolvedQuery> {
  const { language } = first;
  const notices: ReportNotice[] = [];
  const isTitle = ({ result }: SearchedQuery): boolean => result.subject !== undefined || result.meanings !== undefined;
  const search = async (query: string): Promise<SearchedQuery> => ({
    query,
    language,
    result: await searchWiki(site, { topic: query, language }, requestContext, true),
  });
  let current = first;
  let topic = first.query;
  let entities: EntityMatch<string>[] = [];
  try {
    const corrected = canRewrite && !isTitle(first) ? findCorrection(first) : undefined;
    const second = corrected === undefined ? undefined : await search(corrected);
    if (second && second.result.titles.length > 0) {
      current = second;
      topic = second.query;
      notices.push({ code: 'spellingCorrected', typed: first.query, corrected: second.query });
    }
    if (canRewrite && !isTitle(current) && current.result.titles.length > 0) {
      entities = await lookUpEntities(site, current.query, language, current.result.titles, requestContext);
      const bareTopic = getBareTopic(current.query, entities, language);
      if (bareTopic && bareTopic !== topic) current = await search(bareTopic);
    }
  } catch (error) {
    // The first search's hits can still be read.
    if (!isSourceError(error)) throw error;
    notices.push({ code: 'sourceUnavailable' });
  }
  return { ...current, topic, entities: current.result.meanings ? [] : entities, notices };
}
