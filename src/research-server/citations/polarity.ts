import { normalizeWord } from '../../report/terms.ts';
import { isImplicitNegator } from './lexicon.ts';
import type { WeightedToken } from './tokens.ts';

/** Pairs of opposite word groups, separated by commas. */
const ANTONYM_LISTS: Record<string, string> = {
  en: `more higher greater larger bigger longer/less fewer lower smaller shorter, most highest largest biggest longest
    maximum/least lowest smallest shortest minimum, high large big/low small, above/below, before earlier/after later,
    increase increases increased increasing rise rises rose rising raise raises raised raising grew growing/decrease
    decreases decreased decreasing fall falls fell falling lowers lowered lowering reduce reduces reduced reducing decline
    declined declining, allow allows allowed permitted/forbid forbids forbidden prohibited banned, won wins winner/lost
    loses loser, success successful succeeded/failure failed, accept accepted approved/reject rejected refused,
    better best/worse worst, faster fastest/slower slowest, hot hotter warm warmer/cold colder cool cooler, older oldest/younger
    youngest, strong stronger/weak weaker, thick dense/thin, north northern/south southern, east eastern/west western,
    male males/female females, positive/negative, true/false, first/last, always/never rarely, common/rare,
    required mandatory/optional, enabled/disabled, include includes included/exclude excludes excluded, public/private,
    same similar/different, inside inner internal/outside outer external, with/without`,
  fr: `plus davantage/moins, hausse augmentation augmente augmenté/baisse diminution diminue diminué déclin, avant/après,
    supérieur supérieure/inférieur inférieure, grand grande/petit petite, long longue/court courte, nord/sud,
    autorisé permis/interdit, gagné victoire/perdu défaite, chaud chaude/froid froide, premier première/dernier dernière,
    nocturne/diurne, mâle/femelle, avec/sans`,
  de: 'mehr größer höher/weniger kleiner niedriger, stieg steigt/sank sinkt, erlaubt/verboten, mit/ohne',
  es: 'más mayor/menos menor, aumenta aumentó/disminuye disminuyó, antes/después, permitido/prohibido, con/sin',
  ar: 'أكبر أكثر أعلى/أصغر أقل أدنى, قبل/بعد, ارتفاع زيادة/انخفاض نقص, الشمالي/الجنوبي',
  zh: '高/低, 大/小, 多/少, 增/减, 升/降, 南/北, 东/西, 厚/薄, 强/弱, 快/慢',
  ja: '高/低, 大/小, 多/少, 増/減, 南/北, 東/西, 厚/薄, 強/弱',
};

const ANTONYMS = new Map(
  Object.entries(ANTONYM_LISTS).map(([locale, list]) => {
    const entries = list.split(',').flatMap((pair) => {
      const groups = pair.split('/').map((group) => group.trim().split(/\s+/).map(normalizeWord));
      return groups.flatMap((synonyms, side) =>
        synonyms.map((word) => [word, { synonyms, opposites: groups[1 - side] ?? [] }] as const),
      );
    });
    return [locale, new Map(entries)];
  }),
);
/** Marks a relation whose operands can be swapped, which reverses the word and keeps the meaning. */
const COMPARISON_WORD = /^(?:than|before|after|above|below|of|to|que?|avant|apres|de|als|من|قبل|بعد|比|より.*)$/;
const NEGATIVE_PREFIX = /^(?:un|non|dis|i[nmlr])(?=.{5})/;
/** The number of content tokens that a negator applies to. */
const SCOPE_LENGTH = 2;
/** The least share of a sentence's weight that a passage's sentence must contain to be compared for polarity. */
const MIN_ALIGNMENT = 0.4;

const isContent = ({ weight }: WeightedToken): boolean => weight > 0;
const collectStems = (tokens: readonly WeightedToken[]): Set<string> => new Set(tokens.map(({ stem }) => stem));

/** Returns the content tokens on each side of `tokens[index]` within its clause, nearest first. */
function getNeighbors(
  tokens: readonly WeightedToken[],
  index: number,
): { before: WeightedToken[]; after: WeightedToken[] } {
  const preceding = tokens.slice(Math.max(0, index - 6), index + 1);
  const following = tokens.slice(index + 1, index + 7);
  const clauseEnd = following.findIndex(({ startsClause }) => startsClause);
  const clauseStart = Math.max(
    0,
    preceding.findLastIndex(({ startsClause }) => startsClause),
  );
  return {
    before: preceding.slice(clauseStart, -1).filter(isContent).toReversed().slice(0, SCOPE_LENGTH),
    after: following
      .slice(0, clauseEnd < 0 ? undefined : clauseEnd)
      .filter(isContent)
      .slice(0, SCOPE_LENGTH),
  };
}

