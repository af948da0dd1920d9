import { HeadingStack, truncateLabel, type Block } from '../retrieval/document.ts';
import { findSentences } from '../text/sentences.ts';
import { ParseError } from './errors.ts';
import { MAX_ATOMIC_CHARACTERS, MAX_BLOCK_COUNT, MAX_OUTPUT_CHARACTERS } from './limits.ts';
import { getIndent, splitLines } from './lines.ts';

export interface ParsedDocument {
  readonly blocks: readonly Block[];
  readonly title?: string;
  /** Pages of a PDF that have no text, from 1, in a document whose other pages have some. */
  readonly pagesWithoutText?: readonly number[];
}

export type BlockLocation = Pick<Block, 'line' | 'page' | 'cell' | 'anchor'>;

const MAX_INTRODUCTION_CHARACTERS = 400;

/** Splits `code` into parts within the size limit, each before the least indented line that is available. */
function splitCode(code: string): { text: string; lineOffset: number }[] {
  if (code.length <= MAX_ATOMIC_CHARACTERS) return [{ text: code, lineOffset: 0 }];
  const lines = splitLines(code);
  const parts = [];
  for (let start = 0; start < lines.length;) {
    let [end, length, bestEnd, bestIndent] = [start, 0, 0, Infinity];
    do {
      length += (lines[end++]?.length ?? 0) + 1;
      const next = lines[end] ?? '';
      if (length > MAX_ATOMIC_CHARACTERS / 4 && /^\s*[^\s)\]}]/.test(next) && getIndent(next) <= bestIndent)
        [bestEnd, bestIndent] = [end, getIndent(next)];
    } while (end < lines.length && length + (lines[end]?.length ?? 0) <= MAX_ATOMIC_CHARACTERS);
    if (end < lines.length && bestEnd) end = bestEnd;
    parts.push({ text: lines.slice(start, end).join('\n'), lineOffset: start });
    start = end;
  }
  return parts;
}

/** Collects the blocks of one document under its headings, and enforces the output limits. */
export class BlockBuilder {
  title: string | undefined;
  readonly #blocks: Block[] = [];
  readonly #headings = new HeadingStack();
  #characterCount = 0;
  #emptyHeading: { level: number; text: string; location: BlockLocation } | undefined;

  get section(): string[] {
    return this.#headings.section;
  }

  /** @throws ParseError `oversized` past the output limits. */
  addBlock(block: Block): void {
    this.#characterCount += block.text.length;
    if (this.#characterCount > MAX_OUTPUT_CHARACTERS)
      throw new ParseError('oversized', `more than ${MAX_OUTPUT_CHARACTERS} characters of text`);
    if (this.#blocks.length >= MAX_BLOCK_COUNT)
      throw new ParseError('oversized', `more than ${MAX_BLOCK_COUNT} paragraphs or rows`);
    this.#emptyHeading = undefined;
    this.#blocks.push(block);
  }

  addText(kind: Block['kind'], text: string, location: BlockLocation & Pick<Block, 'caption'>): void {
    const trimmed = text.trim();
    if (trimmed) this.addBlock({ kind, text: trimmed, section: this.section, ...location });
  }

  /** Adds a table row as `Header: cell | Header: cell`, which can be read alone. */
  addRow(headers: readonly string[], cells: readonly string[], location: BlockLocation): void {
    const labelled = cells.map((cell, column) => (cell && headers[column] ? `${headers[column]}: ${cell}` : cell));
    this.addText('row', labelled.filter(Boolean).join(' | '), location);
  }

  /** Adds a table whose first row holds the headers. A header row alone is itself the text. */
  addTable([header, ...rows]: readonly { cells: readonly string[]; location: BlockLocation }[]): void {
    if (!header) return;
    if (rows.length === 0) this.addRow([], header.cells, header.location);
    const headers = header.cells.map(truncateLabel);
    for (const { cells, location } of rows) this.addRow(headers, cells, location);
  }

  enterSection(level: number, text: string, location: BlockLocation): void {
    if (!text) return;
    this.#leaveSection(level);
    if (level <= 1 && this.section.length === 0) this.title ??= truncateLabel(text);
    this.#headings.pushHeading(level, text);
    this.#emptyHeading = { level, text, location };
  }

  /** Adds `code` in a fence, in one block with the sentence that introduces it. */
  addCodeExample(code: string, language: string, location: BlockLocation): void {
    if (!code.trim()) return;
    const introduction = this.#takeIntroduction(location);
    const fence = code.includes('```') ? '~~~~' : '```';
    for (const { text, lineOffset } of splitCode(code.trimEnd())) {
      const fenced = `${fence}${language.slice(0, 40)}\n${text}\n${fence}`;
      const isAtomic = text.length <= MAX_ATOMIC_CHARACTERS;
      const block: Block = { kind: 'code', text: fenced, section: this.section, ...location, isAtomic };
      if (lineOffset > 0) {
        const caption = introduction && truncateLabel(introduction.text);
        this.addBlock({ ...block, caption, line: location.line && location.line + lineOffset });
      } else if (introduction)
        this.addBlock({ ...block, text: `${introduction.text}\n${fenced}`, line: introduction.line });
      else this.addBlock(block);
    }
  }

  build(): ParsedDocument {
    this.#leaveSection(0);
    return { blocks: this.#blocks, title: this.title };
  }

  /** A heading with no content, as in an outline, is itself the text. */
  #leaveSection(level: number): void {
    const heading = this.#emptyHeading;
    if (heading && heading.level >= level) this.addText('prose', heading.text, heading.location);
  }

  /** Removes the preceding paragraph, or the last sentence of a long one. */
  #takeIntroduction({ cell }: BlockLocation): Pick<Block, 'text' | 'line'> | undefined {
    const last = this.#blocks.at(-1);
    if (last?.section !== this.section || last.cell !== cell || last.kind === 'code' || last.kind === 'row') return;
    if (last.text.length <= MAX_INTRODUCTION_CHARACTERS) return this.#blocks.pop();
    const tailStart = last.text.length - MAX_INTRODUCTION_CHARACTERS;
    const sentenceStart = findSentences(last.text.slice(tailStart)).at(-1)?.start;
    if (!sentenceStart) return last.text.length <= MAX_ATOMIC_CHARACTERS / 4 ? this.#blocks.pop() : undefined;
    const remainder = last.text.slice(0, tailStart + sentenceStart);
    this.#blocks[this.#blocks.length - 1] = { ...last, text: remainder.trimEnd() };
    return { text: last.text.slice(remainder.length), line: last.line && last.line + splitLines(remainder).length - 1 };
  }
}
