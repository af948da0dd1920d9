import MarkdownIt, { type Token } from 'markdown-it';
import { annotateSection } from './annotate.ts';
import { detectTextDirection } from './textDirection.ts';
import { highlightCode } from './highlight.ts';
import type { ReportSection } from '../schema.ts';

/** A top-level block, such as a paragraph, list or table. A page re-renders only the changed ones. */
export interface HtmlBlock {
  readonly html: string;
  readonly direction: 'ltr' | 'rtl';
  readonly heading?: { readonly text: string; readonly level: number };
}

/** Renders citation markers and flags. The returned HTML is trusted, so implementations must escape it. */
export interface MarkRenderer {
  /** Returns `undefined` for a number without a passage, which omits the marker. */
  readonly citation: (number: number) => string | undefined;
  readonly flag: (index: number) => string;
}

const parser = new MarkdownIt({ html: false, linkify: false }).disable(['reference', 'autolink']);
// No link is ever rendered, so every URL may be parsed and shown verbatim.
parser.validateLink = () => true;
parser.normalizeLink = (url) => url;

export const escapeHtml: (text: string) => string = parser.utils.escapeHtml;

// Marks pass through the parser as text. Braces mean nothing to it, and no entity yields this noncharacter.
const SENTINEL = '\uFDD0';
const MARK = /\{\uFDD0([cse])(\d+)\}/;

/** Untrusted Markdown as HTML that has no link, image or style. Its headings start at `topLevel`. */
export function renderMarkdown(markdown: string, topLevel: number): HtmlBlock[] {
  return new BlockWriter(topLevel).write(markdown.replaceAll(SENTINEL, '\uFFFD'), true);
}

/** Like `renderMarkdown`, with citations and flagged sentences. */
function renderCitedMarkdown(section: ReportSection, topLevel: number, marks: MarkRenderer): HtmlBlock[] {
  const citations = new Map<number, string | undefined>();
  const annotated = annotateSection(
    { ...section, markdown: section.markdown.replaceAll(SENTINEL, '\uFFFD') },
    {
      citation(number) {
        if (!citations.has(number)) citations.set(number, marks.citation(number));
        return citations.get(number) === undefined ? '' : `{${SENTINEL}c${number}}`;
      },
      flagStart: (index) => `{${SENTINEL}s${index}}`,
      flagEnd: (index) => `{${SENTINEL}e${index}}`,
    },
  );
  return new BlockWriter(topLevel, { ...marks, citation: (number) => citations.get(number) }).write(annotated, false);
}

function renderCodeBlock(code: string, language: string): string {
  return `<pre dir="ltr"><code>${highlightCode(code, language) ?? escapeHtml(code)}</code></pre>`;
}

function removeMarks(text: string): string {
  return text.replace(new RegExp(MARK, 'g'), (_, kind: string, number: string) => (kind === 'c' ? `[${number}]` : ''));
}

function getTokenText(token: Token): string {
  return token.children?.map(getTokenText).join('') ?? token.content;
}

/** Renders each token type explicitly, so that no attribute or tag comes from the input. */
class BlockWriter {
  readonly #topLevel: number;
  readonly #marks: MarkRenderer | undefined;
  readonly #openFlags = new Set<string>();
  /** The source levels of the enclosing headings. Their count is the rendered depth, so no level is skipped. */
  #headingLevels: string[] = [];
  #linkTarget = '';
  #preservesLineBreaks = false;

  constructor(topLevel: number, marks?: MarkRenderer) {
    this.#topLevel = topLevel;
    this.#marks = marks;
  }

