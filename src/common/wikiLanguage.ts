const WIKI_CODES = new Map([
  ['qps-ploc', 'en'],
  ['nb', 'no'],
]);

/** A locale is not always a wiki code: `pt-br` is `pt`, but `zh-yue` is a wiki of its own. */
export function toWikiLanguage(locale: string): string {
  const code = locale
    .trim()
    .toLowerCase()
    .replace(/(?<=^[a-z]{2})[-_](?:[a-z]{2}|han[st])$/, '');
  return WIKI_CODES.get(code) ?? code;
}
