import { truncateLabel } from '../retrieval/document.ts';
import type { BlockBuilder } from './blockBuilder.ts';
import { findLine, getIndent } from './lines.ts';

// The syntax that plain text shares with reStructuredText and AsciiDoc.

const LIST_ITEM = /^\s{0,20}(?:[-+•]|[*.]{1,5}|\d{1,9}[.)]|#\.)\s/;
export const ADORNMENT = /^([-=~^"'`#*+_:.])\1{2,}\s*$/;

/** The index of the line after the paragraph or list item that begins at `start`. */
export function findParagraphEnd(
  lines: readonly string[],
  start: number,
  startsBlock?: (line: string) => boolean,
): number {
  return findLine(
    lines,
    start + 1,
    (line) => getIndent(line) < 0 || LIST_ITEM.test(line) || ADORNMENT.test(line) || (startsBlock?.(line) ?? false),
  );
}

export function addParagraph(builder: BlockBuilder, text: string, line: number): void {
  builder.addText(LIST_ITEM.test(text) ? 'item' : 'prose', text, { line });
}

/** Ranks underlined headings in the order in which their underline characters first appear. */
export class UnderlineRanking {
  readonly #styles: string[] = [];

  /** The level of the heading at `lines[index]`, or undefined if that line is not a heading. */
  getLevel(lines: readonly string[], index: number): number | undefined {
    const character = ADORNMENT.exec(lines[index + 1] ?? '')?.[1];
    const line = lines[index] ?? '';
    if (!character || /^\s*[-*+] /.test(line) || truncateLabel(line) !== line) return undefined;
    const style = lines[index - 1] === lines[index + 1] ? character.repeat(2) : character;
    if (!this.#styles.includes(style)) this.#styles.push(style);
    return this.#styles.indexOf(style) + 1;
  }
}
