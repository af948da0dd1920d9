import { DomHandler, isTag, type ChildNode, type Element, type ParentNode } from 'domhandler';
import { findAll, findOne } from 'domutils';
import { Parser } from 'htmlparser2';
import { isBoilerplate } from './mediawiki/boilerplate.ts';
import { extractCode, isBlock, isFormula, extractLine, joinLines, extractRawText } from './mediawiki/inlineText.ts';
import { getCellsByRow, extractRows } from './mediawiki/table.ts';
import type { BlockBuilder, BlockLocation } from './blockBuilder.ts';
import { ParseError } from './errors.ts';
import { MAX_ELEMENT_DEPTH } from './limits.ts';

const HEADING = /^h[1-6]$/;
/** The wiki's reader treats these as site navigation. On other pages they hold content. */
const CONTENT_CONTAINERS = new Set(['header', 'form', 'fieldset', 'address', 'hgroup']);
const HIDDEN_CLASS = /\b(?:headerlink|hash-link|katex-html|linenos|mw-editsection|navbox)\b/;
const MEANINGFUL_CLASS = /^(?:language-.*|mwe-math-element|s?frac|tion|num|den)$/;

/** Limits the nesting depth, and removes the attributes whose meaning is specific to MediaWiki. */
class PageDomHandler extends DomHandler {
  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > MAX_ELEMENT_DEPTH)
      throw new ParseError('oversized', `elements nested more than ${MAX_ELEMENT_DEPTH} levels deep`);
    const { class: classes = '', role, ...others } = attributes;
    if (HIDDEN_CLASS.test(classes)) others['hidden'] = '';
    if (role === 'navigation') others['role'] = role;
    others['class'] = classes
      .split(/\s+/)
      .filter((each) => MEANINGFUL_CLASS.test(each))
      .join(' ');
    if (name === 'h1') others['data-level'] = '1';
    super.onopentag(name === 'h1' ? 'h2' : CONTENT_CONTAINERS.has(name) ? 'div' : name, others);
  }
}

/** @throws ParseError `oversized` if the elements are nested too deeply. */
export function parseDom(html: string): ParentNode {
  const handler = new PageDomHandler();
  new Parser(handler).end(html);
  return handler.root;
}

function isDataTable(table: Element): boolean {
  if (findOne(({ name }) => HEADING.test(name) || name === 'pre' || name === 'table', table.children)) return false;
  const rows = getCellsByRow(table);
  const hasBody = rows.some((cells) => cells.some(({ name }) => name === 'td'));
  return hasBody && rows.some((cells) => cells.length > 1);
}

function getListMarker(item: Element, position: number): string {
  const list = item.parent && isTag(item.parent) ? item.parent : undefined;
  return list?.name === 'ol' ? `${(Number(list.attribs['start']) || 1) + position}. ` : '- ';
}

/** Adds the blocks under `root` to `builder`. A heading's `id` becomes the anchor of its section. */
export function addHtmlBlocks(builder: BlockBuilder, root: ParentNode, baseLocation: BlockLocation = {}): void {
  let location = baseLocation;
  let pendingText = '';
  let listMarker = '';
  const blockAncestors = new Set<ParentNode>();
  for (const element of findAll(isBlock, root.children))
    for (let node = element.parent; node && !blockAncestors.has(node); node = node.parent) blockAncestors.add(node);

  function flushText(): void {
    const text = joinLines(pendingText);
    pendingText = '';
    if (!/[\p{L}\p{N}]/u.test(text)) return;
    builder.addText(listMarker ? 'item' : 'prose', listMarker + text, location);
    listMarker = '';
  }

  function visitBlock(element: Element, position: number): void {
    const { name, attribs } = element;
    if (HEADING.test(name)) {
      const anchor = attribs['id'] ?? (element.parent as Element | null)?.attribs?.['id'];
      location = anchor && !baseLocation.line ? { ...baseLocation, anchor } : baseLocation;
      builder.enterSection(Number(attribs['data-level'] ?? name[1]), extractLine(element), location);
    } else if (name === 'pre') {
      const classes = findAll(() => true, [element]).map((inner) => inner.attribs['class']);
      builder.addCodeExample(extractCode(element), /language-([\w+#-]+)/.exec(classes.join(' '))?.[1] ?? '', location);
    } else if (name === 'table' && isDataTable(element)) {
      for (const { text, caption } of extractRows(element)) builder.addText('row', text, { ...location, caption });
    } else {
      if (name === 'li') listMarker = getListMarker(element, position);
      visitChildren(element.children);
      flushText();
      if (name === 'li') listMarker = '';
    }
  }

  function visitChildren(children: readonly ChildNode[]): void {
    let itemCount = 0;
    for (const node of children) {
      if (!isTag(node) || isFormula(node) || isBoilerplate(node)) pendingText += extractRawText(node);
      else if (isBlock(node)) {
        flushText();
        visitBlock(node, node.name === 'li' ? itemCount++ : 0);
      } else if (blockAncestors.has(node)) visitChildren(node.children);
      else pendingText += extractRawText(node);
    }
  }

  visitChildren(root.children);
  flushText();
}

export function addHtmlFragment(builder: BlockBuilder, html: string, location: BlockLocation): void {
  addHtmlBlocks(builder, parseDom(html), location);
}
