import * as z from 'zod';
import { isRefusal } from '../../report/protocol.ts';

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
  _meta: z.record(z.string(), z.unknown()).optional(),
});
const samplingResultSchema = z.object({
  content: z.union([blockSchema.transform((block) => [block]), z.array(blockSchema)]),
  model: z.string().optional(),
  stopReason: z.string().optional(),
});
/** In characters. Far above the `maxTokens` of any request. */
const MAX_RESPONSE_LENGTH = 100_000;

/** A `tool_use` block, not yet validated. */
export type ModelToolCall = z.infer<typeof blockSchema>;

export interface SamplingResult {
  readonly text: string;
  readonly toolCalls: readonly ModelToolCall[];
  readonly model?: string;
  readonly stopReason?: string;
}

/** A missing or invalid `response` has no text and no tool calls. */
export function parseSamplingResult(response: unknown): SamplingResult {
  const { content = [], model, stopReason } = samplingResultSchema.safeParse(response).data ?? {};
  // Content that precedes a refusal is not an answer.
  if (isRefusal(stopReason)) return { text: '', toolCalls: [], model, stopReason };
  const toolCalls = content.filter(({ type }) => type === 'tool_use');
  const text = content.flatMap((block) => (block.type === 'text' && block.text) || []).join('');
  if (text.length > MAX_RESPONSE_LENGTH)
    return { text: text.slice(0, MAX_RESPONSE_LENGTH), toolCalls, model, stopReason: 'maxTokens' };
  return { text: text.trim(), toolCalls, model, stopReason };
}
