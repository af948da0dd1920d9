import { simplifyHan } from './simplifyHan.ts';

/** A word, or one Han character, with its offsets in the text. */
export interface Term {
  readonly start: number;
  readonly end: number;
  /** In lower case, without accents. */
  readonly word: string;
  /** Equal for most inflections and derivations of a word. */
  readonly stem: string;
}

const SOUTHEAST_ASIAN = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const TOKEN = new RegExp(
  [
    String.raw`\p{sc=Han}|\p{sc=Hiragana}+|[\p{sc=Katakana}ー]+|([${SOUTHEAST_ASIAN}]+)|\p{Nd}+(?:[.,]\p{Nd}+)*`,
    String.raw`(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}${SOUTHEAST_ASIAN}])[\p{L}\p{M}])+(?:['’]t\b)?`,
  ].join('|'),
  'gu',
);
const DIACRITICS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]|\u0640/g;
const STEM_LENGTH = 5;
const FULL_WEIGHT_LENGTH = 7;
const HAN_WEIGHT = 0.4;
const wordSegmenter = new Intl.Segmenter('und', { granularity: 'word' });

export function normalizeWord(word: string): string {
  if (/^[\w']*$/.test(word)) return word.toLowerCase();
  return simplifyHan(word.normalize('NFKD').toLowerCase().replace(DIACRITICS, '').normalize('NFC').replace('’', "'"));
}

/** Removes clitics, endings and long vowels, which leaves an approximation of the root. */
function stemArabic(word: string): string {
  return word
    .replace(/^(?:[وف]?[بك]?ال|[وف]?لل|[وفبل](?=.{4}))(?=.{2})/, '')
    .replace(/(?<=.{3})(?:ها|هم|ات|ون|ين|ان|ية|[ةهت])$/, '')
    .replace(/^[يتم](?=.{3})/, '')
    .replace(/(?<=.)[اويىة]/g, '');
}

function stemWord(word: string): string {
  if (/^\p{Nd}/u.test(word)) return word.replace(/[.,]/g, '');
  if (/^\p{sc=Arabic}/u.test(word)) return stemArabic(word);
  if (/^\p{sc=Hangul}/u.test(word)) return word.slice(0, 2);
  return word
    .replace(/^[והבלמשכ]{1,2}(?=.{3})/, '')
    .replace(/(?<=.{3})(?:ing|ians?|ie[sd]|e[sdr]s?|(?<=.{4})ly|(?<!s)s|[aeiouyаеиоуыяь]{1,2})$/, '')
    .replace(/(?<=..)(\p{L})\1$/u, '$1')
    .slice(0, STEM_LENGTH);
}

/** Estimates how informative a term is, from 0 to 1. Its length approximates its rarity, with no frequency table. */
export function getTermWeight({ word }: Term): number {
  if (/^\p{sc=Han}/u.test(word)) return HAN_WEIGHT;
  if (word.length === 1 || /^\p{sc=Hiragana}/u.test(word)) return 0;
  return Math.min(1, word.length / FULL_WEIGHT_LENGTH);
}

/** Splits `text` in any script into terms. */
export function findTerms(text: string): Term[] {
  const terms: Term[] = [];
  for (const { 0: token, 1: unspacedRun, index: offset } of text.matchAll(TOKEN)) {
    for (const { segment, index } of unspacedRun ? wordSegmenter.segment(token) : [{ segment: token, index: 0 }]) {
      const word = normalizeWord(segment);
      terms.push({ start: offset + index, end: offset + index + segment.length, word, stem: stemWord(word) });
    }
  }
  return terms;
}
