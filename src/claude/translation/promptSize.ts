import type { ClaudeConversation, SentBlock } from './conversation.ts';
import { estimateTokens } from '../tokenEstimate.ts';

/** Upper bounds on the tokens that the API adds around the text, and that it makes of an image. */
const REQUEST_TOKENS = 200;
const BLOCK_TOKENS = 30;
const TOOL_PROMPT_TOKENS = 1000;
const IMAGE_TOKENS = 6000;
/** Typical values of the same. */
const TYPICAL_REQUEST_TOKENS = 32;
const TYPICAL_BLOCK_TOKENS = 16;
const TYPICAL_TOOL_PROMPT_TOKENS = 350;
const TYPICAL_IMAGE_TOKENS = 2400;
/** Real text has 3 to 4 characters per token, so this ratio gives a lower bound on the token count. */
const MAX_CHARACTERS_PER_TOKEN = 6;

export interface PromptSize {
  /** An upper bound, since a token is at least one byte. */
  readonly maxTokens: number;
  readonly minTokens: number;
  readonly estimatedTokens: number;
  readonly bytes: number;
}

/** Estimates locally, since the prompt must not reach the token-counting API before approval. Copies no text. */
export function measurePrompt({ system, turns, tools }: ClaudeConversation): PromptSize {
  let maxTokens = REQUEST_TOKENS;
  let estimatedTokens = TYPICAL_REQUEST_TOKENS;
  let characters = 0;
  let bytes = 0;
  const addText = (text: string): void => {
    const length = Buffer.byteLength(text);
    characters += text.length;
    bytes += length;
    maxTokens += length;
    estimatedTokens += estimateTokens(length);
  };
  const addBlock = (block: SentBlock): void => {
    maxTokens += BLOCK_TOKENS;
    estimatedTokens += TYPICAL_BLOCK_TOKENS;
    if (block.type === 'text') addText(block.text);
    if (block.type === 'tool_use') addText(JSON.stringify(block));
    if (block.type === 'tool_result')
      [{ type: 'text' as const, text: block.tool_use_id }, ...block.content].forEach(addBlock);
    if (block.type !== 'image') return;
    maxTokens += IMAGE_TOKENS;
    estimatedTokens += TYPICAL_IMAGE_TOKENS;
    bytes += block.source.data.length;
  };
  system.forEach(addBlock);
  for (const { content } of turns) content.forEach(addBlock);
  if (tools.definitions.length > 0) {
    addText(JSON.stringify(tools.definitions));
    maxTokens += TOOL_PROMPT_TOKENS;
    estimatedTokens += TYPICAL_TOOL_PROMPT_TOKENS;
  }
  return { maxTokens, estimatedTokens, minTokens: characters / MAX_CHARACTERS_PER_TOKEN, bytes };
}
