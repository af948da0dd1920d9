import { createLexicon, isImplicitNegator } from './lexicon.ts';
import type { WeightedToken } from './tokens.ts';

/** Nouns for the passages, in the languages that have a negator list. */
const SOURCE_NOUN =
  /(?<!\p{L})(?:passages?|excerpts?|extracts?|sources|(?:another|other) source|(?:the|this|your|la|cette) question|documents|documentation|(?:the|this|provided|supplied|available) (?:material|texts?|information)|extraits?|textes|passagen|quellen|auszüge|abschnitte|texte|pasajes|fragmentos|fuentes|textos|passaggi|brani|fonti|passagens|trechos|fontes|fragmenten|bronnen)(?!\p{L})|отрывк|фрагмент|источник|[资資]料|段落|材料|文中|原文|文章|抜粋|パッセージ|出典|مقاطع|المقطع|المصادر|النصوص|الفقرات|مقتطفات/iu;
/** Words for stating something, which describe the passages in "The price is not mentioned". */
const REPORTING_WORD =
  /(?<!\p{L})(?:stated|mentioned|specified|given|provided|covered|discussed|addressed|described|explained|information|details?|say|mention|specify|answer(?:ed)?|fournie?s?|précis(?:ée?s?|ent)|mentionn(?:ée?s?|ent)|indiqu(?:ée?s?|ent)|répondre|erwähnt|genannt|angaben?|información|mencionan?)(?!\p{L})|提及|提到|[说說]明|信息|回答|記載|記述|言及|情報|معلومات|تذكر|يذكر/iu;
const isLimiter = createLexicon({
  en: 'would silent unclear insufficient',
  fr: 'faudrait uniquement',
  de: 'lediglich',
  zh: '需',
});
const MIN_QUESTION_ECHO = 0.5;

export const hasNegatorList = (locale: string): boolean => /^(?:en|fr|de|es|it|pt|nl|ru|ar|zh|ja)$/.test(locale);

const hasLimitation = (tokens: readonly WeightedToken[], locale: string): boolean =>
  tokens.some(({ word, isNegator }) => isNegator || isImplicitNegator(word, locale) || isLimiter(word, locale));

/** Whether `text` names the passages and says what they lack, as in "The passages do not give a date". */
export function isAboutSources(text: string, tokens: readonly WeightedToken[], locale: string): boolean {
  return SOURCE_NOUN.test(text) && hasLimitation(tokens, locale);
}

/**
 * Whether the uncited sentence `text` declines to answer: it is negative, and it names the passages, uses a reporting
 * word, or repeats the words of the question that no passage contains (`unansweredStems`).
 */
export function isAbstention(
  text: string,
  tokens: readonly WeightedToken[],
  unansweredStems: ReadonlySet<string>,
  locale: string,
): boolean {
  if (isAboutSources(text, tokens, locale)) return true;
  const stems = new Set(tokens.map(({ stem }) => stem));
  const echoCount = [...unansweredStems].filter((stem) => stems.has(stem)).length;
  const echoesQuestion = echoCount > 0 && echoCount >= unansweredStems.size * MIN_QUESTION_ECHO;
  return tokens.some(({ isNegator }) => isNegator) && (REPORTING_WORD.test(text) || echoesQuestion);
}