  write(markdown: string, preservesLineBreaks: boolean): HtmlBlock[] {
    this.#preservesLineBreaks = preservesLineBreaks;
    const blocks: HtmlBlock[] = [];
    let tokens: Token[] = [];
    for (const token of parser.parse(markdown, {})) {
      tokens.push(token);
      if (token.level > 0 || token.nesting === 1) continue;
      const html = tokens.map((inner) => this.#renderToken(inner)).join('');
      const text = removeMarks(tokens.map(getTokenText).join(' ')).trim();
      const block = { html, direction: detectTextDirection(text) };
      if (token.type !== 'heading_close') blocks.push(block);
      else if (text) blocks.push({ ...block, heading: { text, level: this.#level } });
      tokens = [];
      this.#openFlags.clear();
    }
    return blocks;
  }

  get #level(): number {
    return Math.min(6, this.#topLevel + this.#headingLevels.length - 1);
  }

  #renderToken(token: Token): string {
    const children = (): string => (token.children ?? []).map((child) => this.#renderToken(child)).join('');
    const target = (attribute: string): string =>
      [token.attrGet(attribute), token.attrGet('title')].filter(Boolean).join(' ');
    switch (token.type) {
      case 'inline':
        return children();
      case 'text':
      case 'text_special':
        return this.#renderText(token.content, false);
      case 'code_inline':
        return `<code dir="ltr">${this.#renderText(token.content, true)}</code>`;
      case 'fence':
      case 'code_block':
        return renderCodeBlock(removeMarks(token.content).replace(/\n$/, ''), /[\w+#-]+/.exec(token.info)?.[0] ?? '');
      case 'softbreak':
        return this.#preservesLineBreaks ? '<br>' : '\n';
      case 'link_open':
        this.#linkTarget = target('href');
        return '';
      case 'link_close':
        return this.#renderUrl(this.#linkTarget);
      case 'image':
        return children() + this.#renderUrl(target('src'));
      case 'heading_open':
        this.#headingLevels = [...this.#headingLevels.filter((tag) => tag < token.tag), token.tag];
        return `<h${this.#level}>`;
      case 'heading_close':
        return `</h${this.#level}>`;
      case 'ordered_list_open':
        return `<ol start="${Number(token.attrGet('start') ?? 1)}">`;
      case 'table_open':
        return '<div class="table" tabindex="0"><table>';
      case 'table_close':
        return '</table></div>';
      case 'th_open':
      case 'td_open':
        return `<${token.tag} class="align-${/right|center/.exec(target('style'))?.[0] ?? 'start'}">`;
      default:
        return token.hidden ? '' : `<${token.nesting === -1 ? '/' : ''}${token.tag}>`;
    }
  }

  #renderUrl(target: string): string {
    return target && ` <span class="address" dir="ltr">(${this.#renderText(target, false)})</span>`;
  }

  /** Each text run is wrapped separately, since a flagged sentence may start or end inside other markup. */
  #renderText(content: string, isCode: boolean): string {
    const parts = content.split(MARK);
    let html = '';
    for (let index = 0; index < parts.length; index += 3) {
      const [text = '', kind, number = ''] = parts.slice(index, index + 3);
      html += text && this.#openFlags.size > 0 ? `<span class="flagged">${escapeHtml(text)}</span>` : escapeHtml(text);
      if (kind === 'c') html += isCode ? `[${number}]` : (this.#marks?.citation(Number(number)) ?? '');
      if (kind === 's') this.#openFlags.add(number);
      if (kind === 'e') {
        this.#openFlags.delete(number);
        html += this.#marks?.flag(Number(number)) ?? '';
      }
    }
    return html;
  }
}

/** A section's blocks, its heading first, under a page whose title is the only `h1`. */
export function renderSection(section: ReportSection, marks: MarkRenderer | undefined): HtmlBlock[] {
  const text = section.heading?.trim();
  const topLevel = text ? 3 : 2;
  const blocks = marks ? renderCitedMarkdown(section, topLevel, marks) : renderMarkdown(section.markdown, topLevel);
  if (!text) return blocks;
  return [
    { html: `<h2>${escapeHtml(text)}</h2>`, direction: detectTextDirection(text), heading: { text, level: 2 } },
    ...blocks,
  ];
}
