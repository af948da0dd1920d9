import { setImmediate } from 'node:timers/promises';
import { DomHandler, isTag, type ChildNode, type Element } from 'domhandler';
import { findOne } from 'domutils';
import { Parser } from 'htmlparser2';
import PQueue from 'p-queue';
import { HeadingStack, type Block } from '../../retrieval/document.ts';
import { stripUnusedMarkup } from './unusedMarkup.ts';
import { getClasses, isAppendix, isBoilerplate, type ArticleBlock } from './boilerplate.ts';
import { extractCode, isBlock, isFormula, extractLine, joinLines, extractRawText } from './inlineText.ts';
import { getCellsByRow, extractRows } from './table.ts';
import { getVariantHtml } from './variants.ts';

const MAX_NESTING = 400;
/** Headers and spanning cells are repeated in every row, so a table's text can far outgrow its markup. */
const MAX_CHARACTERS = 5_000_000;
/** Parsoid generates these ids, and rendered pages lack them, so they are not valid anchors. */
const PARSOID_ID = /^mw[\w-]{2,4}$/;
const SLICE_LENGTH = 16_384;
const HEADING = /^h[2-6]$/;

/** A DOM uses many times the memory of its HTML, so only one is built at a time. */
const parseQueue = new PQueue({ concurrency: 1 });

class BoundedDomHandler extends DomHandler {
  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > MAX_NESTING) throw new Error(`the article is nested over ${MAX_NESTING} levels deep`);
    super.onopentag(name, attributes);
  }

  override onclosetag(): void {
    const element = this.tagStack.at(-1);
    const html = element && isTag(element) && getVariantHtml(element);
    if (html) for (const node of parseHtml(html).children) this.addNode(node);
    super.onclosetag();
  }
}

function parseHtml(html: string): DomHandler['root'] {
  const dom = new BoundedDomHandler();
  new Parser(dom).end(html);
  return dom.root;
}

/** Yields to the event loop between slices, so that parsing overlaps with other HTTP requests. */
async function parseInSlices(html: string): Promise<DomHandler['root']> {
  const dom = new BoundedDomHandler();
  const parser = new Parser(dom);
  for (let start = 0; start < html.length; start += SLICE_LENGTH) {
    await setImmediate();
    parser.write(html.slice(start, start + SLICE_LENGTH));
  }
  parser.end();
  return dom.root;
}

function hasDescendant(element: Element, test: (inner: Element) => boolean): boolean {
  return findOne(test, element.children) !== null;
}

function isCitation(element: Element): boolean {
  const marksCitation = (inner: Element): boolean =>
    getClasses(inner).some((name) =>
      ['citation', 'ouvrage', 'Z3988', 'external', 'mw-magiclink-isbn'].includes(name),
    ) ||
    inner.name === 'cite' ||
    (inner.attribs['rel']?.includes('mw:ExtLink') ?? false);
  return hasDescendant(element, marksCitation) || /\bISBN\b/.test(extractRawText(element));
}

function isCaption(element: Element): boolean {
  return (
    element.name === 'figcaption' || getClasses(element).some((name) => /^(?:thumbcaption|gallerybox)$/.test(name))
  );
}

/** Tables also lay out columns, quotations and other tables. Those are read like any other container. */
function isLayout(table: Element): boolean {
  const rows = getCellsByRow(table);
  if (hasDescendant(table, ({ name }) => HEADING.test(name))) return true;
  if (rows.some((cells) => cells.some(({ name }) => name === 'th'))) return false;
  return rows.length === 1 || rows.every((cells) => cells.length <= 1);
}

class ArticleExtractor {
  /** Each section's own blocks. */
  readonly sections: ArticleBlock[][] = [[]];
  readonly #outline = new HeadingStack();
  #anchor: string | undefined;
  #pending = '';
  #characterCount = 0;

  read(container: { children: ChildNode[] }, kind: Block['kind'] = 'prose', isCited = false): void {
    const flush = (): void => {
      const text = joinLines(this.#pending);
      this.#pending = '';
      if (/[\p{L}\p{N}]/u.test(text))
        this.#addBlock({ kind, text: kind === 'item' ? `- ${text}` : text, isCitation: isCited });
    };
    const visit = (node: ChildNode): void => {
      if (!isTag(node) || isBoilerplate(node) || isFormula(node) || !(isBlock(node) || hasDescendant(node, isBlock)))
        this.#pending += extractRawText(node);
      else if (isBlock(node)) {
        flush();
        this.#readBlock(node, kind, isCited);
      } else node.children.forEach(visit);
    };
    container.children.forEach(visit);
    flush();
  }

  #readBlock(element: Element, kind: Block['kind'], isCited: boolean): void {
    if (HEADING.test(element.name)) this.#enterSection(element);
    else if (element.name === 'pre') this.#addBlock({ kind: 'code', text: extractCode(element) });
    else if (isCaption(element)) this.#addBlock({ kind: 'row', text: extractLine(element) });
    else if (element.name === 'li' && kind !== 'row') this.read(element, 'item', isCitation(element));
    else if (element.name === 'table' && !isLayout(element)) {
      for (const row of extractRows(element)) this.#addBlock({ kind: 'row', ...row });
    } else this.read(element, /\b(?:infobox|taxobox)/.test(element.attribs['class'] ?? '') ? 'row' : kind, isCited);
  }

  #enterSection(heading: Element): void {
    const text = extractLine(heading);
    if (!text) return;
    const headline = findOne((inner) => getClasses(inner).includes('mw-headline'), heading.children) ?? heading;
    const { id } = headline.attribs;
    this.#anchor = id && !PARSOID_ID.test(id) ? id : text.replaceAll(' ', '_');
    this.#outline.pushHeading(Number(heading.name[1]), text);
    this.sections.push([]);
  }

  #addBlock(block: Omit<ArticleBlock, 'section'>): void {
    this.#characterCount += block.text.length;
    if (this.#characterCount > MAX_CHARACTERS)
      throw new Error(`the article has over ${MAX_CHARACTERS} characters of text`);
    if (block.text) this.sections.at(-1)?.push({ ...block, section: this.#outline.section, anchor: this.#anchor });
  }
}

/** The content of an article, from Parsoid's HTML or from a page as a skin rendered it. */
export async function parseArticle(html: string): Promise<Block[]> {
  const root = await parseQueue.add(() => parseInSlices(stripUnusedMarkup(html)));
  const reader = new ArticleExtractor();
  reader.read(findOne(({ attribs }) => attribs['id'] === 'mw-content-text', root.children) ?? root);
  const [lead = [], ...sections] = reader.sections;
  // The infobox stands above the first paragraph in the markup only.
  lead.sort((a, b) => Number(a.kind === 'row') - Number(b.kind === 'row'));
  return [lead, ...sections.filter((blocks) => !isAppendix(blocks))].flat();
}
