import { createInvalidRequestError } from '../errors.ts';
import type { ReviewEdits } from '../prompt.ts';
import type { SamplingBlock, SamplingRequest, TextBlock } from './types.ts';

const PREVIEW_LENGTH = 200;

type PromptText = Pick<SamplingRequest, 'system' | 'turns'>;

function* iterateTextBlocks({ system, turns }: PromptText): Generator<TextBlock> {
  if (system) yield system;
  for (const block of turns.flatMap(({ blocks }) => blocks)) {
    const parts = block.type === 'tool_result' ? block.blocks : [block];
    yield* parts.filter((part) => part.type === 'text');
  }
}

/** Copies the prefix of `text`, since a sliced string would retain the whole text in memory. */
export function truncateToPreview(text: string): string {
  return Array.from(text.slice(0, 2 * PREVIEW_LENGTH))
    .slice(0, PREVIEW_LENGTH)
    .join('');
}

/** A conversation starts with fixed turns, so its preview is the last user turn that has text. */
export function buildPreview(request: SamplingRequest): string {
  const userTurns = request.turns.length > 1 ? request.turns.filter(({ role }) => role === 'user') : [];
  for (const turn of userTurns.toReversed()) {
    const preview = joinPreviewText({ system: undefined, turns: [turn] });
    if (preview !== '') return preview;
  }
  return joinPreviewText(request);
}

function joinPreviewText(request: PromptText): string {
  let preview = '';
  for (const { text } of iterateTextBlocks(request)) {
    preview = `${preview}\n${text.trimStart().slice(0, 2 * PREVIEW_LENGTH)}`.trim();
    if (preview.length >= 2 * PREVIEW_LENGTH) break;
  }
  return truncateToPreview(preview);
}

/** The edits that change one of `blocks`, by key. Throws `invalidRequest` for an unknown key. */
export function getChangedTexts(blocks: Iterable<TextBlock>, edits: ReviewEdits): Map<string, string> {
  const current = new Map(Array.from(blocks, ({ key, text }) => [key, text]));
  const entries = Object.entries(edits.texts ?? {});
  for (const [key, text] of entries) {
    if (!current.has(key) || typeof text !== 'string')
      throw createInvalidRequestError(`The edit key "${key}" matches no text block.`);
  }
  return new Map(entries.filter(([key, text]) => text !== current.get(key)));
}

/** Returns `request` itself if the edits change no text. */
export function applyTextEdits(request: SamplingRequest, edits: ReviewEdits): SamplingRequest {
  const changed = getChangedTexts(iterateTextBlocks(request), edits);
  if (changed.size === 0) return request;
  const edit = <B extends SamplingBlock>(block: B): B => {
    if (block.type === 'tool_result') return { ...block, blocks: block.blocks.map(edit) };
    return block.type === 'text' ? { ...block, text: changed.get(block.key) ?? block.text } : block;
  };
  return {
    ...request,
    system: request.system && edit(request.system),
    turns: request.turns.map(({ role, blocks }) => ({ role, blocks: blocks.map(edit) })),
  };
}
