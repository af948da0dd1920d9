import { findTerms } from '../../report/terms.ts';
import { isStopWord } from '../text/stopWords.ts';

const LATIN_LOCALES = ['en', 'fr', 'de', 'es', 'it', 'pt', 'nl'];
/** ISO 15924 codes that are not Unicode script names. */
const COMPOSITE_SCRIPTS: Record<string, string[]> = {
  Hans: ['Han'],
  Hant: ['Han'],
  Jpan: ['Han', 'Hira', 'Kana'],
  Kore: ['Hang', 'Han'],
};
const MIN_SCRIPT_SHARE = 0.25;

function createScriptPattern(locale: string): RegExp | undefined {
  const { script } = new Intl.Locale(locale).maximize();
  if (!script) return undefined;
  try {
    return new RegExp((COMPOSITE_SCRIPTS[script] ?? [script]).map((name) => `^\\p{scx=${name}}`).join('|'), 'u');
  } catch {
    // The locale's script is not in this runtime's Unicode version.
    return undefined;
  }
}

/**
 * Whether `text` is evidently not in the language `locale`, by its script or its stop words. Workspace documents
 * declare no language, and a model may answer in another language than the requested one.
 */
export function isOtherLanguage(text: string, locale: string): boolean {
  const words = findTerms(text).flatMap(({ word }) => (/^\p{L}/u.test(word) ? word : []));
  const countWords = (pattern: RegExp): number => words.filter((word) => pattern.test(word)).length;
  const scriptPattern = createScriptPattern(locale);
  if (scriptPattern && countWords(scriptPattern) < words.length * MIN_SCRIPT_SHARE) return true;
  const kanaShare = countWords(/^\p{sc=Hiragana}/u) / words.length;
  if (locale === 'zh') return kanaShare > 0.1;
  if (locale === 'ja') return kanaShare === 0 && /[的是了们們]/.test(text) && words.length > 15;

  const distinctWords = [...new Set(words)].filter((word) => word.length > 1 && word.length <= 5);
  const countStopWords = (candidate: string): number =>
    distinctWords.filter((word) => isStopWord(word, candidate)).length;
  const ownCount = countStopWords(locale);
  if (
    LATIN_LOCALES.some(
      (candidate) => countStopWords(candidate) >= 2 * ownCount + (LATIN_LOCALES.includes(locale) ? 2 : 5),
    )
  )
    return true;
  // Prose in a language without a stop word list: accented letters, and almost no stop word of `locale`.
  return (
    LATIN_LOCALES.includes(locale) &&
    ownCount <= 2 &&
    (text.match(/(?![a-z])\p{Ll}/gu)?.length ?? 0) > Math.max(2, words.length / 8) &&
    words.length > 8 * ownCount + 5
  );
}
