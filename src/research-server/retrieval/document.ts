import { truncateText } from '../../common/text.ts';
import type { Passage, ReportSource } from '../../report/schema.ts';
import { normalizeForSearch } from '../text/normalize.ts';
import { findSentences } from '../text/sentences.ts';
import { estimateTokens } from '../text/tokens.ts';

/** A paragraph, a list item, a table row or a piece of code. */
export interface Block extends Omit<Passage, 'number' | 'source'> {
  readonly kind: 'prose' | 'item' | 'row' | 'code';
  /** A table's caption, which opens every passage that is cut from the table. */
  readonly caption?: string;
  /** The page of a PDF, from 1. */
  readonly page?: number;
  /** The cell of a notebook, from 1. */
  readonly cell?: number;
  /** A definition or a code example whose size the parser has bounded. It is neither split nor merged. */
  readonly isAtomic?: boolean;
  /** It continues the block that the previous chunk was cut from. */
  readonly isContinuation?: boolean;
}

/** A passage before it has a number. */
export interface Chunk extends Block {
  readonly source: ReportSource;
  readonly tokens: number;
  /** The title, headings and text after `normalizeForSearch`, padded with a space at each end. */
  readonly searchText: string;
}

export interface ChunkedDocument {
  readonly source: ReportSource;
  readonly chunks: readonly Chunk[];
  /** Names other than its title, such as a file's base name and first heading. */
  readonly aliases?: readonly string[];
  /** The titles or aliases of the documents that it links to, by link text. */
  readonly getLinks?: () => ReadonlyMap<string, string>;
}

const MAX_CHUNK_TOKENS = 170;
/** A shorter block is merged with an adjacent one. */
const MIN_CHUNK_TOKENS = 30;
/** Code has runs of punctuation and common words, which `estimateTokens` overestimates. */
const CODE_TOKEN_FACTOR = 0.88;
const UNBROKEN_PIECE = /[^]{1,150}(?:\s|$)|[^]{1,150}/gu;
const CAMEL_CASE_BOUNDARY = /(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;
const LANGUAGES_BY_EXTENSION = new Map(
  Object.entries({
    python: 'py pyi ipynb',
    javascript: 'js mjs cjs jsx',
    typescript: 'ts mts cts tsx',
    rust: 'rs',
    ruby: 'rb',
    kotlin: 'kt kts',
    'c#': 'cs',
    'c++': 'cc cpp cxx hpp',
    shell: 'sh bash zsh',
  }).flatMap(([language, extensions]) => extensions.split(' ').map((extension) => [extension, language] as const)),
);

export type SizedBlock = Block & { tokens: number };

/** Splits a block into lines of code or sentences. Their concatenation equals its `text`. */
function splitIntoPieces({ kind, text }: Block, language: string): string[] {
  const pieces =
    kind === 'code'
      ? text.split(/(?<=\n)/)
      : findSentences(text).map(({ start }, index, all) => text.slice(start, all[index + 1]?.start));
  return pieces.flatMap((piece) =>
    estimateTokens(piece, language) > MAX_CHUNK_TOKENS * 1.5 ? (piece.match(UNBROKEN_PIECE) ?? []) : piece,
  );
}

/** Splits a block of over `MAX_CHUNK_TOKENS` into parts of similar size. */
function splitBlock(block: Block, language: string): SizedBlock[] {
  const total = Math.ceil(estimateTokens(block.text, language) * (block.kind === 'code' ? CODE_TOKEN_FACTOR : 1));
  if (total <= MAX_CHUNK_TOKENS || block.isAtomic) return [{ ...block, tokens: total }];

  const target = total / Math.ceil(total / MAX_CHUNK_TOKENS);
  const parts: SizedBlock[] = [];
  let line = block.line;
  for (const text of splitIntoPieces(block, language)) {
    const tokens = estimateTokens(text, language);
    const last = parts.at(-1);
    if (last && last.tokens + tokens / 2 <= target) {
      last.text += text;
      last.tokens += tokens;
    } else parts.push({ ...block, text, tokens, line, isContinuation: parts.length > 0 });
    if (line) line += text.split('\n').length - 1;
  }
  return parts;
}

function shouldMerge(first: SizedBlock, second: SizedBlock): boolean {
  if (first.section !== second.section || first.caption !== second.caption) return false;
  if (first.isAtomic || second.isAtomic || first.page !== second.page || first.cell !== second.cell) return false;
  if (first.tokens + second.tokens > MAX_CHUNK_TOKENS) return false;
  if (first.kind === 'row' || second.kind === 'row') return first.kind === second.kind;
  return second.kind === 'item' || Math.min(first.tokens, second.tokens) < MIN_CHUNK_TOKENS;
}

/** Splits long blocks and merges short ones. Blocks of one section must share one `section` array. */
export function splitIntoChunks(blocks: readonly Block[], language: string): SizedBlock[] {
  const merged: SizedBlock[] = [];
  for (const block of blocks) {
    for (const part of splitBlock(block, language)) {
      const last = merged.at(-1);
      if (last && shouldMerge(last, part)) {
        last.text = `${last.text.trimEnd()}\n${part.text}`;
        last.tokens += part.tokens + 1;
      } else if (part.text.trim()) merged.push(part);
    }
  }
  for (const part of merged) {
    part.text = (part.caption ? `${part.caption}\n${part.text}` : part.text).trimEnd();
    part.tokens += estimateTokens(part.caption ?? '', language);
  }
  return merged;
}

/** `normalizeForSearch`, except that in code a camel-case identifier is followed by its parts. */
export function normalizeChunkText(text: string, isCode: boolean): string {
  const appendParts = (word: string): string => {
    const parts = word.replace(CAMEL_CASE_BOUNDARY, ' ');
    return parts === word ? word : `${word} ${parts}`;
  };
  return normalizeForSearch(isCode ? text.replace(/[A-Za-z\d]{3,}/g, appendParts) : text);
}

/** The text that is searched with a chunk's own. Code rarely names its language, which questions often do. */
export function getSearchHeading(title: string, { kind, section }: Pick<Block, 'kind' | 'section'>): string {
  const language = kind === 'code' ? LANGUAGES_BY_EXTENSION.get(title.slice(title.lastIndexOf('.') + 1)) : undefined;
  return `${title} ${language ?? ''} ${section.join(' ')} `;
}

export function getSearchText(title: string, block: Block): string {
  return ` ${normalizeChunkText(getSearchHeading(title, block) + block.text, block.kind === 'code')} `;
}

export function createDocument(source: ReportSource, blocks: readonly Block[]): ChunkedDocument {
  const parts = splitIntoChunks(blocks, source.language ?? 'en');
  return { source, chunks: parts.map((part) => ({ ...part, source, searchText: getSearchText(source.title, part) })) };
}

/** Tracks the current heading path while a document is parsed. */
export class HeadingStack {
  #levels: number[] = [];
  section: string[] = [];

  pushHeading(level: number, heading: string): void {
    const outer = this.#levels.filter((open) => open < level);
    this.section = [...this.section.slice(0, outer.length), truncateLabel(heading)];
    this.#levels = [...outer, level];
  }
}

/** Headings and captions are repeated in many passages, so their length is bounded. */
export function truncateLabel(label: string): string {
  return truncateText(label, 200);
}
