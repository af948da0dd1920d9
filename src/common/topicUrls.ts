const URL_PATTERN = /\bhttps?:\/\/[^\s<>"“”«»，。；、]+/gi;
const WIKIPEDIA_HOST = /(?:^|\.)wikipedia\.org$/;

/** Removes the punctuation of the surrounding sentence. A bracket that the URL opened is part of it. */
function trimUrl(text: string): string {
  const endsOutside = (url: string): boolean => {
    const last = url.at(-1) ?? '';
    const opening = { ')': '(', ']': '[' }[last];
    return opening ? url.split(last).length > url.split(opening).length : /[.,;:!?'’`？！]/.test(last);
  };
  let url = text;
  while (endsOutside(url)) url = url.slice(0, -1);
  return url;
}

/**
 * The distinct HTTP(S) URLs in `topic` that must be fetched as documents, as typed. Wikipedia's are left to the wiki
 * source, and so are those on the host of `wikiUrl`, in which `{lang}` stands for any language.
 */
export function findPageUrls(topic: string, wikiUrl = ''): string[] {
  const wikiHost = URL.parse(wikiUrl.replaceAll('{lang}', '_lang_'))?.host ?? '';
  const isWikiUrl = ({ hostname, host, pathname }: URL): boolean =>
    WIKIPEDIA_HOST.test(hostname) ||
    ([host, host.replace(/^[^.]+/, '_lang_')].includes(wikiHost) && /\/wiki\/.|\/index\.php$/.test(pathname));
  const urls = Array.from(topic.matchAll(URL_PATTERN), ([text]) => trimUrl(text));
  return [...new Set(urls)].filter((url) => URL.canParse(url) && !isWikiUrl(new URL(url)));
}

/** `topic` without `urls`; empty if no word remains. */
export function removeUrls(topic: string, urls: readonly string[]): string {
  const rest = topic.replaceAll(URL_PATTERN, (text) =>
    urls.includes(trimUrl(text)) ? text.slice(trimUrl(text).length) : text,
  );
  return /[\p{L}\p{N}]/u.test(rest) ? rest.replaceAll(/\s+/g, ' ').trim() : '';
}

/** Replaces each page URL in `topic` by the title of its supplied document among `sources`. */
export function replacePageUrls(
  topic: string,
  sources: readonly { readonly title: string; readonly url?: string; readonly suppliedBy?: string }[],
): string {
  const pages = sources.filter(({ suppliedBy }) => suppliedBy === 'documents');
  const urls = findPageUrls(topic);
  return topic.replaceAll(URL_PATTERN, (text) => {
    const typed = trimUrl(text);
    // A redirect changes the URL.
    const page =
      pages.find(({ url }) => url === typed) ?? (pages.length === 1 && urls.join() === typed ? pages[0] : undefined);
    return page ? page.title + text.slice(typed.length) : text;
  });
}
