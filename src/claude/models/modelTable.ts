import type { ModelChoice } from '../../sampling/record.ts';
import { parseModelId, type ModelId } from './modelId.ts';

/** The `thinking.type` that turns thinking off, or `never`. */
export type ThinkingOff = 'disabled' | 'between_tools' | 'never';

export interface ClaudeModel extends ModelChoice, ModelId {
  readonly thinkingOff: ThinkingOff;
  readonly takesEffort: boolean;
  readonly supportsForcedTool: boolean;
  readonly maxInputTokens: number;
  readonly maxOutputTokens: number;
}

/** A Models API entry, as it is cached. A gateway may return only `id`. */
export interface ModelListing {
  readonly id: string;
  readonly name?: string;
  readonly line?: string;
  readonly thinkingOff?: ThinkingOff;
  readonly takesEffort?: boolean;
  readonly maxInputTokens?: number;
  readonly maxOutputTokens?: number;
  /** Milliseconds since the epoch. */
  readonly retiresAt?: number;
}

/** As of 2027-01-02, newest first. Prices are US dollars for a million tokens; the Models API gives none. */
const MODEL_TABLE = new Map<string, [input: number, output: number, thinkingOff: ThinkingOff]>([
  ['claude-sonnet-5-6', [2, 10, 'never']],
  ['claude-opus-5-6', [4, 20, 'never']],
  ['claude-haiku-5-5', [0.1, 0.5, 'disabled']],
  ['claude-fable-5-2', [8, 40, 'never']],
  ['claude-sonnet-5-5', [2, 10, 'between_tools']],
  ['claude-opus-5-5', [4, 20, 'never']],
  ['claude-fable-5-1', [10, 50, 'never']],
  ['claude-sonnet-5', [2, 10, 'disabled']],
  ['claude-opus-5', [5, 25, 'disabled']],
  ['claude-opus-4-8', [5, 25, 'disabled']],
  ['claude-opus-4-7', [5, 25, 'disabled']],
  ['claude-sonnet-4-6', [3, 15, 'disabled']],
  ['claude-opus-4-6', [5, 25, 'disabled']],
  ['claude-opus-4-5', [5, 25, 'disabled']],
  ['claude-haiku-4-5', [1, 5, 'disabled']],
]);

const MAX_INPUT_PRICE = Math.max(...Array.from(MODEL_TABLE.values(), ([input]) => input));
const MAX_OUTPUT_PRICE = Math.max(...Array.from(MODEL_TABLE.values(), ([, output]) => output));

export const TABLE_LISTINGS: readonly ModelListing[] = Array.from(MODEL_TABLE.keys(), (id) => ({
  id,
  retiresAt: id === 'claude-opus-4-5' ? Date.UTC(2027, 0, 22) : undefined,
}));

const TABLE_PRICES = Array.from(MODEL_TABLE, ([id, [input, output]]) => ({
  ...parseModelId(id),
  input,
  output,
})).toSorted((a, b) => b.version - a.version);
/** Allows for a price rise since the table's newest version of a line. */
const NEWER_VERSION_MARGIN = 1.5;
/** Opus cost this many times more before 4.5. */
const EARLY_OPUS_FACTOR = 3;

/** For a model that is not in the table: from the preceding version of its line, else the table's highest prices. */
function assumePrices({ shortId, line, version }: ModelId): [input: number, output: number] {
  const rows = TABLE_PRICES.filter((row) => row.line === line);
  const preceding = version === 0 ? rows[0] : rows.find((row) => row.version <= version);
  const nearest = preceding ?? rows.at(-1);
  if (!nearest || shortId.endsWith('-fast')) return [MAX_INPUT_PRICE, MAX_OUTPUT_PRICE];
  const olderFactor = !preceding && line === 'opus' ? EARLY_OPUS_FACTOR : 1;
  const factor = preceding === rows[0] ? NEWER_VERSION_MARGIN : olderFactor;
  return [nearest.input * factor, nearest.output * factor];
}

function formatModelName(shortId: string): string {
  return shortId
    .replace(/(?<=\d)-(?=\d)/, '.')
    .replaceAll('-', ' ')
    .replaceAll(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

/** Fills the missing fields of `listing` from `MODEL_TABLE` or, for an unknown model, with conservative defaults. */
export function buildModel(listing: ModelListing): ClaudeModel {
  const parsedId = parseModelId(listing.id);
  const { shortId, version } = parsedId;
  const line = listing.line ?? parsedId.line;
  const row = MODEL_TABLE.get(shortId);
  const [inputPrice, outputPrice, thinkingOff] = row ?? [...assumePrices({ ...parsedId, line }), 'never'];
  const isSmaller = shortId.endsWith('-4-5');
  return {
    id: listing.id,
    shortId,
    name: listing.name ?? (row ? formatModelName(shortId) : listing.id),
    line,
    version,
    inputPrice,
    outputPrice,
    isPriceAssumed: !row,
    thinkingOff: listing.thinkingOff ?? thinkingOff,
    takesEffort: listing.takesEffort ?? (row !== undefined && shortId !== 'claude-haiku-4-5'),
    // The Models API does not say. In the table, it is the models whose thinking can be disabled.
    supportsForcedTool: thinkingOff === 'disabled',
    maxInputTokens: listing.maxInputTokens ?? (isSmaller ? 200_000 : 1_000_000),
    maxOutputTokens: listing.maxOutputTokens ?? (isSmaller || !row ? 64_000 : 128_000),
  };
}

export interface TokenCounts {
  readonly input: number;
  readonly output: number;
  readonly cacheWrite?: number;
  readonly cacheRead?: number;
}

/** US dollars. Precis requests no prompt caching, but a gateway may; cache reads use the highest rate, 10%. */
export function calculateCost(
  model: ClaudeModel,
  { input, output, cacheWrite = 0, cacheRead = 0 }: TokenCounts,
): number {
  const hasLongPromptRate = model.line === 'haiku' && (model.version >= 505 || model.version === 0);
  const isLongPromptRate = hasLongPromptRate && input + cacheWrite + cacheRead > 100_000;
  const perMillion = (input + 1.25 * cacheWrite + 0.1 * cacheRead) * model.inputPrice + output * model.outputPrice;
  return ((isLongPromptRate ? 5 : 1) * perMillion) / 1e6;
}
