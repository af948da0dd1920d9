export function splitLines(text: string): string[] {
  return text.includes('\r') ? text.split(/\r\n?|\n/) : text.split('\n');
}

/** The number of leading spaces and tabs, or -1 for a blank line. */
export function getIndent(line: string): number {
  for (let index = 0; index < line.length; index++) if (line.charCodeAt(index) > 0x20) return index;
  return -1;
}

/** The index of the first line from `start` that satisfies `predicate`, or `lines.length`. */
export function findLine(
  lines: readonly string[],
  start: number,
  predicate: (line: string, index: number) => boolean,
): number {
  let index = start;
  while (index < lines.length && !predicate(lines[index] ?? '', index)) index++;
  return index;
}

/** Joins `lines` without their common indentation. */
export function joinDedented(lines: readonly string[]): string {
  const indent = lines.map(getIndent).reduce((least, each) => (each < 0 ? least : Math.min(least, each)), Infinity);
  return lines.map((line) => line.slice(indent)).join('\n');
}