/** Returns each negator of `tokens` with the content tokens that it negates. */
function findNegations(
  tokens: readonly WeightedToken[],
  locale: string,
): { negator: WeightedToken; scope: WeightedToken[] }[] {
  return tokens.flatMap((negator, index) => {
    if (!negator.isNegator) return [];
    const { before, after } = getNeighbors(tokens, index);
    const scope = locale === 'ja' || after.length === 0 ? before : after;
    return scope.length > 0 ? { negator, scope } : [];
  });
}

/** Whether `tokens` state every token of `scope`, and nothing near one of those occurrences may negate it. */
function isAffirmed(scope: readonly WeightedToken[], tokens: readonly WeightedToken[], locale: string): boolean {
  const stems = collectStems(tokens);
  if (!scope.every(({ stem }) => stems.has(stem))) return false;
  const indexes = tokens.flatMap(({ stem }, index) => (stem === scope[0]?.stem ? index : []));
  const radius = locale === 'zh' || locale === 'ja' ? 16 : 10;
  return !indexes.some((index) =>
    tokens
      .slice(Math.max(0, index - radius), index + radius)
      .some(({ word, isNegator }) => isNegator || isImplicitNegator(word, locale) || /^un.{4}|.{4}less$/.test(word)),
  );
}

/** Returns the tokens of `claim` that replace their opposite in `source`, in the same context. */
function findAntonyms(
  claim: readonly WeightedToken[],
  source: readonly WeightedToken[],
  locale: string,
): WeightedToken[] {
  if ([...claim, ...source].some(({ isNegator }) => isNegator)) return [];
  const [claimWords, sourceWords] = [claim, source].map((tokens) => new Set(tokens.map(({ word }) => word)));
  const removePrefix = (word: string): string | undefined =>
    NEGATIVE_PREFIX.test(word) ? word.replace(NEGATIVE_PREFIX, '') : undefined;
  const sourceStems = collectStems(source);
  const isComparison = claim.some(({ word }) => COMPARISON_WORD.test(word));
  const isCloseMatch =
    !isComparison && claim.filter((token) => isContent(token) && !sourceStems.has(token.stem)).length <= 1;
  return claim.filter(({ word }, index) => {
    const { synonyms = [word], opposites = [] as string[] } = ANTONYMS.get(locale)?.get(word) ?? {};
    if (synonyms.some((synonym) => sourceWords?.has(synonym))) return false;
    return source.some((other, otherIndex) => {
      const isOpposite =
        opposites.includes(other.word) || removePrefix(word) === other.word || removePrefix(other.word) === word;
      if (!isOpposite || claimWords?.has(other.word)) return false;
      if (isCloseMatch) return true;
      const [own, theirs] = [getNeighbors(claim, index), getNeighbors(source, otherIndex)];
      // A comparison with swapped operands, such as "B is smaller than A", has its neighbors on the other side.
      return (['before', 'after'] as const).some(
        (side) => own[side][0] && collectStems(theirs[side]).has(own[side][0].stem),
      );
    });
  });
}

/**
 * Compares the polarity of `claim` with that of the `sentences` that match it best. Returns the tokens of `claim`
 * that all of them oppose: through an added negation, a dropped negation or an antonym.
 */
export function findPolarityConflict(
  claim: readonly WeightedToken[],
  sentences: readonly WeightedToken[][],
  locale: string,
): WeightedToken[] {
  const content = claim.filter(isContent);
  const totalWeight = content.reduce((sum, { weight }) => sum + weight, 0);
  const alignments = sentences.map((tokens) => {
    const stems = collectStems(tokens);
    return { tokens, weight: content.reduce((sum, { stem, weight }) => (stems.has(stem) ? sum + weight : sum), 0) };
  });
  const bestWeight = alignments.reduce((best, { weight }) => Math.max(best, weight), 0);
  if (bestWeight === 0 || bestWeight < totalWeight * MIN_ALIGNMENT) return [];

  const conflicts = alignments
    .filter(({ weight }) => weight >= bestWeight * 0.85)
    .map(({ tokens: source }) => {
      const added = findNegations(claim, locale).find(({ scope }) => isAffirmed(scope, source, locale));
      if (added) {
        const span = [added.negator, ...added.scope].map((token) => claim.indexOf(token));
        return claim.slice(Math.min(...span), Math.max(...span) + 1);
      }
      const dropped = findNegations(source, locale).find(
        ({ scope }) =>
          isAffirmed(scope, claim, locale) && source.filter(({ stem }) => stem === scope[0]?.stem).length === 1,
      );
      return dropped
        ? claim.filter(({ stem }) => collectStems(dropped.scope).has(stem))
        : findAntonyms(claim, source, locale);
    });
  return conflicts.every((tokens) => tokens.length > 0) ? (conflicts[0] ?? []) : [];
}
