import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { NUMBER_BOUNDARY } from '../scripts.ts';
import { getClasses, isBoilerplate } from './boilerplate.ts';

const MAX_ICON_WIDTH = 40;
/** MediaWiki's default `alt` is the file name, and Wikidata's pencil icon is an edit link. */
const NON_CONTENT_LABEL = /\.(?:svg|png|jpe?g|gif|webp)$|wikidata/i;
/** A cell may hold thousands of icons. */
const cellTexts = new WeakMap<Element, string>();

/** The text of `node` without footnote marks, sort keys and style sheets. */
function getVisibleText(node: ChildNode): string {
  if (isText(node)) return node.data.replaceAll(NUMBER_BOUNDARY, '');
  return isTag(node) && !isBoilerplate(node) ? node.children.map(getVisibleText).join('') : '';
}

/** The label of an `image` that is an icon in a table cell, such as a check mark. Empty for any other image. */
export function getIconLabel(image: Element): string {
  if (Number(image.attribs['width']) > MAX_ICON_WIDTH || image.attribs['src']?.includes('/wikihiero/')) return '';
  const ancestors: Element[] = [];
  let cell = image;
  while (cell.name !== 'td' && cell.name !== 'th') {
    if (!cell.parent || !isTag(cell.parent)) return '';
    cell = cell.parent;
    ancestors.push(cell);
  }
  const cellText = cellTexts.get(cell) ?? getVisibleText(cell).trim();
  cellTexts.set(cell, cellText);
  // Next to text, a flag or a linked image is decoration.
  const isDecoration = ancestors.some((ancestor) => ancestor.name === 'a' || getClasses(ancestor).includes('flagicon'));
  if (cellText && isDecoration) return '';
  const titles = [image, ...ancestors].map(({ attribs }) => attribs['title']);
  const candidates = [image.attribs['alt'], ...(cellText ? [] : [...titles, cell.attribs['data-sort-value']])];
  const label = candidates.find((candidate) => candidate?.trim() && !NON_CONTENT_LABEL.test(candidate)) ?? '';
  return cellText.split(/[^\p{L}\p{N}]+/u, 1)[0] === label || cellText === label ? '' : label;
}
