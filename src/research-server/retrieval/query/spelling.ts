import { normalizeForSearch } from '../../text/normalize.ts';
import { splitWords } from '../../text/keywords.ts';

const MIN_WORD_LENGTH = 5;

/** Whether one insertion, deletion, substitution or transposition turns `typed` into `word`. */
function isOneEditAway(typed: string, word: string): boolean {
  if (typed === word) return false;
  let start = 0;
  while (typed[start] === word[start]) start++;
  const [a, b] = [typed.slice(start), word.slice(start)];
  const isTransposition = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || isTransposition;
}

/**
 * Returns `query` with a misspelled word corrected, if it then contains one of `titles` of several words or equals
 * one. `isKnownWord` says whether the source has a normalized word; such a word is never corrected.
 */
export function correctFromTitles(
  query: string,
  titles: readonly string[],
  isKnownWord: (word: string) => boolean,
): string | undefined {
  const suspects = splitWords(query).filter((word) => word.length >= MIN_WORD_LENGTH && !/\d/.test(word));
  for (const title of titles) {
    const titleWords = splitWords(title);
    for (const typed of suspects) {
      const word = titleWords.find((candidate) =>
        isOneEditAway(normalizeForSearch(typed), normalizeForSearch(candidate)),
      );
      // A plural is no misspelling.
      if (
        !word ||
        normalizeForSearch(typed).startsWith(normalizeForSearch(word)) ||
        isKnownWord(normalizeForSearch(typed))
      )
        continue;
      const corrected = query.replace(typed, () => word);
      const isMatch =
        titleWords.length > 1
          ? normalizeForSearch(corrected).includes(normalizeForSearch(title))
          : normalizeForSearch(corrected) === normalizeForSearch(title);
      if (isMatch) return corrected;
    }
  }
  return undefined;
}
