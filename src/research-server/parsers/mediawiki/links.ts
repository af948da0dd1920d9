import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';

const DEFER_MS = 2000;
const ARTICLE_LINK =
  /<a ([^<>]{0,80}href="[./][^"<]*" title="([^"<]*)"[^<>]*)>(?:<[ib][^<>]*>|<span[^<>]*>)*([^<]{2,100})</g;
/** A red link, or a link to a file or to another namespace. */
const NON_ARTICLE = /class="(?:[^"]* )?new\b|redlink=1|title="[^" :]+:[^ ]/;

const decodeEntities = (html: string): string => (html.includes('&') ? textContent(parseDocument(html)) : html);

/** The titles that the article `html` links to, by link text. */
function extractLinks(html: string): Map<string, string> {
  const links = new Map<string, string>();
  for (const [, attributes = '', title = '', label = ''] of html.matchAll(ARTICLE_LINK)) {
    if (!NON_ARTICLE.test(attributes)) links.set(decodeEntities(label), decodeEntities(title));
  }
  // A substring would keep the whole page in memory; the clone does not.
  return structuredClone(links);
}

/** Extracts the links on first use, which a survey never waits for, or after `DEFER_MS` to release `html`. */
export function deferLinkExtraction(html: string): () => Map<string, string> {
  let links: string | Map<string, string> = html;
  const getLinks = (): Map<string, string> => (typeof links === 'string' ? (links = extractLinks(links)) : links);
  setTimeout(getLinks, DEFER_MS).unref();
  return getLinks;
}
