/** Replaces the range from `start` to `end` with `text`. */
export interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export interface EditedText {
  readonly text: string;
  /** For each edit, in order of `start`, the offset in `text` at which its replacement ends. */
  readonly endOffsets: readonly number[];
}

/** Applies `edits` in order of `start`. Overlapping edits each insert their text. */
export function applyTextEdits(original: string, edits: readonly TextEdit[]): EditedText {
  const endOffsets: number[] = [];
  let result = '';
  let offset = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    result += original.slice(offset, start) + text;
    endOffsets.push(result.length);
    offset = Math.max(offset, end);
  }
  return { text: result + original.slice(offset), endOffsets };
}
