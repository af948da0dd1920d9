// Diacritics, Hebrew and Arabic vowel signs, and invisible joiners. Indic and Thai marks are letters, and are kept.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670]|[\u00ad\u0640\ufeff]|\u200d/g;
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
  ى: 'ي',
  ی: 'ي',
  ک: 'ك',
  ة: 'ه',
};
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Folds the case, diacritics and letter variants of `text` for search. Punctuation and whitespace are kept. */
export function foldText(text: string): string {
  // Without a separator, NFKD turns 10²³ into 1023.
  return text
    .replace(/\d(?=\p{No})/gu, '$& ')
    .normalize('NFKD')
    .toLowerCase()
    .replace(OPTIONAL_MARKS, '')
    .normalize('NFC')
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter] ?? letter);
}
