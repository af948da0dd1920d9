import { normalizeForSearch } from '../text/normalize.ts';
import { isStopWord } from '../text/stopWords.ts';

import { parseNumberWord } from './numberWords.ts';

const CAPITALIZED_RUN = /(?<![\p{LC}\p{M}\p{N}])\p{Lu}[\p{LC}\p{M}]*(?:[ -]\p{Lu}[\p{LC}\p{M}]*){0,8}/gu;
const NOT_NAMES = new Set([
  'TV',
  'PC',
  'CEO',
  'BC',
  'BCE',
  'AD',
  'CE',
  'Bros',
  'Inc',
  'Ltd',
  'Mr',
  'Mrs',
  'Dr',
  'St',
  'Mt',
]);
/** These languages capitalize every noun, so capitalization does not identify a name. */
const NOUN_CAPITALIZING_LOCALES = new Set(['de', 'lb']);

/** English toponyms and demonyms that share no stem. */
const DEMONYM_GROUPS =
  `france french, netherlands holland dutch, spain spanish, greece greek, switzerland swiss, denmark danish,
  poland polish, ireland irish, wales welsh, scotland scottish scots, england english, finland finnish, norway norwegian,
  portugal portuguese, uk britain british, us usa america american, ussr soviet, mars martian, moon lunar, sun solar`
    .split(',')
    .map((names) => names.trim().split(' '));

/** Returns the other names of the places and peoples that `text` mentions, such as "dutch" for "Netherlands". */
export function findDemonyms(text: string): string[] {
  const words = new Set(normalizeForSearch(abbreviateCountries(text)).split(' '));
  return DEMONYM_GROUPS.filter((names) => names.some((name) => words.has(name))).flat();
}

const abbreviateCountries = (text: string): string =>
  text
    .replace(/United (?:States|Kingdom)|U\.[SK]\./g, (name) => name.replace(/[^A-Z]/g, ''))
    .replaceAll('Soviet Union', 'Soviet');

function getCommonPrefixLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** "Italy" matches "Italian", and "Марс" "Марса", but "Austria" does not match "Australia". */
function isFormOf(name: string, word: string): boolean {
  const shared = getCommonPrefixLength(name, word);
  return (
    name === word ||
    (shared >= 4 &&
      Math.min(name.length, word.length) - shared <= 2 &&
      Math.max(name.length, word.length) - shared <= 3)
  );
}

/** The capitalized words of a report's passages that never come in lower case there. */
export function findProperNames(passages: string): Set<string> {
  const common = new Set(passages.match(/(?<![\p{L}\p{M}])\p{Ll}[\p{L}\p{M}]*/gu));
  const inner = passages.match(/(?<=[\p{Ll},] )\p{Lu}[\p{L}\p{M}]*/gu) ?? [];
  return new Set(inner.filter((word) => !common.has(word.toLowerCase())));
}

/** Whether `passages` contain `name`, and never as a later word of a longer name. */
function isStandaloneName(name: string, passages: string): boolean {
  const runs = (passages.match(CAPITALIZED_RUN) ?? []).map((run) => run.split(/[ -]/));
  const occurrences = runs.filter((run) => run.includes(name));
  return occurrences.length > 0 && occurrences.every((run) => run.length === 1);
}

export interface NameContext {
  readonly locale: string;
  /** The cited passages, with their titles and headings. */
  readonly passages: string;
  readonly properNames: ReadonlySet<string>;
  /** The user's question. Its names need no passage. */
  readonly question: string;
  readonly isMonthStated: (word: string) => boolean;
}

/** Capitalized words that the cited passages have in no form. */
export function findMissingNames(
  sentence: string,
  { locale, passages, properNames, question, isMonthStated }: NameContext,
): string[] {
  const words = [...new Set(normalizeForSearch(abbreviateCountries(`${passages}\n${question}`)).split(' '))];
  const initials = (passages.match(/\p{Lu}/gu) ?? []).join('');
  const isStated = (name: string): boolean => {
    const folded = normalizeForSearch(name);
    if (
      name.length === 1 ||
      NOT_NAMES.has(name) ||
      isStopWord(name, locale) ||
      parseNumberWord(name, locale) ||
      isMonthStated(name)
    )
      return true;
    if (/^\p{Lu}+s?$/u.test(name) && initials.includes(name.replace(/s$/, ''))) return true;
    const forms = [
      folded,
      folded.replace(/s$/, ''),
      folded.replace(/(?:ish|ian|ese)$/, 's'),
      ...(DEMONYM_GROUPS.find((names) => names.includes(folded)) ?? []),
    ];
    return forms.some((form) => words.some((word) => isFormOf(form, word)));
  };

  const text = abbreviateCountries(sentence);
  return [...text.matchAll(CAPITALIZED_RUN)].flatMap(({ 0: run, index }) => {
    const names = run.split(/[ -]/);
    const opensClause = /(?:^|[:|.!?"“«(—–])[\s\d.]*$/.test(text.slice(Math.max(0, index - 12), index));
    const isCertain = (name: string, position: number): boolean => {
      if (/^\p{Lu}{2,}$/u.test(name)) return true;
      if (NOUN_CAPITALIZING_LOCALES.has(locale))
        return properNames.has(name) && position > (opensClause ? 1 : 0) && !run.includes('-');
      return position > 0 || !opensClause || properNames.has(name);
    };
    const missing = names.filter((name, position) => isCertain(name, position) && !isStated(name));
    // "Marie Curie" expands a passage's "Curie", but contradicts its "Pierre Curie".
    const surname = names.at(-1) ?? '';
    const isExpansion = missing.length > 0 && !missing.includes(surname) && isStandaloneName(surname, passages);
    return isExpansion ? [] : missing;
  });
}
