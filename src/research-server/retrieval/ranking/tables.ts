import type { Chunk } from '../document.ts';

const MIN_TABLE_CHUNKS = 4;
/** A row that scores this many times its table's median matches by its own cells, not by the headers. */
const DISTINCT_ROW_RATIO = 1.3;
const ROW_DECAY = 0.97;

function isSameTable(first: Chunk, other: Chunk | undefined): boolean {
  return other?.kind === 'row' && other.section === first.section && other.caption === first.caption;
}

/**
 * Every row repeats its table's headers, so BM25 orders rows by their length. This returns `scores`, which is
 * parallel to `chunks`, with each table's first chunk as high as its best, and its other rows in document order.
 */
export function orderTableRows(chunks: readonly Chunk[], scores: readonly number[]): number[] {
  const ordered = [...scores];
  let end = 0;
  for (const [start, first] of chunks.entries()) {
    if (start < end || first.kind !== 'row') continue;
    for (end = start; isSameTable(first, chunks[end]);) end++;
    if (end - start < MIN_TABLE_CHUNKS) continue;
    const sorted = scores.slice(start, end).sort((a, b) => b - a);
    const threshold = (sorted[Math.floor(sorted.length / 2)] ?? 0) * DISTINCT_ROW_RATIO;
    for (let row = start; row < end; row++) {
      if ((scores[row] ?? 0) <= threshold)
        ordered[row] = Math.min(threshold, sorted[0] ?? 0) * ROW_DECAY ** (row - start);
    }
    ordered[start] = sorted[0] ?? 0;
  }
  return ordered;
}

/** The first chunk of the table that `chunk`, one of `chunks`, is in; or `chunk` itself if it is no row. */
export function findTableStart(chunks: readonly Chunk[], chunk: Chunk): Chunk {
  if (chunk.kind !== 'row') return chunk;
  let start = chunks.indexOf(chunk);
  while (isSameTable(chunk, chunks[start - 1])) start--;
  return chunks[start] ?? chunk;
}
