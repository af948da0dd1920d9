import type { Anthropic } from '@anthropic-ai/sdk';
import type {
  ImageBlock,
  SamplingRequest,
  TextBlock,
  ToolResultBlock,
  SamplingTurn,
} from '../../sampling/request/types.ts';
import { AdaptationSet, isBlank, createUnsupportedRequestError } from './adaptations.ts';
import { toImageSource } from './images.ts';
import { ToolMap } from './tools.ts';

const CONTINUE =
  'Your last message is unfinished. Continue it from exactly where it stops. Write only the rest, ' +
  'with no introduction and without repeating any of it.';
const FOLLOW_SYSTEM_PROMPT = 'Follow the instructions in the system prompt.';
const IMAGES_OF_ASSISTANT = "These images are part of the assistant's next message:";
const IMAGES_OF_ERRORS = 'These images came with the failed tool calls above:';
const EMPTY_ERROR = 'The tool failed and gave no message.';

export type SentText = Anthropic.TextBlockParam;
type SentImage = { type: 'image'; source: Anthropic.Base64ImageSource };
type SentResult = { type: 'tool_result'; tool_use_id: string; is_error: boolean; content: (SentText | SentImage)[] };
export type SentBlock = SentText | SentImage | SentResult | Anthropic.ToolUseBlockParam;

export interface SentTurn {
  readonly role: SamplingTurn['role'];
  readonly content: SentBlock[];
}

export function createTextBlock(text: string): SentText {
  return { type: 'text', text };
}

/** A request's system prompt, turns and tools, in a form that every Claude model accepts. */
export class ClaudeConversation {
  readonly adaptations = new AdaptationSet();
  /** The `ReviewEdits` key of each text block from the server. */
  readonly keys = new Map<SentText, string>();
  readonly tools: ToolMap;
  readonly system: SentText[];
  readonly turns: SentTurn[];
  /** The text of a final assistant message, which the model is asked to continue. */
  readonly prefill: string = '';

  constructor({ system, turns, tools }: SamplingRequest) {
    this.tools = new ToolMap(tools, this.adaptations);
    this.system = system ? this.#translateText(system) : [];
    this.turns = turns.flatMap((turn) => this.#translateTurn(turn));
    const last = this.turns.at(-1);
    if (last?.role === 'user') return;
    if (!last && this.system.length === 0)
      throw createUnsupportedRequestError('The prompt is empty, so there is nothing to send.');
    this.prefill = last?.content.map((block) => (block.type === 'text' ? block.text : '')).join('') ?? '';
    this.adaptations.add({ code: last ? 'continuation' : 'userTurnAdded' });
    this.turns.push({ role: 'user', content: [createTextBlock(last ? CONTINUE : FOLLOW_SYSTEM_PROMPT)] });
  }

  #translateTurn({ role, blocks }: SamplingTurn): SentTurn[] {
    const movedImages: SentImage[] = [];
    const content = blocks.flatMap((block): SentBlock[] => {
      if (block.type === 'tool_use') return [this.tools.toClaude(block)];
      if (block.type === 'tool_result') return [this.#translateToolResult(block, movedImages)];
      return this.#translatePart(block, role === 'assistant' ? movedImages : undefined);
    });
    if (blocks.length === 0) this.adaptations.add({ code: 'blankTextDropped' });
    const own = content.length > 0 ? [{ role, content }] : [];
    if (movedImages.length === 0) return own;
    this.adaptations.add({ code: 'imageMoved' });
    // Nothing may come between a tool call and its result.
    return role === 'assistant'
      ? [{ role: 'user', content: [createTextBlock(IMAGES_OF_ASSISTANT), ...movedImages] }, ...own]
      : [{ role, content: [...content, createTextBlock(IMAGES_OF_ERRORS), ...movedImages] }];
  }

  #translateToolResult({ toolUseId, isError, blocks }: ToolResultBlock, movedImages: SentImage[]): SentResult {
    const content = blocks.flatMap((block) => this.#translatePart(block, isError ? movedImages : undefined));
    if (isError && content.length === 0) {
      this.adaptations.add({ code: 'toolResultRewritten' });
      content.push(createTextBlock(EMPTY_ERROR));
    }
    return { type: 'tool_result', tool_use_id: this.tools.sentId(toolUseId), is_error: isError, content };
  }

  /** Images are appended to `movedImages`, if it is given, because the API rejects them in this position. */
  #translatePart(block: TextBlock | ImageBlock, movedImages: SentImage[] | undefined): (SentText | SentImage)[] {
    if (block.type === 'text') return this.#translateText(block);
    const image: SentImage = { type: 'image', source: toImageSource(block.data) };
    if (image.source.media_type !== block.mimeType) this.adaptations.add({ code: 'imageRelabelled' });
    movedImages?.push(image);
    return movedImages ? [] : [image];
  }

  #translateText({ text, key }: TextBlock): SentText[] {
    if (isBlank(text)) {
      this.adaptations.add({ code: 'blankTextDropped' });
      return [];
    }
    const sent = createTextBlock(this.adaptations.repairText(text));
    this.keys.set(sent, key);
    return [sent];
  }
}
