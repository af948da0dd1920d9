import type { Anthropic } from '@anthropic-ai/sdk';
import { CodedError } from '../../common/errors.ts';
import type { ProviderErrorDetails } from '../../sampling/errors.ts';
import type { PlanSummary } from '../../sampling/record.ts';
import type { SamplingRequest } from '../../sampling/request/types.ts';
import { isBlank, createUnsupportedRequestError } from './adaptations.ts';
import { ClaudeConversation, createTextBlock, type SentText } from './conversation.ts';
import { calculateCost, type ClaudeModel } from '../models/modelTable.ts';
import { measurePrompt, type PromptSize } from './promptSize.ts';

/** Extra `max_tokens` for a model whose thinking cannot be disabled, at the lowest effort. */
const THINKING_HEADROOM = 2048;
const MAX_STOP_CHARACTERS = 2500;
const MAX_BODY_BYTES = 32_000_000;
const CALL_A_TOOL = 'You must answer this turn by calling at least one of the tools. Do not answer with text alone.';

/** The model-independent part of a translated request. */
export interface TranslatedRequest {
  readonly conversation: ClaudeConversation;
  readonly size: PromptSize;
  readonly toolChoice: SamplingRequest['toolChoice'];
  readonly sentStops: string[];
  /** Stop sequences that the API rejects, which Precis applies to the stream itself. */
  readonly localStops: readonly string[];
}

export interface ClaudeRequest extends TranslatedRequest {
  readonly model: ClaudeModel;
  readonly summary: PlanSummary;
  readonly system: SentText[];
  readonly body: Anthropic.MessageCreateParamsStreaming;
}

export function translateRequest(request: SamplingRequest): TranslatedRequest {
  const conversation = new ClaudeConversation(request);
  const size = measurePrompt(conversation);
  if (size.bytes > MAX_BODY_BYTES)
    throw createUnsupportedRequestError('The request body is over 32 MB, the maximum of the Claude API.');
  const sentStops: string[] = [];
  const localStops: string[] = [];
  let remainingLength = MAX_STOP_CHARACTERS;
  for (const stop of new Set(request.stopSequences)) {
    const isSendable = !isBlank(stop) && stop.length <= remainingLength;
    (isSendable ? sentStops : localStops).push(conversation.adaptations.repairText(stop));
    if (isSendable) remainingLength -= stop.length;
  }
  if (localStops.length > 0) conversation.adaptations.add({ code: 'stopSequencesLocal' });
  return { conversation, size, toolChoice: request.toolChoice, sentStops, localStops };
}

function getThinkingOptions({
  thinkingOff,
  takesEffort,
}: ClaudeModel): Partial<Anthropic.MessageCreateParamsStreaming> {
  if (thinkingOff !== 'never') return { thinking: { type: thinkingOff } };
  return takesEffort ? { output_config: { effort: 'low' } } : {};
}

export function buildClaudeRequest(
  translation: TranslatedRequest,
  model: ClaudeModel,
  requestedTokens: number,
): ClaudeRequest {
  const { conversation, size, toolChoice, sentStops } = translation;
  if (size.minTokens > model.maxInputTokens) {
    throw new CodedError<ProviderErrorDetails>({ code: 'promptTooLong', model: model.id });
  }
  const adaptations = conversation.adaptations.list();
  const maxTokens = Math.min(requestedTokens, model.maxOutputTokens);
  const headroom = model.thinkingOff === 'never' ? Math.min(THINKING_HEADROOM, model.maxOutputTokens - maxTokens) : 0;
  if (headroom > 0) adaptations.push({ code: 'thinkingHeadroom', tokens: headroom });
  const mustInstruct = toolChoice === 'required' && !model.supportsForcedTool;
  if (mustInstruct) adaptations.push({ code: 'toolRequiredByInstruction' });
  const system = mustInstruct ? [...conversation.system, createTextBlock(CALL_A_TOOL)] : conversation.system;
  const choice = toolChoice === 'required' ? 'any' : toolChoice;
  const tools = conversation.tools.definitions;
  const body: ClaudeRequest['body'] = {
    model: model.id,
    max_tokens: maxTokens + headroom,
    ...getThinkingOptions(model),
    ...(system.length > 0 && { system }),
    messages: conversation.turns,
    ...(tools.length > 0 && { tools, tool_choice: { type: mustInstruct ? 'auto' : choice } }),
    ...(sentStops.length > 0 && { stop_sequences: sentStops }),
    stream: true,
  };
  const maxCost = calculateCost(model, {
    input: Math.min(size.maxTokens, model.maxInputTokens),
    output: body.max_tokens,
  });
  const { id, name, inputPrice, outputPrice, isPriceAssumed } = model;
  const summary = { model: { id, name, inputPrice, outputPrice, isPriceAssumed }, maxTokens, maxCost, adaptations };
  return { ...translation, model, summary, system, body };
}
