import path from 'node:path';
import { unescape } from 'node:querystring';

const MARKDOWN_LINK = /\[([^[\]\n]{1,100})\]\(<?([^\s:#()<>]{1,300})[^():\n]{0,100}\)/g;
const WIKI_LINK = /\[\[([^[\]|#\n]{1,100})/g;

/** The files that `text` links to, by link text. A path is made relative to the workspace, as the title `from` is. */
export function extractFileLinks(text: string, from: string): Map<string, string> {
  const links = new Map<string, string>();
  for (const [, label = '', target = ''] of text.matchAll(MARKDOWN_LINK)) {
    links.set(label, path.posix.join(target.startsWith('/') ? '.' : path.posix.dirname(from), unescape(target)));
  }
  for (const [, name = ''] of text.matchAll(WIKI_LINK)) links.set(name, name);
  return links;
}
