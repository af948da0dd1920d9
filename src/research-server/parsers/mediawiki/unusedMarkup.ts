import { NUMBER_BOUNDARY } from '../scripts.ts';

// Most of a page is markup that no passage uses. Removing it by pattern is far faster than parsing it.

const UNUSED_MARKUP = new RegExp(
  [
    // The templates' wikitext, but not a formula's TeX
    / data-mw='\{(?![^']*"name": ?"(?:math|chem|ce)")[^']*\}'/,
    /<ol class="(?:mw-references )?references"[^]*?(?:<\/ol>|$)/,
    // A footnote's mark
    /<sup [^<>]{0,300}class="(?:mw-ref )?reference"(?:(?!<\/?sup)[^]){0,1000}<\/sup>/,
    // The target of a link to another article
    /(?<=<a)(?: rel="mw:WikiLink")? href="[./][^"<]*" title="[^"<]*"/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const DIVISION_OR_COMMENT = /<\/?div\b[^<>]*>|<!--[^]*?(?:-->|$)/g;

/** Empties each navigation box. MediaWiki balances its tags, so counting them finds the box's end. */
function stripNavigation(html: string): string {
  let kept = '';
  let from = 0;
  let start = 0;
  let depth = 0;
  for (const { 0: tag, index } of html.matchAll(DIVISION_OR_COMMENT)) {
    if (tag.startsWith('<div')) {
      if (depth === 0) start = index + tag.length;
      if (depth > 0 || tag.includes(' role="navigation"')) depth++;
    } else if (tag.startsWith('</') && depth > 0 && --depth === 0) {
      kept += html.slice(from, start);
      from = index;
    }
  }
  return kept + html.slice(from);
}

export function stripUnusedMarkup(html: string): string {
  return stripNavigation(html.replace(UNUSED_MARKUP, (markup) => (markup.startsWith('<sup') ? NUMBER_BOUNDARY : '')));
}
