import type { CitationFlag, UncheckedSentence } from '../../report/schema.ts';
import { hasNegatorList, isAboutSources, isAbstention } from './commentary.ts';
import { findMissingDates, parseMonthName } from './dates.ts';
import type { CitedEvidence } from './evidence.ts';
import { findMissingNames } from './names.ts';
import { findMissingNumbers, findStatedNumbers } from './numbers.ts';
import { getBaseTolerance, measureOverlap } from './overlap.ts';
import { findPolarityConflict } from './polarity.ts';
import { findMissingQuotations } from './quotations.ts';
import type { SectionContext, ParsedSentence } from './sentences.ts';
import { joinAdjacentTokens, tokenize } from './tokens.ts';
import { findChangedSigns, findChangedUnits, findMeasurements } from './units.ts';

type CheckFinding = Pick<CitationFlag, 'reason' | 'missing' | 'passage'>;
/** `undefined` means that the sentence passed, or is a label. */
export type CheckResult = CheckFinding | { readonly unchecked: UncheckedSentence['reason'] } | undefined;

const MAX_LISTED_PHRASES = 6;
/** Another passage replaces the cited ones if it lacks at most this share of the sentence and matches this weight. */
const MAX_ALTERNATIVE_MISSING_SHARE = 0.3;
const MIN_ALTERNATIVE_WEIGHT = 1.5;
/** How much lower another passage's missing share must be to flag a sentence that has no other finding. */
const MIN_ALTERNATIVE_GAIN = 0.4;
/** The greatest weight of an uncited sentence that only introduces the text after it. */
const MAX_TRANSITION_WEIGHT = 4.5;

const createFinding = (reason: CitationFlag['reason'], missing: string[]): CheckFinding | undefined =>
  missing.length > 0 ? { reason, missing: [...new Set(missing)] } : undefined;
const joinTexts = (evidence: readonly CitedEvidence[]): string => evidence.map(({ text }) => text).join('\n');

interface CheckContext extends SectionContext {
  /** The missing share above which a sentence is unsupported. */
  readonly tolerance: number;
}

/** Compares the sentences of one section with their passages. */
export class SentenceChecker {
  readonly #context: CheckContext;

  constructor(context: CheckContext) {
    this.#context = context;
  }

  /** `nextCited` is the evidence of the next sentence in the paragraph that cites any. */
  check(sentence: ParsedSentence, nextCited: readonly CitedEvidence[]): CheckResult {
    return sentence.cited.length > 0 ? this.#checkCited(sentence) : this.#checkUncited(sentence, nextCited);
  }

  #checkCited(sentence: ParsedSentence): CheckResult {
    const { locale, question, tolerance } = this.#context;
    const { cited, tokens, body } = sentence;
    if (isAboutSources(body, tokens, locale) && this.#isCommentary(sentence)) {
      return this.#checkValues(sentence, cited, findStatedNumbers(question, locale)) ?? { unchecked: 'commentary' };
    }
    // Translation changes words, names and quotations, and preserves values.
    if (sentence.isCrossLanguage) return this.#checkValues(sentence, cited) ?? { unchecked: 'language' };

