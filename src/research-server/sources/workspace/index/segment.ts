import type { ParseErrorDetails } from '../../../parsers/errors.ts';
import type { SizedBlock } from '../../../retrieval/document.ts';
import { findLowerBound } from './uint32List.ts';
import { findWordIds, type Vocabulary } from './vocabulary.ts';

/** A file as it was when it was read. */
export interface FileRecord {
  readonly file: string;
  /** The path as the report shows it. */
  readonly title: string;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly size: number;
  readonly readAtMs: number;
  /** Set while a write could leave the timestamps unchanged, so that the content must be compared. */
  contentHash?: string | undefined;
  readonly isCode?: boolean;
  readonly aliases?: readonly string[];
  readonly titleKeys?: readonly string[];
  readonly error?: ParseErrorDetails;
  readonly pagesWithoutText?: readonly number[] | undefined;
}

export interface FileContent {
  readonly chunks: readonly SizedBlock[];
  /** Pairs of link text and target. */
  readonly links: readonly (readonly [string, string])[];
}

/** The JSON that follows a file's text. `section` is an index into `sections`. */
export interface StoredContent extends Pick<FileContent, 'links'> {
  readonly sections: string[][];
  readonly chunks: (Omit<SizedBlock, 'text' | 'tokens' | 'section'> & { section: number })[];
}

/** A position is a chunk's index shifted by this many bits, plus the index of a word within that chunk. */
export const WORD_BITS = 10;

const BYTE_FIELDS = ['records', 'content', 'words'] as const;
const INTEGER_FIELDS = [
  'wordOffsets',
  'trigrams',
  'trigramOffsets',
  // Positions, grouped by word and sorted.
  'positions',
  'positionOffsets',
  // For each file, its first chunk; then the chunk count.
  'firstChunks',
  // A start and an end in `content`: for each chunk's text, and for each file's `StoredContent`.
  'textRanges',
  'jsonRanges',
  'tokenCounts',
] as const;
const FIELDS = [...INTEGER_FIELDS, ...BYTE_FIELDS];

export type SegmentFields = Vocabulary &
  Record<(typeof BYTE_FIELDS)[number], Buffer> &
  Record<(typeof INTEGER_FIELDS)[number], Uint32Array>;

/** The byte length of each field, then the fields. Those of integers come first, and so are aligned. */
export function serializeSegment(fields: SegmentFields): Buffer {
  const parts = [Uint32Array.from(FIELDS, (name) => fields[name].byteLength), ...FIELDS.map((name) => fields[name])];
  const bytes = Buffer.allocUnsafeSlow(parts.reduce((sum, part) => sum + part.byteLength, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(new Uint8Array(part.buffer, part.byteOffset, part.byteLength), offset);
    offset += part.byteLength;
  }
  return bytes;
}

/** An immutable positional index of some files, with their text. It has the same bytes in memory and on disk. */
export class Segment {
  readonly bytes: Buffer;
  readonly fields: SegmentFields;
  readonly records: readonly FileRecord[];
  #filesByTitleKey: Map<string, number[]> | undefined;

  constructor(bytes: Buffer) {
    const lengths = new Uint32Array(bytes.buffer, bytes.byteOffset, FIELDS.length);
    let end = lengths.byteLength;
    const entries = FIELDS.map((name, index) => {
      const part = bytes.subarray(end, (end += lengths[index]!));
      const isInteger = index < INTEGER_FIELDS.length;
      return [name, isInteger ? new Uint32Array(part.buffer, part.byteOffset, part.length / 4) : part];
    });
    this.bytes = bytes;
    this.fields = Object.fromEntries(entries) as SegmentFields;
    this.records = JSON.parse(this.fields.records.toString()) as FileRecord[];
  }

  getChunkRange(fileIndex: number): [start: number, end: number] {
    return [this.fields.firstChunks[fileIndex]!, this.fields.firstChunks[fileIndex + 1]!];
  }

  getFileIndex(chunkIndex: number): number {
    return findLowerBound(this.fields.firstChunks, chunkIndex + 1) - 1;
  }

  getText(chunkIndex: number): string {
    return this.#decodeRange(this.fields.textRanges, chunkIndex);
  }

  getStoredContent(fileIndex: number): StoredContent {
    return JSON.parse(this.#decodeRange(this.fields.jsonRanges, fileIndex)) as StoredContent;
  }

  /** The chunk at `chunkIndex`, given the `StoredContent` of its file. */
  getBlock(chunkIndex: number, { chunks, sections }: StoredContent): SizedBlock {
    const stored = chunks[chunkIndex - this.fields.firstChunks[this.getFileIndex(chunkIndex)]!]!;
    const tokens = this.fields.tokenCounts[chunkIndex]!;
    return { ...stored, section: sections[stored.section]!, text: this.getText(chunkIndex), tokens };
  }

  findFilesByTitle(key: string): readonly number[] {
    if (!this.#filesByTitleKey) {
      const files = (this.#filesByTitleKey = new Map<string, number[]>());
      for (const [index, { titleKeys = [] }] of this.records.entries()) {
        for (const each of titleKeys) if (!files.get(each)?.push(index)) files.set(each, [index]);
      }
    }
    return this.#filesByTitleKey.get(key) ?? [];
  }

  /** The positions of a term, as sorted lists. `patterns` has one entry for each of its words: see `splitTerm`. */
  findPositions(patterns: readonly Buffer[]): Uint32Array[] {
    const { positions, positionOffsets } = this.fields;
    const words: Uint32Array[][] = [];
    for (const pattern of patterns) {
      const ids = findWordIds(this.fields, pattern);
      if (ids.length === 0) return [];
      words.push(ids.map((id) => positions.subarray(positionOffsets[id], positionOffsets[id + 1])));
    }
    return words.length > 1 ? [findPhrase(words.map(mergeLists))] : (words[0] ?? []);
  }

  #decodeRange(ranges: Uint32Array, index: number): string {
    return this.fields.content.toString('utf8', ranges[index * 2], ranges[index * 2 + 1]);
  }
}

/** The substring that each word of `term` must contain, with a space where it must begin or end. */
export function splitTerm(term: string): Buffer[] {
  const words = term.split(' ');
  return words.flatMap((word, index) =>
    word ? Buffer.from(`${index > 0 ? ' ' : ''}${word}${index < words.length - 1 ? ' ' : ''}`) : [],
  );
}

function mergeLists(lists: readonly Uint32Array[]): Uint32Array {
  if (lists.length === 1) return lists[0]!;
  const merged = new Uint32Array(lists.reduce((sum, list) => sum + list.length, 0));
  let offset = 0;
  for (const list of lists) {
    merged.set(list, offset);
    offset += list.length;
  }
  return merged.sort();
}

/** The positions at which a position of each of `words` follows one of the word before. */
function findPhrase(words: readonly Uint32Array[]): Uint32Array {
  const [rarest, ...others] = [...words.entries()].sort((a, b) => a[1].length - b[1].length);
  let starts = rarest![1].map((position) => position - rarest![0]);
  for (const [shift, positions] of others) {
    let count = 0;
    for (let index = 0, cursor = 0; index < starts.length; index++) {
      const expected = (starts[index]! + shift) >>> 0;
      // A start that wrapped below zero is out of order, and must not advance the cursor.
      if (starts[index]! >= 2 ** 32 - words.length) continue;
      cursor = findLowerBound(positions, expected, cursor);
      if (positions[cursor] === expected) starts[count++] = starts[index]!;
    }
    starts = starts.subarray(0, count);
  }
  return starts;
}
