import type { DeclaredRequest, RunDeclaration } from '../../common/requestContext.ts';
import type { PlanSummary } from '../record.ts';
import type { RunOffer } from '../service.ts';

/** Converts `maxPromptBytes`, which is well above a real prompt's size, to at least the tokens of a real prompt. */
const DECLARED_BYTES_PER_TOKEN = 5;

/**
 * Prices a run at the bill of every declared request with a full-length answer, plus the largest reservation of one
 * request. The sum of all reservations would be several times any real bill, and is not needed, since each is replaced
 * by its billed cost when the attempt ends. `pending` is the request that awaits approval, which always fits.
 */
export function buildRunOffer(
  run: RunDeclaration,
  pending: PlanSummary,
  planRequest: (request: DeclaredRequest) => PlanSummary,
): RunOffer {
  const steps = run.steps.map(({ requests, ...step }) => ({
    ...step,
    plans: requests.map((request) => ({ ...planRequest(request), promptBytes: request.maxPromptBytes })),
  }));
  const plans = steps.flatMap((step) => step.plans);
  const bill = plans.reduce(
    (sum, { model, maxTokens, promptBytes }) =>
      sum + ((promptBytes / DECLARED_BYTES_PER_TOKEN) * model.inputPrice + maxTokens * model.outputPrice) / 1e6,
    0,
  );
  const reservation = Math.max(pending.maxCost, ...plans.map(({ maxCost }) => maxCost));
  return {
    steps: steps.map(({ name, maxCount, maxSearches }) => ({ name, maxCount, maxSearches })),
    models: [...new Map([pending, ...plans].map(({ model }) => [model.id, model])).values()],
    maxRequests: plans.length,
    // Whole cents, so that the displayed amount is the enforced one.
    maxCost: Math.ceil((bill + reservation) * 100) / 100,
  };
}
