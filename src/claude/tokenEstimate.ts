/** English prose has 4 UTF-8 bytes to a token on 4.x models and 3 on 5.x; a CJK character, of 3 bytes, is about one. */
const BYTES_PER_TOKEN = 3;

/** For input, which may be megabytes. Overestimates most text. */
export function estimateTokens(byteCount: number): number {
  return Math.ceil(byteCount / BYTES_PER_TOKEN);
}

function getTokensPerCharacter(character: string): number {
  if (/[a-z ]/i.test(character)) return 0.35;
  // Digits, punctuation, and alphabets such as Cyrillic; then CJK and Indic scripts; then emoji.
  if (character < '\u0800') return 0.48;
  return character.length === 1 ? 1.3 : 2.5;
}

/** For output, whose price justifies a weight for each class of character. Each delta holds at least one token. */
export function estimateDeltaTokens(text: string): number {
  let tokenCount = 0;
  for (const character of text) tokenCount += getTokensPerCharacter(character);
  return Math.max(tokenCount, 1);
}
