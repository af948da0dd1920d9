import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { textContent } from 'domutils';
import { collapseWhitespace } from '../../text/normalize.ts';
import { formatScripts, markExponent, markScript, markStackedScripts, NUMBER_BOUNDARY } from '../scripts.ts';
import { getClasses, isBoilerplate } from './boilerplate.ts';
import { formatFormula } from './formula.ts';
import { getIconLabel } from './icon.ts';

const BLOCK_TAGS = new Set(
  `html body main article section aside div p blockquote center figure figcaption details summary hr pre
  h2 h3 h4 h5 h6 ul ol li dl dt dd table caption thead tbody tfoot tr td th`.split(/\s+/),
);
/** A placeholder for a line break, until `joinLines` or `extractCode` replaces it. */
const BREAK = '\u2028';
const STRUCK_TAGS = new Set(['s', 'del', 'strike']);
const COMBINING_OVERLINE = '\u0305';

export function isBlock(element: Element): boolean {
  return BLOCK_TAGS.has(element.name);
}

export function isFormula(element: Element): boolean {
  return element.name === 'math' || getClasses(element).includes('mwe-math-element');
}

function isFootnoteMark(element: Element): boolean {
  return element.name === 'sup' || getClasses(element).some((name) => name === 'reference' || name === 'mw-ref');
}

function hasParentClass({ parent }: Element, pattern: RegExp): boolean {
  return parent !== null && isTag(parent) && getClasses(parent).some((name) => pattern.test(name));
}

/** The two lines of a template that stacks a superscript on a subscript, such as an ion's charge on its atom count. */
function getStackedLines(element: Element, text: string): string[] {
  const isStack =
    hasParentClass(element, /^chemf$/) ||
    (element.name === 'span' && /vertical-align:\s*-[\d.]+em/.test(element.attribs['style'] ?? ''));
  return isStack ? text.split(BREAK) : [];
}

/** Applies the meaning of an inline `element` to the text of its children. */
function formatInline(element: Element, parts: string[]): string {
  const text = parts.join('');
  const classes = getClasses(element);
  const { style = '' } = element.attribs;
  if (hasParentClass(element, /^(?:s?frac|tion)$/)) {
    if (classes.includes('num')) return markScript('sup', text);
    if (classes.includes('den')) return `/${markScript('sub', text)}`;
    // The plus sign that screen readers get in a mixed number would make −1½ read as −1+½.
    if (classes.includes('sr-only') && text === '+') return ' ';
  }
  const lines = classes.includes('template-chem2-su') ? parts : getStackedLines(element, text);
  if (lines.length === 2) return markStackedScripts(lines[0] ?? '', lines[1] ?? '');
  if (element.name === 'sub' || /vertical-align:\s*sub/.test(style)) return markScript('sub', text);
  if (element.name === 'sup' || /vertical-align:\s*super/.test(style)) {
    const hasVariable = element.children.some((child) => isTag(child) && ['i', 'var'].includes(child.name));
    return hasVariable ? markExponent(text) : markScript('sup', text);
  }
  if (STRUCK_TAGS.has(element.name) || /line-through/.test(style)) return text.trim() ? `~~${text}~~` : text;
  // An overline delimits a radicand or the repeating digits of a decimal.
  if (/overline|border-top:/.test(style) && element.name === 'span') {
    const isRadicand = element.prev !== null && textContent(element.prev).endsWith('√');
    if (isRadicand) return `(${text})`;
    if (/overline/.test(style) && /^\d+$/.test(text)) return text.replace(/\d/g, `$&${COMBINING_OVERLINE}`);
  }
  return /display:\s*(?:block|list-item|table)/.test(style) ? BREAK + text + BREAK : text;
}

/** The text of `node`, with line breaks and scripts still delimited for `joinLines` or `extractCode`. */
export function extractRawText(node: ChildNode): string {
  if (isText(node)) return node.data;
  if (!isTag(node)) return '';
  if (isBoilerplate(node)) return isFootnoteMark(node) ? NUMBER_BOUNDARY : '';
  if (isFormula(node)) return formatFormula(node);
  if (node.name === 'br') return BREAK;
  if (node.name === 'img') {
    const label = getIconLabel(node);
    return label ? BREAK + label + BREAK : NUMBER_BOUNDARY;
  }
  const parts = node.children.map(extractRawText);
  return isBlock(node) ? BREAK + parts.join('') + BREAK : formatInline(node, parts);
}

/** Joins the lines of `raw` into one, separated by semicolons. */
export function joinLines(raw: string): string {
  const lines = formatScripts(raw.replace(/[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g, ''))
    .split(BREAK)
    .map(collapseWhitespace)
    .filter(Boolean);
  return lines
    .map((line, index) => (index === lines.length - 1 || /[.,:;。]$/.test(line) ? line : `${line};`))
    .join(' ');
}

export function extractLine(node: ChildNode): string {
  return joinLines(extractRawText(node));
}

export function extractCode(element: Element): string {
  return formatScripts(extractRawText(element)).replaceAll(BREAK, '\n').replace(/^\n+/, '').trimEnd();
}
