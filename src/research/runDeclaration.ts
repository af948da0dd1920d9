import type { RunDeclaration } from '../common/requestContext.ts';
import { findPageUrls } from '../common/topicUrls.ts';
import type { Report } from '../report/schema.ts';
import { CHEAP_MODEL_PREFERENCES, type RunStep } from '../report/steps.ts';

/** The server does not search the default source for a topic whose pages were supplied. */
export function getSearchedSource(
  { topic, source }: Pick<Report, 'topic' | 'source'>,
  documents: readonly unknown[],
): Report['source'] {
  return source === 'wikipedia' && documents.length > 0 && findPageUrls(topic).length > 0 ? 'documents' : source;
}

/** Declares the sampling of a call to the bundled server. Returns `undefined` if `steps` is empty, as for excerpts. */
export function declareRun(steps: readonly RunStep[], source: Report['source']): RunDeclaration | undefined {
  if (steps.length === 0) return undefined;
  return {
    sources: [source].flat(),
    steps: steps.map(({ name, maxCount, maxSearches, requests }) => ({
      name,
      maxCount,
      maxSearches,
      requests: requests.map(({ maxTokens, maxPromptBytes, prefersCheapModel }) => ({
        maxTokens,
        maxPromptBytes,
        modelPreferences: prefersCheapModel ? CHEAP_MODEL_PREFERENCES : undefined,
      })),
    })),
  };
}
