// Superscripts, subscripts and fractions as plain text. Their notation depends on the adjacent text, so parsers
// first delimit them with Unicode noncharacters, and `formatScripts` then formats a whole line.

const SUPERSCRIPT = '\ufdd0';
const SUBSCRIPT = '\ufdd1';
const FRACTION_START = '\ufdd4';
const END = '\ufdd2';
/** Replaces removed markup, such as a footnote mark, so that the digits on its two sides stay separate. */
export const NUMBER_BOUNDARY = '\ufdd3';

const DELIMITER = /[\ufdd0-\ufdd2]/g;
const FRACTION = /\ufdd0([^\ufdd0-\ufdd2]+)\ufdd2 ?[/⁄∕]+ ?\ufdd1([^\ufdd0-\ufdd2]+)\ufdd2/g;
const SINGLE_TERM = /^(?:[-−+]?(?:\d+(?:[.,]\d+)?|\p{L}+)|\d*[-−+])$/u;
const NOTE_MARK = /^(?:[†‡*§®™©°′″[\]]+|\[.*\])$/;
const ORDINAL_SUFFIX = /^(?:st|nd|rd|th|(?:e|er|re|ère|[eè]me|nde?|de|d|o|a)s?|[ºª]|й|я|е|го)$/;
const ABBREVIATION = /(?<!\p{L})(?:[Nn]\^os?|M\^(?:mes?|lles?|gr|e|r)|[DP]\^re?|S\^te?|C\^ie)$/u;
/** An element symbol, or a bracketed group that contains one. */
const CHEMICAL_GROUP = /(?:\p{Lu}\p{Ll}?|\p{Lu}[^\s([]*[)\]])$/u;
const CONTEXT_LENGTH = 24;

/** Delimits `text` as the content of a `sup` or `sub` element. */
export function markScript(tag: 'sup' | 'sub', text: string): string {
  const content = text.replaceAll(NUMBER_BOUNDARY, ' ').trim();
  if (!content) return /\s/.test(text) ? ' ' : NUMBER_BOUNDARY;
  return (tag === 'sup' ? SUPERSCRIPT : SUBSCRIPT) + content + END;
}

/** Delimits a superscript that is known to be an exponent, although it may be spelled like an ordinal suffix. */
export function markExponent(text: string): string {
  return ORDINAL_SUFFIX.test(text) ? `^${text}` : markScript('sup', text);
}

/** Delimits two stacked lines as a subscript and a superscript, unless they are delimited already. */
export function markStackedScripts(above: string, below: string): string {
  const mark = (tag: 'sup' | 'sub', text: string): string => (text.includes(END) ? text : markScript(tag, text));
  return mark('sub', below) + mark('sup', above);
}

function isInlineScript(delimiter: string, content: string, before: string, after: string): boolean {
  if (delimiter === SUBSCRIPT) {
    const isHexadecimal = content === '16' && /\b[\dA-F]{2,}$/.test(before);
    return (
      /^\d+(?:[.,]\d+)?$/.test(content) && CHEMICAL_GROUP.test(before) && !isHexadecimal && !/^[.,]?\d/.test(after)
    );
  }
  const isOrdinal = ORDINAL_SUFFIX.test(content) && /(?:\d\.?|\b[IVXLC]+|\b[ivx]{2,}|\b[iv])$/.test(before);
  return isOrdinal || NOTE_MARK.test(content) || ABBREVIATION.test(`${before}^${content}`);
}

function formatScript(delimiter: string, content: string, before: string, after: string): string {
  if (isInlineScript(delimiter, content, before, after)) return content;
  const isEndAmbiguous = (/\d$/.test(content) ? /^[.,\s]?\d/ : /^[\p{LC}\d]/u).test(after);
  const isDelimited = /^\([^()]*\)$/.test(content) || (SINGLE_TERM.test(content) && !isEndAmbiguous);
  const operand = isDelimited ? content : `(${content})`;
  return (delimiter === SUPERSCRIPT ? '^' : '_') + operand;
}

function formatFraction(_match: string, numerator: string, denominator: string): string {
  const [top, bottom] = [numerator, denominator].map((term) =>
    /^(?:[\d.,]+|\p{L}+)$/u.test(term) ? term : `(${term})`,
  );
  return `${FRACTION_START}${top}/${bottom}${NUMBER_BOUNDARY}`;
}

/** Formats the delimited scripts of `marked`: `10^0.4`, `2^(n−1)`, `101_2` and `1 1/2`, but `CO2` and `19th`. */
export function formatScripts(marked: string): string {
  if (!/[\ufdd0-\ufdd3]/.test(marked)) return marked;
  const text = marked
    .replace(FRACTION, formatFraction)
    .replace(/(?<=\d[.,]?\ufdd3?)\ufdd4/g, ' ')
    .replaceAll(FRACTION_START, '')
    .replace(/(?<=\d[.,]?)\ufdd3+(?=[.,]?\d)/g, '; ')
    .replaceAll(NUMBER_BOUNDARY, '');
  const openScripts: { delimiter: string; prefix: string[] }[] = [];
  let parts: string[] = [];
  let offset = 0;
  for (const { 0: delimiter, index } of text.matchAll(DELIMITER)) {
    if (index > offset) parts.push(text.slice(offset, index));
    offset = index + 1;
    const script = delimiter === END ? openScripts.pop() : undefined;
    if (script) {
      const before = script.prefix.slice(-CONTEXT_LENGTH).map((part) => part.slice(-CONTEXT_LENGTH));
      script.prefix.push(
        formatScript(script.delimiter, parts.join(''), before.join(''), text.slice(offset, offset + 2)),
      );
      parts = script.prefix;
    } else if (delimiter !== END) {
      openScripts.push({ delimiter, prefix: parts });
      parts = [];
    }
  }
  return [...openScripts.flatMap(({ prefix }) => prefix), ...parts, text.slice(offset)].join('');
}

const SCRIPT_MARKUP =
  /(?:\\ )?:(su[pb])(?:er)?(?:script)?:`([^`]{1,200})`(?:\\ )?|(`{1,4})[^`]{1,1000}\3|<(su[pb])(?: [^<>]{0,200})?>((?:(?!<su[pb][ >]).){0,200}?)<\/\4>/gi;
const MAX_SCRIPT_DEPTH = 3;

/** Formats the `<sup>` and `<sub>` tags of Markdown and the same roles of reStructuredText, outside inline code. */
export function formatScriptMarkup(text: string): string {
  if (!/[<:]su[pb]/i.test(text)) return text;
  let marked = text;
  for (let depth = 0; depth < MAX_SCRIPT_DEPTH; depth++) {
    marked = marked.replace(SCRIPT_MARKUP, (match: string, ...groups: (string | undefined)[]) => {
      const [role, roleContent, , tag, tagContent] = groups;
      const name = (role ?? tag)?.toLowerCase();
      const content = (roleContent ?? tagContent ?? '').replaceAll('&minus;', '−');
      return name === 'sup' || name === 'sub' ? markScript(name, content) : match;
    });
  }
  return formatScripts(marked);
}
