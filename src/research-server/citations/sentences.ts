import { findCitations } from '../../report/markers.ts';
import { findClaims, stripInlineMarkup, type CitedClaim } from './claims.ts';
import type { CitedEvidence, EvidenceIndex } from './evidence.ts';
import { isOtherLanguage } from './languageMatch.ts';
import { removeMarkers } from './markers.ts';
import { tokenize, type WeightedToken } from './tokens.ts';

/** A claim, analyzed for comparison with its passages. */
export interface ParsedSentence extends CitedClaim {
  readonly markdown: string;
  /** Plain text without markers. */
  readonly text: string;
  /** The emphasized prefix of `**Size:** It is small`, or an empty string. */
  readonly label: string;
  /** `text` without `label`. */
  readonly body: string;
  /** The tokens of `body`. */
  readonly tokens: WeightedToken[];
  readonly cited: CitedEvidence[];
  /** The sentence or a cited passage is not in the report's language. */
  readonly isCrossLanguage: boolean;
}

export interface SectionContext {
  readonly evidenceIndex: EvidenceIndex;
  readonly locale: string;
  /** The report's topic and, for a follow-up, its question. */
  readonly question: string;
}

const LABEL_PREFIX = /^(\*{1,3}|_{1,2})[^*_\n]{1,60}(?:[:：]\1|\1 ?[:：—–])/;

const toPlainText = (markdown: string): string => stripInlineMarkup(removeMarkers(markdown));

/** Splits `sectionMarkdown`, whose markers are normalized, into sentences. */
export function parseSentences(
  sectionMarkdown: string,
  { evidenceIndex, locale, question }: SectionContext,
): ParsedSentence[] {
  const questionStems = new Set(tokenize(question, locale).map(({ stem }) => stem));
  return findClaims(sectionMarkdown).map((claim) => {
    const markdown = sectionMarkdown.slice(claim.start, claim.end);
    const label = LABEL_PREFIX.exec(markdown)?.[0] ?? '';
    const body = toPlainText(markdown.slice(label.length));
    const cited = evidenceIndex.select(findCitations(markdown).map(({ number }) => number));
    // A name from the question needs no passage, so its absence does not lower the overlap.
    const isExemptName = ({ text, stem }: WeightedToken): boolean =>
      /^\p{Lu}/u.test(text) && questionStems.has(stem) && !cited.some(({ stems }) => stems.has(stem));
    return {
      ...claim,
      markdown,
      text: toPlainText(markdown),
      label: toPlainText(label),
      body,
      tokens: tokenize(body, locale).map((token) => (isExemptName(token) ? { ...token, weight: 0 } : token)),
      cited,
      isCrossLanguage: cited.some((evidence) => evidence.isOtherLanguage) || isOtherLanguage(body, locale),
    };
  });
}
