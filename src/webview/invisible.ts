// Controls, format characters, every space but the usual one, private and unassigned code points,
// lone surrogates, and the blank Braille cell. A text box would also turn a carriage return into a line feed.
const INVISIBLE = String.raw`(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;
const INVISIBLE_CHARACTER = new RegExp(INVISIBLE, 'gu');
const ESCAPED_CODE_POINT = /⟦U\+(10[\dA-F]{4}|[\dA-F]{4,5})⟧/g;

/** Splitting by this puts each invisible character at an odd index. */
export const INVISIBLE_SEPARATOR = new RegExp(`(${INVISIBLE})`, 'u');

export function formatCodePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

export function countInvisible(text: string): number {
  return text.match(INVISIBLE_CHARACTER)?.length ?? 0;
}

/** Writes each invisible character as `⟦U+200B⟧`, and leaves such codes as they are. */
export function escapeInvisible(text: string): string {
  return text.replace(INVISIBLE_CHARACTER, (character) => `⟦${formatCodePoint(character)}⟧`);
}

/** Escapes `text` for a text box. `fromEditable` is its exact inverse, even if `text` contains such escapes. */
export function toEditable(text: string): string {
  return escapeInvisible(text.replace(ESCAPED_CODE_POINT, '⟦U+27E6⟧U+$1⟧'));
}

export function fromEditable(text: string): string {
  return text.replace(ESCAPED_CODE_POINT, (_, hex: string) => String.fromCodePoint(Number.parseInt(hex, 16)));
}
