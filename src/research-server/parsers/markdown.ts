import MarkdownIt from 'markdown-it';
import { memoize } from '../../common/scheduling.ts';
import { truncateLabel } from '../retrieval/document.ts';
import { BlockBuilder, type BlockLocation, type ParsedDocument } from './blockBuilder.ts';
import { addHtmlFragment } from './htmlBlocks.ts';
import { splitLines } from './lines.ts';
import { stripInlineMarkdown } from './markdownInline.ts';

const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\r?\n([^]*?)\r?\n\1[ \t]*(?=\r?\n|$)/;
const FRONT_MATTER_TITLE = /^title ?[:=] *["']?(.*?)["']?\r?$/m;
const MDX_STATEMENT = /^(?:import (?:[^\n]*from |\{|["'])|export (?:const|default|function|\{))/;
/** `:::note` in Docusaurus and VitePress, `!!! note` in MkDocs. */
const ADMONITION = /^(?::{3,}|!!!|\?\?\?\+?) ?/gm;
const HEADING_ID = / ?\{#[\w-]+\}$/;

function createParser(isMdx: boolean): InstanceType<typeof MarkdownIt> {
  // MDX has neither indented code nor HTML blocks: the content of a component is Markdown.
  const parser = new MarkdownIt({ html: !isMdx }).disable(isMdx ? ['code'] : []);
  parser.core.ruler.enableOnly(['normalize', 'block']);
  // A footnote such as `[^1]: Ibid.` is text, not a link definition.
  parser.validateLink = (url): boolean => /[/#:]|\.\w/.test(url);
  return parser;
}

const getMarkdownParser = memoize(() => createParser(false));
const getMdxParser = memoize(() => createParser(true));

/** Adds the blocks of Markdown `text` to `builder`. `locate` maps a line number to a block's location. */
export function addMarkdown(
  builder: BlockBuilder,
  text: string,
  locate: (line: number) => BlockLocation,
  isMdx = false,
): void {
  const tokens = (isMdx ? getMdxParser() : getMarkdownParser()).parse(text, {});
  let rows: { cells: string[]; location: BlockLocation }[] = [];
  let listMarker = '';
  let isAdmonitionOpen = false;
  let line = 1;

  for (const [index, { type, map, content, info, markup }] of tokens.entries()) {
    if (map) line = map[0] + 1;
    if (type === 'inline') {
      const parent = tokens[index - 1];
      if (isMdx && MDX_STATEMENT.test(content)) continue;
      const inline = stripInlineMarkdown(content, isMdx);
      if (parent?.type === 'heading_open')
        builder.enterSection(Number(parent.tag[1]), inline.replace(HEADING_ID, '').trim(), locate(line));
      else if (parent?.type !== 'paragraph_open') rows.at(-1)?.cells.push(inline.trim());
      else if (listMarker) builder.addText('item', listMarker + inline, locate(line));
      else {
        isAdmonitionOpen = /^(?:!!!|\?\?\?)/.test(inline);
        const hasMarker = isAdmonitionOpen || inline.includes(':::');
        builder.addText('prose', hasMarker ? inline.replace(ADMONITION, '') : inline, locate(line));
      }
      listMarker = '';
    } else if (type === 'list_item_open') listMarker = `${info}${markup} `;
    else if (type === 'list_item_close') listMarker = '';
    else if (type === 'tr_open') rows.push({ cells: [], location: locate(line) });
    else if (type === 'table_close') {
      builder.addTable(rows);
      rows = [];
    } else if (type === 'code_block' && isAdmonitionOpen)
      builder.addText('prose', stripInlineMarkdown(content, false), locate(line));
    else if (type === 'fence' || type === 'code_block')
      builder.addCodeExample(content, /^[\w+#-]*/.exec(info.trim())?.[0] ?? '', locate(line));
    else if (type === 'html_block') addHtmlFragment(builder, content, locate(line));
  }
}

export function parseMarkdown(text: string, isMdx: boolean): ParsedDocument {
  const builder = new BlockBuilder();
  const [frontMatter = '', , fields] = FRONT_MATTER.exec(text) ?? [];
  if (fields) {
    builder.addText('row', splitLines(fields).join('\n'), { line: 2 });
    builder.title = truncateLabel(FRONT_MATTER_TITLE.exec(fields)?.[1] ?? '') || undefined;
  }
  const lineOffset = splitLines(frontMatter).length - 1;
  addMarkdown(builder, text.slice(frontMatter.length), (line) => ({ line: line + lineOffset }), isMdx);
  return builder.build();
}
