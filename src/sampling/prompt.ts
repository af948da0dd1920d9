/** The adapted prompt, for display. The field names in this file are public: Copy as JSON includes them. */
export interface SamplingPrompt {
  readonly system: readonly PromptBlock[];
  readonly turns: readonly { readonly role: 'user' | 'assistant'; readonly blocks: readonly PromptBlock[] }[];
  readonly tools: readonly { readonly name: string; readonly description: string; readonly schemaJson: string }[];
  readonly toolChoice?: string;
  readonly stopSequences: readonly string[];
}

export type PromptBlock =
  /** `key` identifies the text in `ReviewEdits`. Text that Precis added has no key, and is read-only. */
  | { readonly type: 'text'; readonly text: string; readonly key?: string }
  | { readonly type: 'image'; readonly mimeType: string; readonly data: string }
  | { readonly type: 'toolUse'; readonly name: string; readonly inputJson: string }
  | { readonly type: 'toolResult'; readonly isError: boolean; readonly blocks: readonly PromptBlock[] };

/** The user's edits to a request under review, or to its response. */
export interface ReviewEdits {
  readonly texts?: Readonly<Record<string, string>>;
  readonly model?: string;
  readonly maxTokens?: number;
}

/** One difference between the server's request and the request that is sent to the model. */
export type RequestAdaptation =
  | { code: 'leftOut'; fields: string[] }
  | { code: 'maxTokensSet'; used: number }
  | { code: 'thinkingHeadroom'; tokens: number }
  | { code: 'stopSequencesLocal' }
  | { code: 'continuation' }
  | { code: 'userTurnAdded' }
  | { code: 'blankTextDropped' }
  | { code: 'textRepaired' }
  | { code: 'toolsRenamed' }
  | { code: 'toolSchemaWrapped'; tools: string[] }
  | { code: 'toolRequiredByInstruction' }
  | { code: 'toolResultRewritten' }
  | { code: 'imageRelabelled' }
  | { code: 'imageMoved' }
  | { code: 'hintReplaced'; hint: string }
  | { code: 'editedByUser' };
