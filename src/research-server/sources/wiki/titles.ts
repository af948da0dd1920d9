import { unescape } from 'node:querystring';
import { normalizeForSearch } from '../../text/normalize.ts';
import { extractKeywords, splitWords } from '../../text/keywords.ts';

const ARTICLE_URL =
  /^(?:https?:\/\/[^/\s]+?|[\w.-]+\.wikipedia\.org)(?:\/[\w-]+)*?\/(?:(?:wiki|(?<=wikipedia\.org\/)(?:zh|sr)(?:-[a-z]+)?)\/([^?#]+)|index\.php\?(?:[^#]*&)?title=([^&#]+))/i;

/** Parentheses belong to a URL only in pairs, and the sentence's punctuation does not. */
const URL_IN_TEXT =
  /(?:https?:\/\/|\b[a-z.-]{1,30}\.wikipedia\.org\/)(?:[^\s()<>"]|\([^\s()]*\))+(?:(?<![.,;:?!])|$(?<=[A-Z][a-z]{0,2}\.))/g;

/** A title cannot contain `#`, so wikis write "Sharp". */
export const spellSharp = (text: string): string => text.replace(/(?<=\b[a-z])#/gi, ' Sharp');
export const capitalizeFirst = (text: string): string => text.replace(/^./u, (letter) => letter.toUpperCase());
export const removeQualifier = (title: string): string => title.replace(/ \([^()]*\)$/, '');

/** The first of `titles` that equals `query`, under normalizations from strictest to loosest. */
export function findMatchingTitle(query: string, titles: readonly string[], language: string): string | undefined {
  const normalizers: ((text: string) => string)[] = [
    (text) => text,
    capitalizeFirst,
    (text) => text.toLowerCase(),
    (text) => removeQualifier(text).toLowerCase(),
    normalizeForSearch,
    (text) => normalizeForSearch(extractKeywords(text, language).join(' ')),
    (text) => normalizeForSearch(extractKeywords(removeQualifier(text), language).join(' ')),
  ];
  for (const normalize of normalizers) {
    const expected = normalize(query);
    // "Mercury (element)" must not be taken for "Mercury (planet)".
    const title = titles.find(
      (each) =>
        normalize(each) === expected &&
        (query === removeQualifier(query) || normalizeForSearch(each) === normalizeForSearch(query)),
    );
    if (title !== undefined) return title;
  }
  return undefined;
}

/** Guesses the title to prefetch: one word, or up to three capitalized words, is nearly always a title. */
export function guessTitle(query: string): string | undefined {
  const words = splitWords(query);
  const isName = words.length === 1 || (words.length <= 3 && words.every((word) => /^\p{Lu}/u.test(word)));
  return isName && words.join(' ') === query ? capitalizeFirst(query) : undefined;
}

export function getCaseVariants(query: string): string[] {
  const lower = query.toLowerCase();
  const capitalised = lower.replace(/(?<=^|\s)\p{L}/gu, (letter) => letter.toUpperCase());
  return [query, capitalizeFirst(lower), capitalised, query.toUpperCase()];
}

/** The title and, for Wikipedia, the language in an article URL. The URL's host is never contacted. */
export function parseArticleUrl(query: string): { title: string; language?: string } | undefined {
  const [, path, parameter] = ARTICLE_URL.exec(query) ?? [];
  const title = path ?? parameter?.replaceAll('+', ' ');
  const language = /^(?:https?:\/\/)?(?!www\.)([a-z][a-z-]{1,19})(?:\.m)?\.wikipedia\.org\//.exec(query)?.[1];
  return title === undefined ? undefined : { title: unescape(title).replaceAll('_', ' '), language };
}

/** The first article URL in `text`, parsed. */
export function findArticleUrl(text: string): ReturnType<typeof parseArticleUrl> {
  return text.match(URL_IN_TEXT)?.map(parseArticleUrl).find(Boolean);
}

/** Replaces each article URL in `text` by the article's title. */
export function replaceArticleUrls(text: string): string {
  return text.replace(URL_IN_TEXT, (url) => parseArticleUrl(url)?.title ?? url);
}
