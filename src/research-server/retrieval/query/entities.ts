import { normalizeForSearch, isUnspaced } from '../../text/normalize.ts';
import { extractKeywords, splitWords } from '../../text/keywords.ts';
import { isStopWord, getStopWordLanguages } from '../../text/stopWords.ts';
import { isInstructionWord } from './instructions.ts';

/** Consecutive words of a query that may be a title. `start` and `end` are word indexes. */
export interface QuerySpan {
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** Capitalization marks it as a name, which that of a sentence's first word does not. */
  readonly isProperName: boolean;
}

export interface TitleMatch<Target> {
  readonly target: Target;
  /** The source's search also returned it for the whole query. */
  readonly isSearchHit: boolean;
}

export interface EntityMatch<Target> {
  readonly span: QuerySpan;
  readonly target: Target;
}

const MAX_SPAN_WORDS = 12;
const MAX_QUERY_WORDS = 60;
const MAX_ENTITIES = 4;

const isCapitalized = (word: string): boolean => /^\p{Lu}/u.test(word);

/** The normalized forms by which `titles` are mentioned: whole, and without a qualifier in parentheses. */
export function getTitleKeys(titles: readonly string[]): Set<string> {
  return new Set(titles.flatMap((title) => [title, title.replace(/ \([^()]*\)$/, '')]).map(toTitleKey));
}

export function toTitleKey(text: string): string {
  const key = normalizeForSearch(text);
  return isUnspaced(key) ? key.replaceAll(' ', '') : key;
}

/** The keys to try for `span`: as typed, then in the singular. */
export function getSpanKeys({ text }: QuerySpan): string[] {
  const key = toTitleKey(text);
  return [...new Set([key, key.replace(/(?<=\p{L}{3})[sx]$/u, ''), key.replace(/(?<=\p{L}{3})e[sn]$/u, '')])];
}

/** The spans of `query` that may be titles, the most probable first. */
export function listSpans(query: string, language: string): QuerySpan[] {
  const text = query.normalize('NFC');
  let offset = 0;
  const words = splitWords(text)
    .slice(0, MAX_QUERY_WORDS)
    .map((word) => {
      const from = text.indexOf(word, offset);
      offset = from + word.length;
      return { word, from, to: offset, isStop: isStopWord(word, language) };
    });
  const spans = words.flatMap((first, start) =>
    words.slice(start, start + MAX_SPAN_WORDS).flatMap((last, length) => {
      const inner = words.slice(start, start + length + 1);
      const isEdgeStop = [first, last].some(({ word, isStop }) => isStop && !isCapitalized(word));
      if (isEdgeStop || inner.every(({ isStop }) => isStop)) return [];
      const spanText = text.slice(first.from, last.to);
      const isQualified = /\([^()]*$/.test(spanText) && text[last.to] === ')';
      const isProperName =
        /^[\p{Lu}\p{N}]/u.test(first.word) &&
        (isQualified || !/^\p{Ll}/u.test(last.word) || length > 1) &&
        inner.some(({ word }, index) => isCapitalized(word) && start + index > 0);
      const lowercaseCount = inner.filter(({ word }) => /^\p{Ll}/u.test(word)).length;
      const priority = (isProperName ? 0 : 1) + (isProperName ? lowercaseCount + length / 10 : length);
      const span = { text: spanText + (isQualified ? ')' : ''), start, end: start + length + 1, isProperName };
      return { span, priority };
    }),
  );
  return spans.sort((a, b) => a.priority - b.priority).map(({ span }) => span);
}

/**
 * Chooses the longest spans that `resolveTitle` knows and that do not overlap, in query order. In a large source
 * nearly every word is a title, so a common noun must be a search hit, and counts only where no proper name does.
 */
export function matchEntities<Target>(
  spans: readonly QuerySpan[],
  resolveTitle: (span: QuerySpan) => TitleMatch<Target> | undefined,
): EntityMatch<Target>[] {
  const matches: EntityMatch<Target>[] = [];
  for (const span of spans.toSorted((a, b) => b.end - b.start - (a.end - a.start))) {
    if (matches.some((other) => other.span.start < span.end && span.start < other.span.end)) continue;
    const match = resolveTitle(span);
    if (!match || matches.some(({ target }) => target === match.target)) continue;
    if (span.isProperName || (match.isSearchHit && !isInstructionWord(span.text))) {
      matches.push({ span, target: match.target });
    }
  }
  const hasProperName = matches.some(({ span }) => span.isProperName);
  return matches
    .filter(({ span }) => !hasProperName || !/^\p{Ll}+$/u.test(span.text))
    .slice(0, MAX_ENTITIES)
    .sort((a, b) => a.span.start - b.span.start);
}

/** The keywords of `query` that say what is asked about the entities called `names`. */
export function getAspectKeywords(query: string, names: readonly string[], language: string): string[] {
  const nameWords = new Set(names.flatMap(splitWords).map(normalizeForSearch));
  const keywords = extractKeywords(query, language).filter((word) => !nameWords.has(normalizeForSearch(word)));
  // The request need not be in the source's language.
  const languages = new Set(keywords.some(isInstructionWord) ? keywords.flatMap(getStopWordLanguages) : []);
  return keywords.filter(
    (word) => !isInstructionWord(word) && ![language, ...languages].some((code) => isStopWord(word, code)),
  );
}

/** The name of the only entity, if the rest of `query` is an instruction. */
export function getBareTopic(
  query: string,
  entities: readonly EntityMatch<unknown>[],
  language: string,
): string | undefined {
  const name = entities.length === 1 ? entities[0]?.span.text : undefined;
  return name && getAspectKeywords(query, [name], language).length === 0 ? name : undefined;
}
