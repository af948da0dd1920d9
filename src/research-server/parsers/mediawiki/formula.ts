import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { findOne, textContent } from 'domutils';
import { collapseWhitespace } from '../../text/normalize.ts';

// zod is not used: importing it from a lazily loaded module makes esbuild initialize it too late for the MCP SDK.
interface ExtensionData {
  readonly name?: unknown;
  readonly body: { readonly extsrc?: unknown };
}

const TEX_SYMBOLS: Record<string, string> = {
  '\u2061': ' ', // Function application
  '\u2062': '\\cdot ', // Invisible times
  '\u2063': ', ', // Invisible separator
  '\u2064': '+', // Invisible plus
  '{': '\\{',
  '}': '\\}',
};

/** The TeX that the author typed, from the `data-mw` attribute of `element`. */
function readExtensionSource(element: Element): string | undefined {
  try {
    const { name, body } = JSON.parse(element.attribs['data-mw'] ?? '') as ExtensionData;
    if (typeof body.extsrc !== 'string') return undefined;
    return name === 'chem' || name === 'ce' ? `\\ce{${body.extsrc}}` : braceDigitArguments(body.extsrc);
  } catch {
    return undefined;
  }
}

/** TeX takes one digit as an unbraced argument: `\frac12` is a half, and contains no 12. */
function braceDigitArguments(tex: string): string {
  return tex
    .replace(/(\\(?:[cdt]?frac|[dt]?binom))\s*(?:(\d)|(\{[^{}]*\}))\s*(\d)?/g, (_, command, digit, group, second) =>
      [command, group ?? `{${digit}}`, second && `{${second}}`].join(''),
    )
    .replace(/([\^_]|\\sqrt)\s*(\d)(?=\s*\d)/g, '$1{$2}');
}

function convertMultiscripts([base, ...scripts]: Element[]): string {
  const convertPairs = (elements: Element[]): string =>
    elements
      .map((script, index) => (script.name === 'none' ? '' : `${index % 2 ? '^' : '_'}{${convertMathml(script)}}`))
      .join('');
  const index = scripts.findIndex(({ name }) => name === 'mprescripts');
  const prefix = index < 0 ? '' : `{}${convertPairs(scripts.slice(index + 1))}`;
  return prefix + (base ? convertMathml(base) : '') + convertPairs(index < 0 ? scripts : scripts.slice(0, index));
}

/** Converts presentation MathML to TeX. */
function convertMathml(node: ChildNode): string {
  if (isText(node)) return node.data.trim().replace(/[\u2061-\u2064{}]/g, (symbol) => TEX_SYMBOLS[symbol] ?? symbol);
  if (!isTag(node)) return '';
  const { name, attribs } = node;
  if (name === 'mmultiscripts') return convertMultiscripts(node.children.filter(isTag));
  const operands = node.children.filter((child) => isTag(child) || textContent(child).trim()).map(convertMathml);
  const [first = '', second = '', third = ''] = operands;
  const base = /^(?:[\d.,]+|\p{L}+|.|\([^()]*\))$/u.test(first) ? first : `{${first}}`;
  switch (name) {
    case 'mfrac':
      return Number.parseFloat(attribs['linethickness'] ?? '') === 0
        ? `{${first} \\atop ${second}}`
        : `\\frac{${first}}{${second}}`;
    case 'msqrt':
      return `\\sqrt{${operands.join('')}}`;
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`;
    case 'msup':
      return `${base}^{${second}}`;
    case 'msub':
      return `${base}_{${second}}`;
    case 'msubsup':
    case 'munderover':
      return `${base}_{${second}}^{${third}}`;
    case 'mover':
      return `\\overset{${second}}{${first}}`;
    case 'munder':
      return `\\underset{${second}}{${first}}`;
    case 'mtable':
      return `\\begin{matrix}${operands.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
    case 'mlabeledtr':
      return operands.join(' & ');
    case 'mfenced':
      return `${attribs['open'] ?? '('}${operands.join(`${attribs['separators']?.[0] ?? ','} `)}${attribs['close'] ?? ')'}`;
    case 'menclose':
      return `\\enclose{${attribs['notation'] ?? 'longdiv'}}{${operands.join('')}}`;
    case 'mspace':
      // A thin space groups the digits of one number.
      return Number.parseFloat(attribs['width'] ?? '') < 0.2 ? '\\,' : '\\quad ';
    case 'mphantom':
      return '\\quad ';
    case 'mtext':
      return `\\text{${textContent(node)}}`;
    case 'mi':
    case 'mo':
      return /^\p{L}{2}/u.test(first) ? ` ${first} ` : operands.join('');
    case 'semantics':
    case 'maction':
      return first;
    default:
      return operands.join('');
  }
}

/** The formula in `element` as `$TeX$`: its source if the page has it, or else converted from its MathML. */
export function formatFormula(element: Element): string {
  const findTag = (tag: string): Element | null => findOne(({ name }) => name === tag, [element]);
  const math = findTag('math');
  const annotation = findOne(({ attribs }) => /tex$/i.test(attribs['encoding'] ?? ''), [element]);
  const source =
    math?.attribs['alttext'] ||
    readExtensionSource(element) ||
    (math && readExtensionSource(math)) ||
    (annotation && braceDigitArguments(textContent(annotation))) ||
    findTag('img')?.attribs['alt'] ||
    (math ? convertMathml(math) : textContent(element).replace(/^\s*\$|\$\s*$/g, ''));
  const tex = collapseWhitespace(source).replace(/^\{\\(?:display|text|script)style (.*)\}$/, '$1');
  return tex && `$${tex.trim()}$`;
}