    const { missing, missingShare } = measureOverlap(tokens, cited);
    const unsupported = missingShare > tolerance ? joinAdjacentTokens(missing, body).slice(0, MAX_LISTED_PHRASES) : [];
    const finding = this.#checkDetails(sentence, cited) ?? createFinding('unsupported', unsupported);
    const alternative = this.#findAlternative(sentence, finding ? missingShare : missingShare - MIN_ALTERNATIVE_GAIN);
    if (alternative) return { reason: 'wrongPassage', missing: finding?.missing ?? [], passage: alternative.number };
    return finding ?? (missingShare > getBaseTolerance(locale) ? { unchecked: 'paraphrase' } : undefined);
  }

  /** A word such as "documents" describes the subject, not the passages, if a cited passage uses it too. */
  #isCommentary({ cited, tokens }: ParsedSentence): boolean {
    const { missing } = measureOverlap(tokens, cited);
    const missingText = tokens.filter((token) => token.weight === 0 || missing.includes(token)).map(({ text }) => text);
    return isAboutSources(
      missingText.join(/^(?:zh|ja)$/.test(this.#context.locale) ? '' : ' '),
      tokens,
      this.#context.locale,
    );
  }

  #checkUncited(sentence: ParsedSentence, nextCited: readonly CitedEvidence[]): CheckResult {
    const { evidenceIndex, locale, question } = this.#context;
    const { text, body, tokens } = sentence;
    const uncited: CheckFinding = { reason: 'uncited', missing: [] };
    if (sentence.isLabel && !/[.。][*_]+$/.test(sentence.markdown)) return undefined;
    // The writer's own small counts, as in "three groups", are spelled out.
    const hasNewNumber = findMissingNumbers(text, locale, findStatedNumbers(question, locale)).some((number) =>
      /\d/.test(number),
    );
    if (sentence.isLabel)
      return hasNewNumber && this.#checkValues(sentence, evidenceIndex.select()) ? uncited : undefined;

    const questionTokens = tokenize(question, locale);
    const unansweredStems = new Set(
      measureOverlap(questionTokens, evidenceIndex.select()).missing.map(({ stem }) => stem),
    );
    if (isAbstention(body, tokens, unansweredStems, locale)) {
      const values = this.#checkValues(sentence, evidenceIndex.select(), findStatedNumbers(question, locale));
      return hasNewNumber && values ? uncited : { unchecked: 'commentary' };
    }
    if (hasNewNumber || this.#findNames(sentence, nextCited).length > 0) return uncited;
    const weight = tokens.reduce((sum, token) => sum + token.weight, 0);
    const isTransition = (sentence.isLeadIn || nextCited.length > 0) && weight <= MAX_TRANSITION_WEIGHT;
    // Without a word list for its language, a sentence that restates no passage may be an abstention.
    const mayAbstain = (!hasNegatorList(locale) || sentence.isCrossLanguage) && !this.#findAlternative(sentence, 1);
    return isTransition || mayAbstain ? { unchecked: 'commentary' } : uncited;
  }

  /** Checks numbers, dates, units and signs. `extraNumbers` count as stated. */
  #checkValues(
    { text }: ParsedSentence,
    evidence: readonly CitedEvidence[],
    extraNumbers: number[] = [],
  ): CheckFinding | undefined {
    const { locale } = this.#context;
    const claimed = findMeasurements(text, locale);
    const stated = evidence.flatMap(({ measurements }) => measurements);
    return (
      createFinding(
        'number',
        findMissingNumbers(text, locale, [...extraNumbers, ...evidence.flatMap(({ numbers }) => numbers)]),
      ) ??
      createFinding(
        'number',
        findMissingDates(
          text,
          locale,
          evidence.flatMap(({ dates }) => dates),
        ),
      ) ??
      createFinding('unit', findChangedUnits(claimed, stated)) ??
      createFinding('sign', findChangedSigns(claimed, stated, { sentence: text, passages: joinTexts(evidence) }))
    );
  }

  /** Runs every check but the overlap. */
  #checkDetails(sentence: ParsedSentence, evidence: readonly CitedEvidence[]): CheckFinding | undefined {
    const { locale, question } = this.#context;
    const { text, body, tokens } = sentence;
    const sentences = evidence.flatMap((each) => each.sentences);
    return (
      this.#checkValues(sentence, evidence) ??
      createFinding('quotation', findMissingQuotations(text, `${joinTexts(evidence)}\n${question}`)) ??
      createFinding('name', this.#findNames(sentence, evidence)) ??
      createFinding('negation', joinAdjacentTokens(findPolarityConflict(tokens, sentences, locale), body))
    );
  }

  #findNames({ label, body }: ParsedSentence, evidence: readonly CitedEvidence[]): string[] {
    const {
      evidenceIndex: { properNames },
      locale,
      question,
    } = this.#context;
    const isMonthStated = (word: string): boolean =>
      evidence.some(({ dates }) => dates.some(({ month }) => month === parseMonthName(word, locale)));
    const context = { locale, passages: joinTexts(evidence), properNames, question, isMonthStated };
    // A label in title case capitalizes ordinary words.
    const labelNames = label ? findMissingNames(label, context).filter((name) => properNames.has(name)) : [];
    return [...labelNames, ...findMissingNames(body, context)];
  }

  /** Returns the uncited passage that best matches `sentence`, with a missing share of at most `maxMissingShare`. */
  #findAlternative(sentence: ParsedSentence, maxMissingShare: number): CitedEvidence | undefined {
    if (maxMissingShare < 0) return undefined;
    const limit = Math.min(maxMissingShare, MAX_ALTERNATIVE_MISSING_SHARE);
    return this.#context.evidenceIndex
      .select()
      .filter((evidence) => !evidence.isOtherLanguage && !sentence.cited.includes(evidence))
      .map((evidence) => ({ evidence, ...measureOverlap(sentence.tokens, [evidence]) }))
      .filter(({ missingShare, matchedWeight }) => missingShare <= limit && matchedWeight >= MIN_ALTERNATIVE_WEIGHT)
      .toSorted((a, b) => b.matchedWeight - a.matchedWeight)
      .slice(0, 3)
      .find(({ evidence }) => !this.#checkDetails(sentence, [evidence]))?.evidence;
  }
}
