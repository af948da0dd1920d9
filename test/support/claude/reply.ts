import type { MockModel } from './models.ts';
import { getBlocks, type Json } from './rules.ts';

export type MockReply =
  | string
  | {
      text?: string;
      toolUses?: { name: string; input: object }[];
      stopReason?: string; /** Sent in `stop_details`, with the `stopReason` `refusal`. */
      refusalCategory?: string;
      thinkingTokens?: number;
    };

export const DEFAULT_TEXT = 'This text comes from a mock, not from Claude.';

/** The mock's tokenizer: four characters written, or four bytes read, are one token. So is a CJK character written. */
const TOKEN = /[\u3000-\u9fff]|[^\u3000-\u9fff]{1,4}/gu;
const IMAGE_TOKENS = 1600;
const THINKING_TOKENS = 97;

export function getDefaultReply(body: Json): MockReply {
  const mustCallTool = body.tool_choice?.type === 'any';
  return mustCallTool ? { toolUses: [{ name: body.tools[0].name, input: {} }] } : DEFAULT_TEXT;
}

export function countInputTokens(body: Json, bodyBytes: number): number {
  const images = [body.messages]
    .flat()
    .flatMap((message: Json) => message?.content)
    .flatMap((block: Json) => (block?.type === 'tool_result' ? block.content : block))
    .filter((block: Json) => block?.type === 'image');
  const imageBytes = images.reduce((sum: number, image: Json) => sum + (image.source?.data?.length ?? 0), 0);
  return Math.ceil((bodyBytes - imageBytes) / 4) + images.length * IMAGE_TOKENS;
}

/** All the text of a request's system prompt and turns. */
export function getPromptText(body: Json): string {
  return [body.system ?? [], ...body.messages.map((message: Json) => message.content)]
    .flatMap((content) => getBlocks(content))
    .flatMap((block) => block.text ?? [])
    .join('\n');
}

/** Which of the test's own `headings` a section request is for: the prompt names that one most often. */
export function findAssignedHeading(body: Json, headings: string[]): string {
  const countMentions = (heading: string) => getPromptText(body).split(heading).length;
  return headings.toSorted((a, b) => countMentions(b) - countMentions(a))[0]!;
}

export interface ComposedReply {
  /** A thinking block's tokens are counted but hold no text. */
  blocks: { start: Json; tokens: string[] }[];
  stopReason: string;
  stopSequence: string | null;
  refusalCategory?: string;
}

let toolUseCount = 0;

/** Applies thinking, stop sequences and `max_tokens` to a reply, as the API would. */
export function composeReply(reply: MockReply, body: Json, model: MockModel): ComposedReply {
  const {
    text = '',
    toolUses = [],
    stopReason,
    refusalCategory,
    thinkingTokens = THINKING_TOKENS,
  } = typeof reply === 'string' ? { text: reply } : reply;
  const stop = (body.stop_sequences ?? [])
    .map((sequence: string) => ({ sequence, at: text.indexOf(sequence) }))
    .filter(({ at }: Json) => at >= 0)
    .toSorted((a: Json, b: Json) => a.at - b.at)[0];
  const thinks = body.thinking ? body.thinking.type !== model.thinkingOff : model.thinksByDefault;
  const fullBlocks = [
    { start: { type: 'thinking', thinking: '', signature: '' }, tokens: Array(thinks ? thinkingTokens : 0).fill('') },
    { start: { type: 'text', text: '' }, tokens: text.slice(0, stop?.at).match(TOKEN) ?? [] },
    ...(stop ? [] : toolUses).map(({ name, input }) => ({
      start: { type: 'tool_use', id: `toolu_${++toolUseCount}`, name, input: {} },
      tokens: JSON.stringify(input).match(TOKEN) ?? [],
    })),
  ];
  let remainingTokens = body.max_tokens;
  const blocks = fullBlocks
    .map(({ start, tokens }) => {
      const kept = tokens.slice(0, Math.max(remainingTokens, 0));
      remainingTokens -= tokens.length;
      return { start, tokens: kept };
    })
    .filter(({ tokens }) => tokens.length > 0);
  if (remainingTokens < 0) return { blocks, stopReason: 'max_tokens', stopSequence: null };
  if (stop) return { blocks, stopReason: 'stop_sequence', stopSequence: stop.sequence };
  return {
    blocks,
    stopReason: stopReason ?? (toolUses.length > 0 ? 'tool_use' : 'end_turn'),
    stopSequence: null,
    refusalCategory,
  };
}
