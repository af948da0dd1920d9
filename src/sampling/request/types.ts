import type { JsonObject } from '../../common/json.ts';
import type { RequestAdaptation } from '../prompt.ts';

export interface TextBlock {
  readonly type: 'text';
  readonly text: string;
  /** The key of this text in `ReviewEdits.texts`. */
  readonly key: string;
}

export interface ImageBlock {
  readonly type: 'image';
  readonly mimeType: string;
  readonly data: string;
}

export interface ToolUseBlock {
  readonly type: 'tool_use';
  readonly id: string;
  readonly name: string;
  readonly input: JsonObject;
}

export interface ToolResultBlock {
  readonly type: 'tool_result';
  readonly toolUseId: string;
  readonly isError: boolean;
  readonly blocks: readonly (TextBlock | ImageBlock)[];
}

export type SamplingBlock = TextBlock | ImageBlock | ToolUseBlock | ToolResultBlock;

export interface SamplingTurn {
  readonly role: 'user' | 'assistant';
  readonly blocks: readonly SamplingBlock[];
}

export interface SamplingTool {
  readonly name: string;
  readonly description?: string;
  readonly inputSchema: JsonObject;
}

export interface ModelPreferences {
  readonly hints?: readonly { readonly name?: string }[];
  readonly costPriority?: number;
  readonly speedPriority?: number;
  readonly intelligencePriority?: number;
}

/** A validated and normalized `sampling/createMessage` request. */
export interface SamplingRequest {
  readonly system: TextBlock | undefined;
  readonly turns: readonly SamplingTurn[];
  readonly tools: readonly SamplingTool[];
  readonly toolChoice: 'auto' | 'required' | 'none';
  readonly stopSequences: readonly string[];
  readonly maxTokens: number;
  readonly preferences: ModelPreferences;
  readonly adaptations: readonly RequestAdaptation[];
}
