const WORD = /(?:"(?:\\"|[^"])*"|'[^']*'|\\ |\S)+/g;
const QUOTING = /"((?:\\"|[^"])*)"|'([^']*)'|\\( )/g;

/** Splits as a shell would, except that a backslash escapes only a space or a quote, so Windows paths survive. */
export function splitCommandLine(line: string): string[] {
  const words = line.replaceAll(/\s\\\s+/g, ' ').match(WORD) ?? [];
  return words.map((word) =>
    word.replaceAll(
      QUOTING,
      (_all, double?: string, single?: string, space?: string) =>
        double?.replaceAll(String.raw`\"`, '"') ?? single ?? space ?? '',
    ),
  );
}

/** Formats arguments for display only: quotes those with whitespace, and escapes invisible characters. */
export function formatCommandLine(words: readonly string[]): string {
  return words
    .map((word) => (/^[^\s"']+$/.test(word) ? word : `"${word.replaceAll('"', String.raw`\"`)}"`))
    .join(' ')
    .replaceAll(
      /[\p{C}\p{Default_Ignorable_Code_Point}]|[^\S ]|(?<= {4}) +/gu,
      (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}${hidden.length > 2 ? `×${hidden.length}` : ''}`,
    );
}
