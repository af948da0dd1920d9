import type { ExpansionRequest } from '../sourceProvider.ts';
import {
  getSpanKeys,
  getTitleKeys,
  listSpans,
  matchEntities,
  type EntityMatch,
} from '../../retrieval/query/entities.ts';
import { extractKeywords } from '../../text/keywords.ts';
import type { WikiRequestContext } from './httpClient.ts';
import { joinWithinLimit } from './search.ts';
import type { WikiSite } from './site.ts';
import { capitalizeFirst } from './titles.ts';

/** The Action API's limit for `titles`. */
const MAX_TITLES = 50;
const SEARCHED_MENTION_COUNT = 3;

/** The articles that `query` names, in one request. `hits` are the titles that a search for it returned. */
export async function lookUpEntities(
  site: WikiSite,
  query: string,
  language: string,
  hits: readonly string[],
  requestContext: WikiRequestContext,
): Promise<EntityMatch<string>[]> {
  const spans = listSpans(query, language);
  const candidates = spans.flatMap(({ text, isProperName }) =>
    isProperName ? text : [text, text.replace(/(?<=\p{L}{3})s$/u, '')],
  );
  const pages = await site.lookUpTitles(
    [...new Set(candidates.map(capitalizeFirst))].slice(0, MAX_TITLES),
    requestContext,
  );
  const articles = pages.filter(
    ({ pageprops, isSectionRedirect }) => pageprops?.disambiguation === undefined && !isSectionRedirect,
  );
  // An exact title precedes the hits, among which are the meanings of an ambiguous name.
  const targets = [...articles, ...hits.map((title) => ({ title, aliases: [] }))].map(({ title, aliases }) => ({
    title,
    keys: getTitleKeys([title, ...aliases]),
  }));
  return matchEntities(spans, (span) => {
    const [match] = getSpanKeys(span).flatMap((key) => targets.filter(({ keys }) => keys.has(key)));
    if (match) return { target: match.title, isSearchHit: hits.includes(match.title) };
    return undefined;
  });
}

/** The titles that a hop leads to, the best first, in one request: mentioned articles, and a search for the names. */
export async function findHopTitles(
  site: WikiSite,
  { mentions, keywords }: ExpansionRequest,
  language: string,
  requestContext: WikiRequestContext,
): Promise<{ mentioned: string[]; searched: string[] }> {
  const titles = [...new Set(mentions.map(({ text, linkTarget }) => linkTarget ?? text))]
    .filter((title) => !/[#|]/.test(title))
    .slice(0, MAX_TITLES);
  const names = mentions.slice(0, SEARCHED_MENTION_COUNT).flatMap(({ text }) => extractKeywords(text, language));
  const srsearch = joinWithinLimit(
    [...keywords, ...names].map((word) => word.toLowerCase()),
    ' OR ',
  );
  const { pages, search } = await site.query(
    { titles: titles.join('|'), ...(srsearch && { list: 'search', srsearch, srprop: '' }) },
    requestContext,
  );
  const articles = pages.filter(({ pageprops }) => pageprops?.disambiguation === undefined);
  const mentioned = titles.flatMap(
    (title) => articles.find((page) => page.title === title || page.aliases.includes(title))?.title ?? [],
  );
  return { mentioned, searched: search.map(({ title }) => title) };
}
