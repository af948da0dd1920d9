import { findLowerBound, getGroupOffsets, Uint32List } from './uint32List.ts';

/** The words of a segment, with a trigram index that finds those that contain a substring. */
export interface Vocabulary {
  /** UTF-8, with one space before and after each word. */
  readonly words: Buffer;
  /** The offset of the space before each word. */
  readonly wordOffsets: Uint32Array;
  /** The offset of each character in `words`, grouped by the hash of the three bytes from there. */
  readonly trigrams: Uint32Array;
  readonly trigramOffsets: Uint32Array;
}

const SPACE = 0x20;
const isCharacterStart = (byte: number): boolean => (byte & 0xc0) !== 0x80;

/** `bucketCount` is a power of two. */
function hashTrigram(bytes: Uint8Array, offset: number, bucketCount: number): number {
  const trigram = (bytes[offset]! << 16) | (bytes[offset + 1]! << 8) | bytes[offset + 2]!;
  return (Math.imul(trigram, 0x9e3779b1) >>> 14) & (bucketCount - 1);
}

export function buildVocabulary(wordList: readonly string[]): Vocabulary {
  const words = Buffer.from(` ${wordList.join(' ')} `);
  const bucketCount = Math.min(1 << 16, 2 ** Math.ceil(Math.log2(words.length)));
  const wordOffsets = new Uint32List();
  const buckets = new Uint32Array(words.length);
  let count = 0;
  for (let offset = 0; offset < words.length - 2; offset++) {
    if (words[offset] === SPACE) wordOffsets.push(offset);
    if (isCharacterStart(words[offset]!)) buckets[count++] = hashTrigram(words, offset, bucketCount);
  }
  const trigramOffsets = getGroupOffsets(buckets.subarray(0, count), bucketCount);
  const cursors = trigramOffsets.slice();
  const trigrams = new Uint32Array(count);
  for (let offset = 0, index = 0; index < count; offset++) {
    if (isCharacterStart(words[offset]!)) trigrams[cursors[buckets[index++]!]!++] = offset;
  }
  return { words, wordOffsets: wordOffsets.getValues(), trigrams, trigramOffsets };
}

function findOffsets({ words, trigrams, trigramOffsets }: Vocabulary, pattern: Buffer): number[] {
  const offsets: number[] = [];
  if (pattern.length < 3) {
    for (let at = words.indexOf(pattern); at >= 0; at = words.indexOf(pattern, at + 1)) offsets.push(at);
    return offsets;
  }
  let [start, end, shift] = [0, Infinity, 0];
  for (let offset = 0; offset < pattern.length - 2; offset++) {
    if (!isCharacterStart(pattern[offset]!)) continue;
    const bucket = hashTrigram(pattern, offset, trigramOffsets.length - 1);
    if (trigramOffsets[bucket + 1]! - trigramOffsets[bucket]! >= end - start) continue;
    start = trigramOffsets[bucket]!;
    end = trigramOffsets[bucket + 1]!;
    shift = offset;
  }
  for (let index = start; index < end; index++) {
    const at = trigrams[index]! - shift;
    let length = 0;
    while (length < pattern.length && words[at + length] === pattern[length]) length++;
    if (length === pattern.length) offsets.push(at);
  }
  return offsets;
}

/** The ID of the word at each match of `pattern`, which is not blank and has spaces only at its ends. */
export function findWordIds(vocabulary: Vocabulary, pattern: Buffer): number[] {
  return findOffsets(vocabulary, pattern).map((offset) => findLowerBound(vocabulary.wordOffsets, offset + 1) - 1);
}
