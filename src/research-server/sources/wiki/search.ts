import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import { createDocument } from '../../retrieval/document.ts';
import { isInstructionWord } from '../../retrieval/query/instructions.ts';
import { rankChunks } from '../../retrieval/ranking/bm25.ts';
import { normalizeForSearch, collapseWhitespace } from '../../text/normalize.ts';
import { extractKeywords, getWordVariants, splitWords } from '../../text/keywords.ts';
import { getScriptVariants } from '../../text/writingSystems.ts';
import type { WikiRequestContext } from './httpClient.ts';
import type { WikiSite } from './site.ts';
import { spellSharp, findMatchingTitle, getCaseVariants, removeQualifier, capitalizeFirst } from './titles.ts';

export interface WikiSearchResult {
  /** Articles, best first. */
  readonly titles: string[];
  /** The article that the query names, if it is a title and not a question. */
  readonly subject?: string;
  /** The candidate titles, if the query matches a disambiguation page. */
  readonly meanings?: string[];
  readonly suggestions: string[];
  /** Search snippets, by title. */
  readonly snippets: Map<string, string>;
}

const MAX_QUERY_LENGTH = 300;
const MAX_TITLE_WORDS = 8;
const MAX_HITS = 10;

/** Joins whole `words` up to `MAX_QUERY_LENGTH`. Lowercase words cannot be parsed as search operators. */
export function joinWithinLimit(words: readonly string[], separator: string): string {
  return [...new Set(words)].reduce((query, word) => {
    const longer = query ? query + separator + word : word;
    return longer.length <= MAX_QUERY_LENGTH ? longer : query;
  }, '');
}

/**
 * Wikipedia's search requires every word, and the best article often lacks one. So one request
 * runs two searches: an AND query and an OR query.
 */
export async function searchWiki(
  site: WikiSite,
  { topic, language }: { topic: string; language: string },
  context: WikiRequestContext,
  mayBeTitle: boolean,
): Promise<WikiSearchResult> {
  const query = spellSharp(topic.replace(/^["“«„' ]+|["”»“' ]+$/g, '') || topic);
  const keywords = extractKeywords(query, language).map((word) => word.toLowerCase());
  const variants = [
    ...keywords,
    ...keywords.flatMap(getWordVariants),
    ...keywords.flatMap((word) => getScriptVariants(word, language)),
  ];
  const allWords = joinWithinLimit(keywords, ' ');
  // A topic without a word, such as "∞" or "!!!", can still be a title.
  if (!allWords) {
    const titles = (await site.lookUpTitles([query], context)).map(({ title }) => title);
    return { titles, subject: titles[0], suggestions: [], snippets: new Map() };
  }
  const { pages, search, searchinfo } = await site.query(
    {
      generator: 'search',
      gsrsearch: allWords,
      gsrlimit: String(MAX_HITS * 2),
      gsrqdprofile: 'perfield_builder_relaxed',
      list: 'search',
      srsearch: joinWithinLimit(variants, ' OR '),
      srlimit: String(MAX_HITS * 2),
      srprop: 'snippet',
      gsrinfo: 'suggestion',
      srinfo: '',
    },
    context,
  );

  const snippets = new Map(search.map(({ title, snippet }) => [title, extractSnippetText(snippet)]));
  // The OR query contributes two rankings, the wiki's and BM25's, so the AND query is counted twice too.
  const hits = fuseRankings([pages, pages, search, rankBySnippet(snippets, query, language)]);
  const isTitle = mayBeTitle && splitWords(query).length <= MAX_TITLE_WORDS && !/[?？؟]$/.test(query);
  let matchedTitle = mayBeTitle ? findMatchingTitle(query, hits, language) : undefined;
  // Only a title lookup finds a redirect, or a page that the search ranks below its homonyms.
  // The query's case matters: "RAM" is not "Ram".
  if (isTitle && matchedTitle !== capitalizeFirst(query) && matchedTitle?.toLowerCase() !== query) {
    const exact = await site.lookUpTitles(getCaseVariants(query), context);
    pages.push(...exact);
    matchedTitle =
      exact.find(({ aliases }) => aliases.includes(capitalizeFirst(query)))?.title ??
      findMatchingTitle(
        query,
        exact.map(({ title }) => title),
        language,
      ) ??
      exact[0]?.title ??
      matchedTitle;
  }

  const disambiguationPages = new Set(
    pages.filter((page) => page.pageprops?.disambiguation !== undefined).map(({ title }) => title),
  );
  const titles = hits.filter((title) => !disambiguationPages.has(title)).slice(0, MAX_HITS);
  const found = {
    titles,
    suggestions: searchinfo?.suggestion ? [searchinfo.suggestion] : [],
    snippets,
  };
  if (matchedTitle === undefined) return found;
  // A redirect to a section has no subject, so that the rest of the article is not surveyed.
  const subject = pages.some(({ title, isSectionRedirect }) => title === matchedTitle && isSectionRedirect)
    ? undefined
    : matchedTitle;
  if (!disambiguationPages.has(matchedTitle))
    return { ...found, subject, titles: [...new Set([matchedTitle, ...titles])] };

  const name = normalizeForSearch(removeQualifier(matchedTitle));
  const homonyms = titles.filter((title) => normalizeForSearch(title).includes(name));
  return { ...found, meanings: homonyms.length > 1 ? homonyms : titles };
}

/** Reciprocal rank fusion of `lists`. */
function fuseRankings(lists: { title: string }[][]): string[] {
  const scores = new Map<string, number>();
  for (const list of lists) {
    list.forEach(({ title }, position) => scores.set(title, (scores.get(title) ?? 0) + 1 / (position + 3)));
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([title]) => title);
}

function extractSnippetText(html: string): string {
  return collapseWhitespace(textContent(parseDocument(html.slice(0, 2000))));
}

/** Ranks by snippet, which reflects term proximity better than a whole-article score. */
function rankBySnippet(snippets: Map<string, string>, query: string, language: string): { title: string }[] {
  const previews = [...snippets].map(([title, text]) =>
    createDocument({ title, readAt: '' }, [{ kind: 'prose', section: [], text }]),
  );
  return rankChunks(previews, query, language).map(({ chunk }) => chunk.source);
}

/** Suggests titles by prefix search, for a query that had neither hits nor a suggestion. */
export async function findSimilarTitles(site: WikiSite, topic: string, context: WikiRequestContext): Promise<string[]> {
  const word = splitWords(topic).find((each) => !isInstructionWord(each)) ?? '';
  const start = Array.from(word).slice(0, 4).join('');
  if (!start || context.requestsLeft <= 0) return [];
  const { pages } = await site.query({ generator: 'prefixsearch', gpssearch: start, gpslimit: '5' }, context);
  return pages.map(({ title }) => title);
}
