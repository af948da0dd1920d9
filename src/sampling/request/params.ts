import * as z from 'zod';
import { isObject, type JsonObject } from '../../common/json.ts';
import { createInvalidRequestError } from '../errors.ts';

const MAX_DEPTH = 100;
const MAX_STOP_SEQUENCES = 1000;

/** The approximate JSON length of `value`. Throws above `MAX_DEPTH`, so that later steps can recurse safely. */
export function measureJsonSize(value: unknown, depth = 0): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return 4;
  if (depth >= MAX_DEPTH) throw createInvalidRequestError(`The params are nested more than ${MAX_DEPTH} levels deep.`);
  let size = 2;
  for (const [key, item] of Object.entries(value)) size += key.length + measureJsonSize(item, depth + 1);
  return size;
}

// Loose objects keep unsupported fields, so that the log can list them.
const jsonObject = z.custom<JsonObject>(isObject, 'Invalid input: expected an object');
const text = z.looseObject({ type: z.literal('text'), text: z.string() });
const image = z.looseObject({ type: z.literal('image'), data: z.string(), mimeType: z.string() });
const audio = z.looseObject({ type: z.literal('audio') });

const resultPart = z.discriminatedUnion('type', [
  text,
  image,
  audio,
  z.looseObject({
    type: z.literal('resource_link'),
    uri: z.string(),
    name: z.string(),
    description: z.string().optional(),
  }),
  z.looseObject({
    type: z.literal('resource'),
    resource: z.object({
      uri: z.string(),
      mimeType: z.string().optional(),
      text: z.string().optional(),
      blob: z.string().optional(),
    }),
  }),
]);

const block = z.discriminatedUnion('type', [
  text,
  image,
  audio,
  z.looseObject({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: jsonObject }),
  z.looseObject({
    type: z.literal('tool_result'),
    toolUseId: z.string(),
    content: z.array(resultPart).default([]),
    structuredContent: z.unknown().optional(),
    isError: z.boolean().optional(),
  }),
]);

const priority = z.number().min(0).max(1).optional();

const paramsSchema = z.looseObject({
  messages: z.array(
    z.looseObject({
      role: z.enum(['user', 'assistant']),
      content: z.preprocess((content) => [content].flat(), z.array(block)),
    }),
  ),
  systemPrompt: z.string().optional(),
  // The protocol requires `maxTokens`, but widely used servers omit it, and Go's SDK serializes an unset value as 0.
  maxTokens: z.preprocess(
    (value) => (value === 0 || value === null ? undefined : value),
    z.number().min(1).default(Number.MAX_SAFE_INTEGER),
  ),
  stopSequences: z.array(z.string()).max(MAX_STOP_SEQUENCES).default([]),
  tools: z
    .array(z.looseObject({ name: z.string(), description: z.string().optional(), inputSchema: jsonObject }))
    .default([]),
  toolChoice: z.object({ mode: z.enum(['auto', 'required', 'none']).optional() }).optional(),
  modelPreferences: z
    .object({
      hints: z.array(z.object({ name: z.string().optional() })).optional(),
      costPriority: priority,
      speedPriority: priority,
      intelligencePriority: priority,
    })
    .default({}),
});

export type SamplingParams = z.infer<typeof paramsSchema>;
export type ParamsBlock = z.infer<typeof block>;
export type ToolResultPart = z.infer<typeof resultPart>;

export function parseParams(params: unknown): SamplingParams {
  const { data, error } = paramsSchema.safeParse(params);
  if (data) return data;
  const described = error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.') || 'params'}: ${message}.`);
  throw createInvalidRequestError(described.join(' '));
}
