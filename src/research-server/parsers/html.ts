import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import { truncateLabel } from '../retrieval/document.ts';
import { collapseWhitespace } from '../text/normalize.ts';
import { BlockBuilder, type ParsedDocument } from './blockBuilder.ts';
import { addHtmlBlocks, parseDom } from './htmlBlocks.ts';

/** A page with fewer links has no navigation to remove, like a page that a word processor saved. */
const MIN_NAVIGATION_LINK_COUNT = 10;
/** With a lower share of the page's sentences, Readability has selected one section of a document. */
const MIN_SENTENCE_SHARE = 0.9;
/** Comments and teasers may outweigh an `article` element. */
const MIN_ARTICLE_SENTENCE_SHARE = 0.3;

function readBlocks(html: string): ParsedDocument {
  const builder = new BlockBuilder();
  addHtmlBlocks(builder, parseDom(html));
  return builder.build();
}

function countSentenceCharacters({ blocks }: ParsedDocument): number {
  return blocks.reduce(
    (sum, { kind, text }) => sum + (kind === 'code' || kind === 'row' || /[.。]$/.test(text) ? text.length : 0),
    0,
  );
}

/** The main text of a page: its `main` element if it has one, or else the article that Readability finds. */
export function parseHtml(html: string): ParsedDocument {
  // This also rejects deep nesting, on which Readability takes cubic time.
  const wholePage = readBlocks(html);
  // linkedom does not insert the implied `html` and `body` elements.
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  const title =
    truncateLabel(collapseWhitespace(document.querySelector('title')?.textContent ?? '')) || wholePage.title;
  for (const element of document.querySelectorAll('title')) element.remove();

  const main = document.querySelector('main, [role=main]');
  const mainText = main && readBlocks(main.innerHTML);
  if (mainText?.blocks.length) return { ...mainText, title };

  const body = readBlocks(document.querySelector('body')?.innerHTML ?? '');
  const hasArticle = document.querySelector('article') !== null;
  const linkCount = document.querySelectorAll('a[href]:not([href^="#"])').length;
  if (!hasArticle && linkCount < MIN_NAVIGATION_LINK_COUNT) return { ...body, title };
  const article = readBlocks(new Readability(document, { keepClasses: true }).parse()?.content ?? '');
  const minLength = countSentenceCharacters(body) * (hasArticle ? MIN_ARTICLE_SENTENCE_SHARE : MIN_SENTENCE_SHARE);
  return { ...(countSentenceCharacters(article) > minLength ? article : body), title };
}
