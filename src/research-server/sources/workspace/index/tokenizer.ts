import { normalizeChunkText } from '../../../retrieval/document.ts';
import { Uint32List } from './uint32List.ts';

/** 1 for the bytes of a run. `normalizeChunkText` treats every other byte as a separator in any context. */
const IS_RUN_BYTE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte > 0x7f || /[A-Za-z\d+#]/.test(String.fromCharCode(byte))),
);
const PLAIN_WORD = /^[A-Z]?[a-z\d]*$/;
/** The offsets within a record of `#runs`. The run's bytes follow, four to an element, and then its word IDs. */
const [BYTE_COUNT, WORD_COUNT, HEADER_SIZE] = [0, 1, 2];

/**
 * Converts UTF-8 text into the IDs of its normalized words. Each distinct run of letters is normalized once and then
 * found in a hash table by its bytes, so a repeated word allocates nothing.
 */
export class Tokenizer {
  readonly wordIds = new Map<string, number>();
  readonly output = new Uint32List();
  readonly #runs = new Uint32List();
  /** Open addressing. Each pair is a hash and 1 + an offset in `#runs`. */
  #slots = new Int32Array(1 << 12);
  #runCount = 0;
  /** The current run's bytes, four to an element. */
  #key = new Uint32Array(64);

  /** Appends the word IDs of `bytes` from `start` to `end` to `output`. */
  addText(bytes: Buffer, start: number, end: number, isCode: boolean): void {
    if (this.#key.length * 4 < end - start + 8) this.#key = new Uint32Array(end - start + 8);
    const key = this.#key;
    for (let offset = start; offset < end; offset++) {
      if (IS_RUN_BYTE[bytes[offset]!] === 0) continue;
      const runStart = offset;
      // The first byte of a key distinguishes code, whose identifiers are split.
      let packed = isCode ? 2 : 1;
      let byteCount = 1;
      let hash = 0;
      for (; offset < end; offset++) {
        const byte = bytes[offset]!;
        if (IS_RUN_BYTE[byte] === 0) break;
        if ((byteCount & 3) === 0) {
          key[(byteCount >> 2) - 1] = packed;
          hash = Math.imul(hash ^ packed, 0x9e3779b1);
          hash ^= hash >>> 15;
          packed = 0;
        }
        packed = (packed << 8) | byte;
        byteCount++;
      }
      key[(byteCount - 1) >> 2] = packed;
      hash = Math.imul(hash ^ packed, 0x85ebca6b);
      hash ^= hash >>> 15;
      let record = this.#findRun(hash, byteCount);
      if (record < 0) record = this.#addRun(hash, byteCount, bytes.toString('utf8', runStart, offset), isCode);
      const runs = this.#runs.array;
      const first = record + HEADER_SIZE + ((byteCount + 3) >> 2);
      for (let index = 0; index < runs[record + WORD_COUNT]!; index++) this.output.push(runs[first + index]!);
    }
  }

  #findRun(hash: number, byteCount: number): number {
    const slots = this.#slots;
    const runs = this.#runs.array;
    const key = this.#key;
    const keyLength = (byteCount + 3) >> 2;
    for (let slot = (hash << 1) & (slots.length - 1); ; slot = (slot + 2) & (slots.length - 1)) {
      const record = slots[slot + 1]! - 1;
      if (record < 0) return -1;
      if (slots[slot] !== hash || runs[record + BYTE_COUNT] !== byteCount) continue;
      let index = 0;
      while (index < keyLength && runs[record + HEADER_SIZE + index] === key[index]) index++;
      if (index === keyLength) return record;
    }
  }

  #addRun(hash: number, byteCount: number, run: string, isCode: boolean): number {
    const words = PLAIN_WORD.test(run) ? [run.toLowerCase()] : (normalizeChunkText(run, isCode).match(/[^ ]+/g) ?? []);
    const record = this.#runs.length;
    this.#runs.push(byteCount);
    this.#runs.push(words.length);
    for (let index = 0; index < (byteCount + 3) >> 2; index++) this.#runs.push(this.#key[index]!);
    for (const word of words) {
      let id = this.wordIds.get(word);
      if (id === undefined) this.wordIds.set(word, (id = this.wordIds.size));
      this.#runs.push(id);
    }
    if (++this.#runCount * 4 > this.#slots.length) {
      const old = this.#slots;
      this.#slots = new Int32Array(old.length * 2);
      for (let slot = 0; slot < old.length; slot += 2) if (old[slot + 1]) this.#insertSlot(old[slot]!, old[slot + 1]!);
    }
    this.#insertSlot(hash, record + 1);
    return record;
  }

  #insertSlot(hash: number, value: number): void {
    const slots = this.#slots;
    let slot = (hash << 1) & (slots.length - 1);
    while (slots[slot + 1]) slot = (slot + 2) & (slots.length - 1);
    slots[slot] = hash;
    slots[slot + 1] = value;
  }
}
