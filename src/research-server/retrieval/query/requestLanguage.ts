import { toWikiLanguage } from '../../../common/wikiLanguage.ts';
import { splitWords } from '../../text/keywords.ts';
import { validateLanguage } from '../../text/language.ts';
import { detectScript } from '../../text/writingSystems.ts';
import { getStopWordLanguages } from '../../text/stopWords.ts';
import { getInstructionLanguages, isInstructionWord, isQuestion } from './instructions.ts';

export interface RequestLanguage {
  /** A wiki language code. */
  readonly language: string;
  /** An ISO 15924 code, for a language that is written in several scripts. */
  readonly script?: string;
}

/** A script and the languages that use it, the most common first. Kana precedes Han, which Japanese also uses. */
const SCRIPT_LANGUAGES: [RegExp, string[]][] = [
  [/[\p{sc=Hiragana}\p{sc=Katakana}]/u, ['ja']],
  [/\p{sc=Hangul}/u, ['ko']],
  [/\p{sc=Han}/u, ['zh', 'ja']],
  [/\p{sc=Thai}/u, ['th']],
  [/\p{sc=Hebrew}/u, ['he', 'yi']],
  [/\p{sc=Greek}{3}/u, ['el']],
  [/\p{sc=Devanagari}/u, ['hi', 'mr', 'ne']],
  [/[پچژگکی]/u, ['fa', 'ur']],
  [/\p{sc=Arabic}/u, ['ar', 'fa', 'ur']],
  [/[ђћџљњј]/iu, ['sr', 'mk']],
  [/[іїєґ]/iu, ['uk', 'be', 'kk']],
  [/\p{sc=Cyrillic}/u, ['ru', 'uk', 'bg', 'sr', 'mk', 'be', 'kk']],
];
/** One function word is as likely to be part of a name, as in "Tour de France". */
const MIN_VOTES = 2;

/** "The Lord of the Rings" is a title, and says nothing about the language of the user who types it. */
function isTitle(text: string): boolean {
  const contentWords = splitWords(text).filter((word) => getStopWordLanguages(word).length === 0);
  const isName = (word: string): boolean => /^\p{Lu}/u.test(word) && !isInstructionWord(word);
  return !isQuestion(text) && contentWords.length > 1 && contentWords.every(isName);
}

/** The language that `text` is typed in. `fallback` wins a tie, and is the result for a bare name. */
function detectLanguage(text: string, fallback: string): string {
  const words = [...new Set(splitWords(text))];
  const votes = new Map<string, number>();
  for (const [position, word] of isTitle(text) ? [] : words.entries()) {
    // A capital inside a sentence marks a name or a title, which may be in any language.
    if (position > 0 && /^\p{Lu}/u.test(word)) continue;
    const isOpening = position === 0 && words.length > 1;
    const instructionVotes = getInstructionLanguages(word).flatMap((code) => (isOpening ? [code, code] : code));
    const stopWordVotes = getStopWordLanguages(word).flatMap((code) =>
      isOpening && text.endsWith('?') ? [code, code] : code,
    );
    for (const code of [...stopWordVotes, ...instructionVotes]) votes.set(code, (votes.get(code) ?? 0) + 1);
  }
  const [best, count = 0] = [...votes].sort((a, b) => b[1] - a[1])[0] ?? [];
  const scriptLanguages = SCRIPT_LANGUAGES.find(([pattern]) => pattern.test(text))?.[1];
  const isNativeScript = !best || count < MIN_VOTES || SCRIPT_LANGUAGES.some(([, codes]) => codes.includes(best));
  if (scriptLanguages && isNativeScript)
    return scriptLanguages.includes(fallback) ? fallback : (scriptLanguages[0] ?? fallback);
  return best && count >= MIN_VOTES && count > (votes.get(fallback) ?? 0) ? best : fallback;
}

/**
 * The language to answer `text` in: `language` if the user chose one, else the one that it is typed in, else that
 * of `locale`, the client's display language. Throws `badLanguage` for a code that is not valid.
 */
export function resolveRequestLanguage(text: string, language: string | undefined, locale = 'en'): RequestLanguage {
  const code =
    language === undefined
      ? detectLanguage(
          text.replace(/https?:\/\/\S+/g, ''),
          validateLanguage(toWikiLanguage(locale).replace(/[-_].*/, '')),
        )
      : validateLanguage(language);
  const script = detectScript(text, code, [language, locale]);
  return { language: code, ...(script && { script }) };
}
