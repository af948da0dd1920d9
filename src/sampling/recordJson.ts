import type { PlanSummary, RequestRecord } from './record.ts';

function serializePlan({ model, maxTokens, maxCost, adaptations }: PlanSummary): object {
  const { id, name, inputPrice, outputPrice, isPriceAssumed } = model;
  return { model: { id, name, inputPrice, outputPrice, isPriceAssumed }, maxTokens, maxCost, adaptations };
}

/**
 * The public "Copy as JSON" format, version 1. Its keys are listed here so that a rename in `RequestRecord` cannot
 * change them. The types of `prompt.ts` and the error details are part of the format as they are.
 */
export function serializeRecord(record: RequestRecord): string {
  const { content, times, usage } = record;
  const entry = {
    version: 1,
    server: record.server.name,
    tools: record.calls.map(({ tool }) => tool),
    id: record.id,
    meta: record.meta,
    preview: record.preview,
    status: record.status,
    attempts: record.attempts,
    times: {
      received: times.received,
      retry: times.retry,
      sent: times.sent,
      firstText: times.firstText,
      ended: times.ended,
    },
    usage: {
      inputTokens: usage.inputTokens,
      outputTokens: usage.outputTokens,
      cost: usage.cost,
      isEstimate: usage.isEstimate,
    },
    plan: record.plan && serializePlan(record.plan),
    problem: record.error,
    stopReason: record.stopReason,
    refusalCategory: record.refusalCategory,
    asked: content?.rawParams,
    sent: content?.buildPrompt(),
    answer: content?.answer ?? content?.draft,
    originalAnswer: content?.originalAnswer,
  };
  return JSON.stringify(entry, undefined, 2);
}
