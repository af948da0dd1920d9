import type { Chunk, ChunkedDocument } from '../document.ts';
import { normalizeForSearch, isUnspaced } from '../../text/normalize.ts';
import { splitWords } from '../../text/keywords.ts';
import { isStopWord } from '../../text/stopWords.ts';

/** A name in a passage, which may lead to another passage. */
export interface Mention {
  readonly text: string;
  /** The title that the name links to. */
  readonly linkTarget?: string;
}

const MAX_MENTIONS = 40;
const NAME_WORD = String.raw`\p{Lu}(?:\.|[\p{L}\p{M}\p{N}]*(?:['’-][\p{L}\p{M}]{2,})*)`;
/** Capitalized words, with up to two short particles between them, as in "Ermengarde of Tours". */
const NAME = new RegExp(
  String.raw`(?<![\p{L}\p{N}])${NAME_WORD}(?:\s(?:\p{Ll}{1,3}\s){0,2}${NAME_WORD})*(?: \d{1,4}\b)?`,
  'gu',
);
const PARTICLES = /\s(?:\p{Ll}{1,3}\s)+/u;
const QUOTED_OR_IDENTIFIER =
  /(?<=["“«「《`])[^"“”«»「」《》`\n]{3,60}(?=["”»」》`])|\b[A-Za-z]+(?:[_-]\d+|(?:_[A-Za-z\d]+)+)\b/g;

/** A name, and the shorter names inside it: "Attlee of the Labour Party" may be one name or two. */
function splitName(name: string, language: string): string[] {
  const parts = [name, ...name.split(/\s(?:and|by|in|on|at|to|is|was|as|for|et|und)\s/), ...name.split(PARTICLES)];
  return parts.flatMap((part) => {
    const words = part.replace(/ \d+$/, '').split(/\s/);
    const isFirstOptional = words.length > 2 || isStopWord(words[0] ?? '', language);
    const suffixes = isFirstOptional ? [words.slice(1).join(' '), words.slice(-2).join(' ')] : [];
    return [part, words.join(' '), ...suffixes].filter((text) => /^\p{Lu}/u.test(text) && !isStopWord(text, language));
  });
}

/** Scripts without capitals mark no names, so every longer word is a candidate, and document frequency decides. */
function findUncasedWords(text: string): string[] {
  const uncased = text.replace(/[^\p{Lo}\p{Lm}\p{M}]+/gu, ' ');
  return splitWords(uncased).filter((word) => word.length >= (isUnspaced(word) ? 3 : 5));
}

/** The links, proper names, quoted titles and identifiers of `chunk`, each once. */
export function findMentions({ text }: Chunk, { getLinks }: ChunkedDocument, language: string): Mention[] {
  const linked = [...(getLinks?.() ?? [])]
    .filter(([label]) => text.includes(label))
    .map(([label, linkTarget]) => ({ text: label, linkTarget }));
  const names = [
    ...(text.match(NAME) ?? []).flatMap((name) => splitName(name, language)),
    ...(text.match(QUOTED_OR_IDENTIFIER) ?? []),
    ...findUncasedWords(text),
  ];
  const mentions = new Map<string, Mention>();
  for (const mention of [...linked, ...names.map((name) => ({ text: name }))]) {
    const key = normalizeForSearch(mention.text);
    if (key.length > 2 && !mentions.has(key)) mentions.set(key, mention);
  }
  return [...mentions.values()].slice(0, MAX_MENTIONS);
}

/** The runs of capitalized words in `query`, without its first word, whose capital says nothing. */
export function findProperNames(query: string): string[] {
  return (query.replace(/^\S+/, '').match(NAME) ?? []).flatMap((name) => name.split(PARTICLES));
}
