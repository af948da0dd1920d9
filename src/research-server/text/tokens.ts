// The server has no tokenizer. These rates approximate o200k_base, and overestimate slightly.
const LETTERS_PER_TOKEN: Record<string, number> = { en: 4.5, fr: 3.8, de: 4, es: 3.8, pt: 3.6, it: 3.3, nl: 3.6 };
const OTHER_LATIN_LETTERS_PER_TOKEN = 2.6;

function estimateCharacterTokens(code: number, latinTokensPerLetter: number): number {
  if (code === 0x20) return 0;
  if (code >= 0x30 && code <= 0x39) return 0.7;
  if (code < 0x80) return (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a ? latinTokensPerLetter : 0.8;
  if (code < 0x250 || (code >= 0x1e00 && code < 0x1f00)) return 0.5; // Accented Latin
  if (code >= 0x400 && code < 0x530) return 0.38; // Cyrillic
  if (code >= 0x600 && code < 0x700) return 0.4; // Arabic
  if (code >= 0x370 && code < 0xe80) return 0.47; // Greek, Hebrew, the scripts of India, Thai
  return 0.95;
}

/** Tokens by character code, for each rate of Latin letters. A lookup avoids unpredictable branches. */
const tablesByRate = new Map<number, Float64Array>();
const TABLE_SIZE = 0x2000;

export function estimateTokens(text: string, language: string): number {
  const rate = 1 / (LETTERS_PER_TOKEN[language] ?? OTHER_LATIN_LETTERS_PER_TOKEN);
  let table = tablesByRate.get(rate);
  if (!table) {
    table = new Float64Array(TABLE_SIZE).map((_, code) => estimateCharacterTokens(code, rate));
    tablesByRate.set(rate, table);
  }
  let tokens = 0;
  for (let index = 0; index < text.length; index++) tokens += table[Math.min(text.charCodeAt(index), TABLE_SIZE - 1)]!;
  return Math.ceil(tokens);
}
