import { normalizeForSearch, isUnspaced } from './normalize.ts';
import { isStopWord } from './stopWords.ts';

const MAX_KEYWORDS = 40;
const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:(?<=[a-z])(?:\+\+|#))?/giu;
const segmenter = new Intl.Segmenter('und', { granularity: 'word' });

export function splitWords(text: string): string[] {
  return (text.normalize('NFC').match(WORD) ?? []).flatMap((word) =>
    isUnspaced(word) ? Array.from(segmenter.segment(word), ({ segment }) => segment) : word,
  );
}

/** The distinct words of `text` that are not stop words. Past `MAX_KEYWORDS`, the most frequent are kept. */
export function extractKeywords(text: string, language: string): string[] {
  const words = splitWords(text);
  const isAcronym = (word: string): boolean => /^\p{Lu}{2,}$/u.test(word) && /\p{Ll}/u.test(text);
  const contentWords = words.filter((word) => isAcronym(word) || !isStopWord(word, language));

  const counts = new Map<string, { word: string; count: number }>();
  for (const word of contentWords.length > 0 ? contentWords : words) {
    const entry = counts.get(normalizeForSearch(word)) ?? { word, count: 0 };
    entry.count += 1;
    counts.set(normalizeForSearch(word), entry);
  }
  const entries = [...counts.values()];
  if (entries.length > MAX_KEYWORDS) entries.sort((a, b) => b.count - a.count);
  return entries.slice(0, MAX_KEYWORDS).map(({ word }) => word);
}

/** Removes the article and prepositions that Arabic attaches to a word. */
export function removeArabicPrefix(word: string): string {
  return word.replace(/^(?:[وفبك]?ال|لل)(?=.{3})/, '');
}

/** Variants of `word` without common affixes, for a search engine that has no stemmer for its language. */
export function getWordVariants(word: string): string[] {
  if (/\p{sc=Arabic}/u.test(word)) return [removeArabicPrefix(word), `ال${removeArabicPrefix(word)}`];
  if (/^[והבלמשכ]\p{sc=Hebrew}{4}/u.test(word)) return [word.slice(1)];
  return /^(?:\p{sc=Hangul}{3}|\p{sc=Cyrillic}{5})/u.test(word) ? [word.slice(0, -1)] : [];
}
