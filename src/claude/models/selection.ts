import type { ModelCriteria, ModelSelection } from '../../sampling/provider.ts';
import type { ModelPreferences } from '../../sampling/request/types.ts';
import type { ClaudeModel } from './modelTable.ts';

type FindModel = (id: string) => ClaudeModel | undefined;

const DEFAULT_MODEL_LINES = ['sonnet', 'haiku', 'opus'];
/** The difference between `intelligencePriority` and the higher other priority that selects Opus or, negated, Haiku. */
const OPUS_THRESHOLD = 0.45;
const TOP_TIER_THRESHOLD = 0.95;

function getHintNames({ hints = [] }: ModelPreferences): string[] {
  return hints.flatMap(({ name }) => name?.trim() || []);
}

function rankModelLines({ costPriority = 0, speedPriority = 0, intelligencePriority = 0 }: ModelPreferences): string[] {
  const intelligenceBias = intelligencePriority - Math.max(costPriority, speedPriority);
  if (intelligenceBias >= TOP_TIER_THRESHOLD) return ['fable', 'opus', ...DEFAULT_MODEL_LINES];
  if (intelligenceBias >= OPUS_THRESHOLD) return ['opus', ...DEFAULT_MODEL_LINES];
  return intelligenceBias <= -OPUS_THRESHOLD ? ['haiku', ...DEFAULT_MODEL_LINES] : DEFAULT_MODEL_LINES;
}

/** The models with a known price, if any, since the budget is exact only for those. */
function preferKnownPrice(models: readonly ClaudeModel[]): readonly ClaudeModel[] {
  const priced = models.filter(({ isPriceAssumed }) => !isPriceAssumed);
  return priced.length > 0 ? priced : models;
}

function selectByPriorities(models: readonly ClaudeModel[], preferences: ModelPreferences): ClaudeModel | undefined {
  const candidates = preferKnownPrice(models);
  const newestOfLines = rankModelLines(preferences).map((line) => candidates.find((model) => model.line === line));
  return newestOfLines.find((model) => model !== undefined) ?? candidates[0];
}

/** The exact match for `hint`, or else all substring matches, as MCP specifies. */
function findModelsByHint(hint: string, models: readonly ClaudeModel[], findModel: FindModel): ClaudeModel[] {
  const part = hint.toLowerCase().replaceAll(/[. ]/g, '-');
  // `sonnet-5` is a substring, which 5.6 matches too; `claude-sonnet-5` is an id.
  const exactId = part.includes('claude') ? findModel(part)?.shortId : undefined;
  const exact = models.filter(({ shortId }) => shortId === exactId);
  return exact.length > 0
    ? exact
    : models.filter(({ id, shortId }) => shortId.includes(part) || id.toLowerCase().includes(part));
}

function findModelsByLine(hint: string, models: readonly ClaudeModel[]): ClaudeModel[] {
  return models.filter(({ line }) => line !== undefined && hint.toLowerCase().includes(line));
}

/** Applies the server's hints in order, and then its priorities. Returns `undefined` if no model is allowed. */
export function selectByPreferences(
  models: readonly ClaudeModel[],
  findModel: FindModel,
  { preferences, allowExpensiveModels }: ModelCriteria,
): ClaudeModel | undefined {
  const allowed = models.filter(({ line = '' }) => allowExpensiveModels || DEFAULT_MODEL_LINES.includes(line));
  for (const hint of getHintNames(preferences)) {
    const model =
      selectByPriorities(findModelsByHint(hint, allowed, findModel), preferences) ??
      preferKnownPrice(findModelsByLine(hint, allowed))[0];
    if (model) return model;
  }
  return selectByPriorities(allowed, preferences);
}

export function toSelection(
  model: ClaudeModel,
  findModel: FindModel,
  preferences: ModelPreferences,
): ModelSelection<ClaudeModel> {
  const [firstHint] = getHintNames(preferences);
  const isReplaced = firstHint !== undefined && findModelsByHint(firstHint, [model], findModel).length === 0;
  return isReplaced ? { model, replacedHint: firstHint } : { model };
}
