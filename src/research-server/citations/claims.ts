import { splitAtCode } from '../../report/codeRanges.ts';
import { splitWords } from '../text/keywords.ts';
import { findSentences, type TextRange } from '../text/sentences.ts';

/** A sentence, a list item or a table row. */
export interface CitedClaim extends TextRange {
  /** A heading, an emphasized label, a table's header or a line that ends with a colon. */
  readonly isLabel: boolean;
  /** The last sentence of a paragraph that a list, a table or a code block follows. */
  readonly isLeadIn: boolean;
  /** Equal for the sentences of one paragraph or list item. */
  readonly paragraphIndex: number;
}

const LINE_PREFIX = /^[\s>]*(?:(?:[-*+]|\d{1,3}[.)]|#{1,6})\s+)?/;
const TABLE_RULE = /^[|:\s-]+$/;
const EMPHASIZED_TEXT = /^([*_]{1,3})(?![*_\s])((?:(?!\1).){1,80})\1[.:：。]?$/;
const MAX_LABEL_WORDS = 6;
const BLOCK_START = /^\s{0,40}\n[ \t>]{0,40}(?:[-*+] |\d{1,3}[.)] |\||```|~~~)/;

/** Matches `**Care.**` and `*Main causes*`. Longer emphasized text that ends with a full stop is a claim. */
function isEmphasizedLabel(text: string): boolean {
  const content = EMPHASIZED_TEXT.exec(text)?.[2];
  return content !== undefined && (!/[.。]$/.test(content) || splitWords(content).length <= MAX_LABEL_WORDS);
}

/** Masks the code in `markdown` with filler of equal length, so that it ends no sentence. */
function maskCode(markdown: string): string {
  const segments = splitAtCode(markdown).map(({ prose, code }) => {
    const codeText = code ? markdown.slice(code.start, code.end) : '';
    const isFenced = /^[\s>]*(?:```|~~~)/.test(codeText);
    return prose + codeText.replace(/[^\n]/g, isFenced ? ' ' : '`');
  });
  return segments.join('');
}

export function findClaims(markdown: string): CitedClaim[] {
  const text = maskCode(markdown);
  const lines = text.split('\n');
  const paragraphs: { start: number; end: number; isRow: boolean; isItem: boolean; isLabel: boolean }[] = [];
  let offset = 0;
  let isOpen = false;
  for (const [index, line] of lines.entries()) {
    const prefix = LINE_PREFIX.exec(line)?.[0] ?? '';
    const content = line.slice(prefix.length).trimEnd();
    const start = offset + prefix.length;
    const end = start + content.length;
    const isRow = content.startsWith('|');
    const isLabel =
      prefix.includes('#') ||
      /^\*\*[^*]+[^*.]\*\*:?$/.test(content) ||
      isEmphasizedLabel(content) ||
      (isRow && TABLE_RULE.test(lines[index + 1] ?? ''));
    const hasWords = /[\p{L}\p{N}]/u.test(content);
    const last = paragraphs.at(-1);
    // A paragraph may be wrapped over several lines.
    if (last && isOpen && hasWords && !isRow && !/[^\s>]/.test(prefix)) last.end = end;
    else if (hasWords) paragraphs.push({ start, end, isRow, isItem: /[^\s>]/.test(prefix), isLabel });
    isOpen = hasWords && !isRow && !isLabel;
    offset += line.length + 1;
  }

  return paragraphs.flatMap(({ start, end, isRow, isItem, isLabel }, paragraphIndex) => {
    if (isRow || isLabel) return { start, end, isLabel, isLeadIn: false, paragraphIndex };
    const introducesBlock = !isItem && BLOCK_START.test(markdown.slice(end, end + 100));
    return findSentences(text.slice(start, end)).map((range, index, ranges) => {
      const sentence = text.slice(start + range.start, start + range.end);
      return {
        start: start + range.start,
        end: start + range.end,
        isLabel: /[:：]\**$/.test(sentence.slice(-4)) || (index === 0 && isEmphasizedLabel(sentence)),
        isLeadIn: introducesBlock && index === ranges.length - 1,
        paragraphIndex,
      };
    });
  });
}

/** Removes link targets, emphasis and escapes. Keeps TeX's numeric commands, and operators as in `101_2` and `2*3`. */
export function stripInlineMarkup(markdown: string): string {
  return markdown
    .replace(/\]\([^()\s]*\)|\\(?!times|cdot|[cdt]?frac|,)/g, '')
    .replace(/(?<=\d)\*\*(?=-?\d)/g, '^')
    .replace(/(?<!\d)[*`]+|[*`]+(?![*`]*\d)/g, '')
    .replace(/(?<![\p{L}\p{N}_)])_+|_+(?![\p{L}\p{N}_({])/gu, '');
}
