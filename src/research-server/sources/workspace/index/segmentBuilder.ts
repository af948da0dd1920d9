import { getSearchHeading } from '../../../retrieval/document.ts';
import { Segment, serializeSegment, WORD_BITS, type FileContent, type FileRecord } from './segment.ts';
import { Tokenizer } from './tokenizer.ts';
import { getGroupOffsets, Uint32List } from './uint32List.ts';
import { buildVocabulary } from './vocabulary.ts';

/** Later words of a chunk share this index. The gap above it keeps a phrase from spanning two chunks. */
const MAX_WORD_INDEX = 2 ** WORD_BITS - 2;

/** Past this many distinct words, the tokenizer is replaced between segments to bound its memory. */
const MAX_TOKENIZER_WORDS = 300_000;

/** Collects files for one `Segment` after another, reusing its buffers and the words that it has normalized. */
export class SegmentBuilder {
  records: FileRecord[] = [];
  byteCount = 0;
  #tokenizer = new Tokenizer();
  #content = Buffer.allocUnsafeSlow(1 << 16);
  /** For each chunk, the end of its words in the tokenizer's output. */
  readonly #wordEnds = new Uint32List();
  readonly #firstChunks = new Uint32List();
  readonly #textRanges = new Uint32List();
  readonly #jsonRanges = new Uint32List();
  readonly #tokenCounts = new Uint32List();

  addFile(record: FileRecord, { chunks, links }: FileContent): void {
    this.records.push(record);
    this.#firstChunks.push(this.#tokenCounts.length);
    const sections: string[][] = [];
    const stored = chunks.map(({ text, tokens, section, ...rest }) => {
      if (section !== sections.at(-1) && !sections.includes(section, -50)) sections.push(section);
      const heading = getSearchHeading(record.title, { kind: rest.kind, section });
      // The heading is written only to be tokenized, and the text then overwrites it.
      this.#tokenizer.addText(...this.#write(heading), rest.kind === 'code');
      this.#tokenizer.addText(...this.#append(text, this.#textRanges), rest.kind === 'code');
      this.#wordEnds.push(this.#tokenizer.output.length);
      this.#tokenCounts.push(tokens);
      return Object.assign(rest, { section: sections.lastIndexOf(section) });
    });
    this.#append(JSON.stringify({ sections, chunks: stored, links }), this.#jsonRanges);
  }

  build(): Segment {
    const { wordIds, output } = this.#tokenizer;
    const words = output.getValues();
    const offsets = getGroupOffsets(words, wordIds.size);
    const isUsed = (_: unknown, id: number): boolean => offsets[id] !== offsets[id + 1];
    this.#firstChunks.push(this.#tokenCounts.length);
    const bytes = serializeSegment({
      ...buildVocabulary([...wordIds.keys()].filter(isUsed)),
      positions: groupPositions(words, this.#wordEnds.getValues(), offsets.slice()),
      positionOffsets: offsets.filter(isUsed),
      records: Buffer.from(JSON.stringify(this.records)),
      content: this.#content.subarray(0, this.byteCount),
      firstChunks: this.#firstChunks.getValues(),
      textRanges: this.#textRanges.getValues(),
      jsonRanges: this.#jsonRanges.getValues(),
      tokenCounts: this.#tokenCounts.getValues(),
    });
    for (const list of [
      output,
      this.#wordEnds,
      this.#firstChunks,
      this.#textRanges,
      this.#jsonRanges,
      this.#tokenCounts,
    ])
      list.length = 0;
    this.records = [];
    this.byteCount = 0;
    if (wordIds.size > MAX_TOKENIZER_WORDS) this.#tokenizer = new Tokenizer();
    return new Segment(bytes);
  }

  #write(text: string): [bytes: Buffer, start: number, end: number] {
    const start = this.byteCount;
    const capacity = start + text.length * 3;
    if (capacity > this.#content.length) {
      const grown = Buffer.allocUnsafeSlow(capacity * 4);
      this.#content.copy(grown, 0, 0, start);
      this.#content = grown;
    }
    return [this.#content, start, start + this.#content.write(text, start)];
  }

  #append(text: string, ranges: Uint32List): [bytes: Buffer, start: number, end: number] {
    const written = this.#write(text);
    ranges.push(written[1]);
    ranges.push((this.byteCount = written[2]));
    return written;
  }
}

/** The second pass of the counting sort of `words`. It advances `cursors`. */
function groupPositions(words: Uint32Array, wordEnds: Uint32Array, cursors: Uint32Array): Uint32Array {
  const positions = new Uint32Array(words.length);
  for (let chunk = 0, index = 0; chunk < wordEnds.length; chunk++) {
    for (const start = index; index < wordEnds[chunk]!; index++)
      positions[cursors[words[index]!]!++] = (chunk << WORD_BITS) | Math.min(index - start, MAX_WORD_INDEX);
  }
  return positions;
}
