import type { SamplingPrompt, PromptBlock } from '../../sampling/prompt.ts';
import type { SentBlock } from './conversation.ts';
import type { ClaudeRequest } from './request.ts';

function formatJson(value: unknown): string {
  return JSON.stringify(value, undefined, 2);
}

/** Built from the request body, so that the review shows exactly what is sent. */
export function buildPromptView({ conversation, system, body, sentStops, localStops }: ClaudeRequest): SamplingPrompt {
  const toPromptBlock = (block: SentBlock): PromptBlock => {
    if (block.type === 'text') return { type: 'text', text: block.text, key: conversation.keys.get(block) };
    if (block.type === 'image') return { type: 'image', mimeType: block.source.media_type, data: block.source.data };
    if (block.type === 'tool_use') return { type: 'toolUse', name: block.name, inputJson: formatJson(block.input) };
    return { type: 'toolResult', isError: block.is_error, blocks: block.content.map(toPromptBlock) };
  };
  return {
    system: system.map(toPromptBlock),
    turns: conversation.turns.map(({ role, content }) => ({ role, blocks: content.map(toPromptBlock) })),
    tools: conversation.tools.definitions.map(({ name, description = '', input_schema: schema }) => ({
      name,
      description,
      schemaJson: formatJson(schema),
    })),
    toolChoice: body.tool_choice?.type,
    stopSequences: [...sentStops, ...localStops],
  };
}
