import { decodeHTMLStrict } from 'entities/decode';
import { formatScriptMarkup, NUMBER_BOUNDARY, formatScripts } from './scripts.ts';

// This is not markdown-it's inline parser, which is several times slower and turns `2*3*4` into `234`,
// `__init__` into `init`, and `List<String>` into `List`.

const HTML_TAGS =
  `a abbr b big blockquote br center cite code dd del details div dl dt em figcaption figure font h[1-6] hr i
  iframe img ins kbd li mark ol p picture pre s samp section small source span strong summary table tbody td th thead
  tr tt u ul var video`.replaceAll(/\s+/g, '|');
const ATTRIBUTES = String.raw`(?:\s(?:[^<>"{]|"[^"<]*"|\{(?:[^{}<]|<[^{}<]*>|\{[^{}]*\})*\})*)?`;
const LINK_TARGET = String.raw`(?:\((?:[^()[]|\([^()]*\))*\)|\[[^\][\d][^\][]{0,99}\])`;

function createPattern(tagNames: string): RegExp {
  const alternatives = [
    '(?<!`)(`{1,4})(?!`)([^]{1,1000}?)(?<!`)\\1(?!`)',
    String.raw`\\([!-/:-@[-\x60{-~])`,
    String.raw`(\$\$[^$]{1,2000}\$\$|\$[^\s$\d][^$\n]{0,200}(?<!\s)\$)`,
    String.raw`(?:!|(?<![\w\]]))\[((?:[^\][]|\[[^\][]{0,300}\]){0,500})\]${LINK_TARGET}`,
    String.raw`(?<![\w*])(\*{1,3})(?![\s*])((?:[^*]|\*{1,2}[^\s*][^*]{0,100}\*{1,2}){1,500}?)(?<!\s)\6(?![\w*])`,
    String.raw`(?<!\w)(?!__[a-z_]+__)(_{1,3})(?![\s_])([^_]{1,500})(?<!\s)\8(?!\w)`,
    String.raw`<(https?://[^\s<>]+)>`,
    String.raw`</?(${tagNames})${ATTRIBUTES}/?>`,
    String.raw`&#?\w{1,32};`,
  ];
  return new RegExp(alternatives.join('|'), 'g');
}

const MARKDOWN_PATTERN = createPattern(HTML_TAGS);
const MDX_PATTERN = createPattern(String.raw`${HTML_TAGS}|[A-Z][\w.]*`);
const MARKUP_CHARACTER = /[`\\[*_<&]/;
const COMMENT = /`[^`\n]{1,1000}`|<!--(?:(?!<!--)[^])*?-->|\{\/\*(?:(?!\{\/\*)[^])*?\*\/\}/g;
const TEXT_ATTRIBUTE = /\s(?:alt|title|label|summary|description|caption|name|text)=(?:"([^"]*)"|'([^']*)')/g;
const MAX_DEPTH = 4;

function formatTag(tag: string, name: string): string {
  if (/^(?:img|[A-Z].*)$/.test(name)) {
    const labels = Array.from(tag.matchAll(TEXT_ATTRIBUTE), (match) => match[1] ?? match[2]).join(': ');
    return labels ? `${labels} ` : NUMBER_BOUNDARY;
  }
  // Deleted text must not read as current.
  if (name === 'del' || name === 's') return '~~';
  return /^(?:br|p|div|li|t[dhr]|d[dt]|summary|h\w)$/.test(name) ? ' ' : '';
}

function replaceMarkup(text: string, pattern: RegExp, depth: number): string {
  if (depth > MAX_DEPTH || !MARKUP_CHARACTER.test(text)) return text;
  return text.replace(pattern, (match: string, ...groups: (string | undefined)[]) => {
    const [, code, escaped, formula, label, , starred, , underscored, url, tagName] = groups;
    const nested = label ?? starred ?? underscored;
    if (nested !== undefined) return replaceMarkup(nested, pattern, depth + 1);
    return code ?? escaped ?? formula ?? url ?? (tagName ? formatTag(match, tagName) : decodeHTMLStrict(match));
  });
}

/** The text of inline Markdown. With `isMdx`, capitalized tags are components and are removed too. */
export function stripInlineMarkdown(source: string, isMdx: boolean): string {
  if (!MARKUP_CHARACTER.test(source)) return source;
  const hasComment = source.includes('<!--') || source.includes('{/*');
  const text = hasComment ? source.replace(COMMENT, (match) => (match.startsWith('`') ? match : '')) : source;
  return formatScripts(replaceMarkup(formatScriptMarkup(text), isMdx ? MDX_PATTERN : MARKDOWN_PATTERN, 0));
}
