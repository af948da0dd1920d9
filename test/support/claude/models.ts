export interface MockModel {
  id: string;
  line: string;
  /** US dollars for a million tokens. */
  input: number;
  output: number;
  /** The `thinking.type` that stops it thinking, if there is one. */
  thinkingOff?: 'disabled' | 'between_tools';
  thinksByDefault: boolean;
  forcedTool: boolean;
  prefill: boolean;
  effort: boolean;
  window: number;
  maxTokens: number;
}

function createModel(name: string, input: number, output: number, thinkingOff?: MockModel['thinkingOff']): MockModel {
  const isOldest = name.endsWith('-4-5');
  return {
    id: `claude-${name}`,
    line: name.slice(0, name.indexOf('-')),
    input,
    output,
    thinkingOff,
    thinksByDefault: /^[a-z]+-5/.test(name),
    forcedTool: thinkingOff === 'disabled',
    prefill: isOldest,
    effort: name !== 'haiku-4-5',
    window: isOldest ? 200_000 : 1_000_000,
    maxTokens: isOldest ? 64_000 : 128_000,
  };
}

/** Newest first. Kept apart from the product's own table, so that each checks the other. */
export const MODELS: readonly MockModel[] = [
  createModel('sonnet-5-6', 2, 10),
  createModel('opus-5-6', 4, 20),
  createModel('haiku-5-5', 0.1, 0.5, 'disabled'),
  createModel('fable-5-2', 8, 40),
  createModel('sonnet-5-5', 2, 10, 'between_tools'),
  createModel('opus-5-5', 4, 20),
  createModel('fable-5-1', 10, 50),
  createModel('sonnet-5', 2, 10, 'disabled'),
  createModel('opus-5', 5, 25, 'disabled'),
  createModel('opus-4-8', 5, 25, 'disabled'),
  createModel('opus-4-7', 5, 25, 'disabled'),
  createModel('sonnet-4-6', 3, 15, 'disabled'),
  createModel('opus-4-6', 5, 25, 'disabled'),
  createModel('opus-4-5', 5, 25, 'disabled'),
  createModel('haiku-4-5', 1, 5, 'disabled'),
];

export function calculateCost({ id, input, output }: MockModel, inputTokens: number, outputTokens: number): number {
  const factor = id === 'claude-haiku-5-5' && inputTokens > 100_000 ? 5 : 1;
  return (factor * (inputTokens * input + outputTokens * output)) / 1e6;
}

const PAGE_SIZE = 10;

/** One page of the Models API. `bare` leaves every nullable field null. */
export function buildModelsPage(models: readonly MockModel[], afterId: string | null, bare: boolean): object {
  const start = models.findIndex(({ id }) => id === afterId) + 1;
  const data = models.slice(start, start + PAGE_SIZE).map((entry, index) => ({
    type: 'model',
    id: entry.id,
    display_name: entry.id
      .replace(/(?<=\d)-/, '.')
      .replaceAll('-', ' ')
      .replace(/\b[a-z]/g, (c) => c.toUpperCase()),
    created_at: new Date(Date.UTC(2026, 11 - start - index)).toISOString(),
    lifecycle: 'active',
    deprecated_at: null,
    retires_at: null,
    line: bare ? null : entry.line,
    max_input_tokens: bare ? null : entry.window,
    max_tokens: bare ? null : entry.maxTokens,
    capabilities: bare ? null : buildCapabilities(entry),
  }));
  return { data, has_more: start + PAGE_SIZE < models.length, first_id: data[0]?.id, last_id: data.at(-1)?.id };
}

function buildCapabilities({ effort, thinkingOff, prefill }: MockModel): object {
  return {
    effort: { supported: effort, low: { supported: effort } },
    image_input: { supported: true },
    thinking: {
      supported: true,
      types: {
        adaptive: { supported: !prefill },
        enabled: { supported: prefill },
        disabled: { supported: thinkingOff === 'disabled' },
        between_tools: { supported: thinkingOff === 'between_tools' },
      },
    },
  };
}
