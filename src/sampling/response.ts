import { isDeepStrictEqual } from 'node:util';
import type { CreateMessageResultWithTools } from '@modelcontextprotocol/client';
import type { SamplingJob } from './job.ts';
import type { ReviewEdits, PromptBlock } from './prompt.ts';
import type { ModelResponse } from './provider.ts';
import type { TextBlock } from './request/types.ts';
import { getChangedTexts } from './request/textEdits.ts';

function toTextBlock({ text }: ModelResponse): TextBlock {
  return { type: 'text', key: 'answer', text };
}

function hasText({ text, toolUses }: ModelResponse): boolean {
  return text !== '' || toolUses.length === 0;
}

export function recordResponse({ record, content }: SamplingJob, answer: ModelResponse): void {
  const calls = answer.toolUses.map(({ name, input }): PromptBlock => ({
    type: 'toolUse',
    name,
    inputJson: JSON.stringify(input, undefined, 2),
  }));
  content.draft = answer.text;
  content.answer = hasText(answer) ? [toTextBlock(answer), ...calls] : calls;
  record.stopReason = answer.stopReason;
  record.refusalCategory = answer.refusalCategory;
}

/** Applies `edits` to a response, and updates the job's record. */
export function reviseResponse(job: SamplingJob, answer: ModelResponse, edits: ReviewEdits): ModelResponse {
  const [text] = getChangedTexts([toTextBlock(answer)], edits).values();
  if (text === undefined) return answer;
  const revised = { ...answer, text };
  const { content } = job;
  const original = content.originalAnswer ?? content.answer;
  recordResponse(job, revised);
  content.originalAnswer = isDeepStrictEqual(original, content.answer) ? undefined : original;
  const { plan } = job.record;
  const others = plan?.adaptations.filter(({ code }) => code !== 'editedByUser') ?? [];
  job.update({ plan: plan && { ...plan, adaptations: [...others, { code: 'editedByUser' }] } });
  return revised;
}

/** Without tool calls, `content` is a single block: MCP allows an array only if the request has tools. */
export function toCreateMessageResult(answer: ModelResponse): CreateMessageResultWithTools {
  const { model, stopReason, toolUses } = answer;
  const text = { type: 'text', text: answer.text } as const;
  const content = toolUses.length === 0 ? text : [...(hasText(answer) ? [text] : []), ...toolUses];
  return { role: 'assistant', model, stopReason, content };
}
