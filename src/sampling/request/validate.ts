import { isExactJsonMeta, readExactField } from '../../common/exactJson.ts';
import { createInvalidRequestError } from '../errors.ts';
import { parseParams, type SamplingParams, type ParamsBlock, type ToolResultPart } from './params.ts';
import type { RequestAdaptation } from '../prompt.ts';
import type { SamplingBlock, ImageBlock, SamplingRequest, TextBlock, SamplingTurn } from './types.ts';

const UNUSED_PARAMS = ['temperature', 'metadata', 'includeContext', 'task'];
const UNUSED_IN_PARTS = ['annotations', '_meta', 'outputSchema'];

/** The fields that are dropped or rewritten during validation. */
interface AdaptationNotes {
  readonly leftOut: Set<string>;
  hasRewrittenResult: boolean;
}

function recordUnusedFields(source: Record<string, unknown>, fields: readonly string[], notes: AdaptationNotes): void {
  for (const field of fields)
    if (source[field] !== undefined && !isExactJsonMeta(source[field])) notes.leftOut.add(field);
}

function readResource(part: Extract<ToolResultPart, { type: 'resource' }>, key: string): TextBlock | ImageBlock {
  const { uri, mimeType = 'application/octet-stream', text, blob = '' } = part.resource;
  if (text === undefined && mimeType.startsWith('image/')) return { type: 'image', mimeType, data: blob };
  if (text === undefined && !/^text\/|json|xml/.test(mimeType)) {
    throw createInvalidRequestError(
      `${key} is a binary resource that is neither text nor an image, which Precis cannot send.`,
    );
  }
  return { type: 'text', key, text: `${uri}\n${text ?? Buffer.from(blob, 'base64').toString()}` };
}

function readPart(part: ToolResultPart, key: string, notes: AdaptationNotes): TextBlock | ImageBlock {
  recordUnusedFields(part, UNUSED_IN_PARTS, notes);
  if (part.type === 'audio') throw createInvalidRequestError(`${key} is audio, which Claude does not support.`);
  if (part.type === 'text') return { type: 'text', key, text: part.text };
  if (part.type === 'image') return { type: 'image', mimeType: part.mimeType, data: part.data };
  notes.hasRewrittenResult = true;
  if (part.type === 'resource') return readResource(part, key);
  return { type: 'text', key, text: `${part.name} <${part.uri}> ${part.description ?? ''}`.trim() };
}

function readBlock(block: ParamsBlock, key: string, notes: AdaptationNotes): SamplingBlock {
  if (block.type !== 'tool_use' && block.type !== 'tool_result') return readPart(block, key, notes);
  recordUnusedFields(block, UNUSED_IN_PARTS, notes);
  if (block.type === 'tool_use')
    return { type: 'tool_use', id: block.id, name: block.name, input: readExactField(block, 'input') };
  const blocks = block.content.map((part, index) => readPart(part, `${key}.content.${index}`, notes));
  if (blocks.some((part) => part.type === 'text' && part.text.trim())) {
    recordUnusedFields(block, ['structuredContent'], notes);
  } else if (block.structuredContent !== undefined) {
    notes.hasRewrittenResult = true;
    const text = JSON.stringify(readExactField(block, 'structuredContent'));
    blocks.push({ type: 'text', key: `${key}.structuredContent`, text });
  }
  return { type: 'tool_result', toolUseId: block.toolUseId, isError: block.isError ?? false, blocks };
}

function validateToolTurns(turns: readonly SamplingTurn[]): void {
  let pendingIds = new Set<string>();
  for (const [index, { role, blocks }] of turns.entries()) {
    const createError = (reason: string): Error => createInvalidRequestError(`messages.${index} ${reason}.`);
    const results = blocks.filter((block) => block.type === 'tool_result');
    const uses = blocks.filter((block) => block.type === 'tool_use');
    if (role === 'user' && uses.length > 0) throw createError('contains a tool_use, which only the assistant can send');
    if (role === 'assistant' && results.length > 0)
      throw createError('contains a tool_result, which only the user can send');
    if (!results.every(({ toolUseId }) => pendingIds.delete(toolUseId))) {
      throw createError('contains a tool_result that is repeated, or answers no tool_use of the previous message');
    }
    if (pendingIds.size > 0) throw createError('lacks a tool_result for a tool_use of the previous message');
    if (results.length > 0 && results.length < blocks.length) throw createError('mixes tool_result with other content');
    pendingIds = new Set(uses.map(({ id }) => id));
    if (pendingIds.size < uses.length) throw createError('has one tool_use id twice');
  }
  if (pendingIds.size > 0)
    throw createInvalidRequestError('The last message contains a tool_use that has no tool_result.');
}

function validateTools({ tools, toolChoice }: SamplingParams): void {
  if (new Set(tools.map(({ name }) => name)).size < tools.length)
    throw createInvalidRequestError('Two tools have the same name.');
  if (toolChoice?.mode === 'required' && tools.length === 0) {
    throw createInvalidRequestError('toolChoice requires a tool, but there are no tools.');
  }
}

/** Validates and normalizes `sampling/createMessage` params. Throws `invalidRequest` with the cause. */
export function validateRequest(rawParams: unknown): SamplingRequest {
  const params = parseParams(rawParams);
  const notes: AdaptationNotes = { leftOut: new Set(), hasRewrittenResult: false };
  recordUnusedFields(params, UNUSED_PARAMS, notes);
  for (const part of [...params.messages, ...params.tools]) recordUnusedFields(part, UNUSED_IN_PARTS, notes);
  if (params.stopSequences.includes('')) notes.leftOut.add('stopSequences: ""');
  const turns = params.messages.map(({ role, content }, turn) => ({
    role,
    blocks: content.map((block, index) => readBlock(block, `messages.${turn}.content.${index}`, notes)),
  }));
  validateToolTurns(turns);
  validateTools(params);
  const adaptations: RequestAdaptation[] = [];
  if (notes.leftOut.size > 0) adaptations.push({ code: 'leftOut', fields: [...notes.leftOut] });
  if (notes.hasRewrittenResult) adaptations.push({ code: 'toolResultRewritten' });
  return {
    system: params.systemPrompt ? { type: 'text', key: 'systemPrompt', text: params.systemPrompt } : undefined,
    turns,
    tools: params.tools,
    toolChoice: params.toolChoice?.mode ?? 'auto',
    stopSequences: params.stopSequences.filter((sequence) => sequence !== ''),
    maxTokens: Math.floor(params.maxTokens),
    preferences: params.modelPreferences,
    adaptations,
  };
}
