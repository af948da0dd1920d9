import type { DeclaredRequest, ToolCall } from '../../common/requestContext.ts';
import { createInvalidRequestError } from '../errors.ts';
import type { SamplingJob } from '../job.ts';
import type { RequestAdaptation, ReviewEdits } from '../prompt.ts';
import type { AdaptedRequest, ModelCatalog, ModelProvider, ModelSelection, PreparedRequest } from '../provider.ts';
import type { PlanSummary } from '../record.ts';
import type { SamplingRequest } from './types.ts';
import type { SamplingSettings } from '../service.ts';
import { applyTextEdits, buildPreview, truncateToPreview } from './textEdits.ts';
import { validateRequest } from './validate.ts';

interface PreparationInputs extends ModelSelection {
  readonly request: SamplingRequest;
  readonly adapted: AdaptedRequest;
  readonly maxTokens: number;
  readonly isEdited: boolean;
}

/** Applies the user's settings to the model preferences and `maxTokens` of `request`. */
type OptionSelector = (request: SamplingRequest) => ModelSelection & { readonly maxTokens: number };

/** A legacy-era request can belong to any of `calls`, so a call's model applies only if all of them specify it. */
function getCallModel(calls: readonly ToolCall[]): string | undefined {
  const models = new Set(calls.map(({ model }) => model));
  return models.size === 1 ? calls[0]?.model : undefined;
}

function getPinnedModel({ model, serverModels }: SamplingSettings, server: string): string | undefined {
  const id = ((Object.hasOwn(serverModels, server) && serverModels[server]) || model).trim();
  return id === '' || id === 'auto' ? undefined : id;
}

/** Selects the model and prepares a request, and prepares it again after each edit in the review. */
export class RequestPreparer {
  readonly #job: SamplingJob;
  readonly #provider: ModelProvider;
  readonly #catalog: ModelCatalog;
  readonly #selectOptions: OptionSelector;
  #inputs: PreparationInputs;
  #prepared: PreparedRequest;

  static async create(
    job: SamplingJob,
    request: SamplingRequest,
    provider: ModelProvider,
    settings: SamplingSettings,
  ): Promise<RequestPreparer> {
    const adapted = provider.adapt(request);
    const pinnedId = getCallModel(job.record.calls) ?? getPinnedModel(settings, job.record.server.name);
    const catalog = await job.raceAbort(provider.connect({ ...job.record, signal: job.signal }, pinnedId));
    const { allowExpensiveModels } = settings;
    const selectOptions: OptionSelector = ({ preferences, maxTokens }) => ({
      ...catalog.selectModel({ preferences, pinnedId, allowExpensiveModels }),
      maxTokens: Math.min(maxTokens, Math.floor(settings.maxTokens)),
    });
    const inputs = { ...selectOptions(request), request, adapted, isEdited: false };
    return new RequestPreparer(job, provider, catalog, selectOptions, inputs);
  }

  private constructor(
    job: SamplingJob,
    provider: ModelProvider,
    catalog: ModelCatalog,
    selectOptions: OptionSelector,
    inputs: PreparationInputs,
  ) {
    this.#selectOptions = selectOptions;
    this.#job = job;
    this.#provider = provider;
    this.#catalog = catalog;
    this.#inputs = inputs;
    this.#prepared = this.#prepareAndRecord(inputs);
  }

  get prepared(): PreparedRequest {
    return this.#prepared;
  }

  /** Plans a placeholder of a declared request's size, under the same settings as this request. Nothing is sent. */
  planDeclaredRequest({ maxTokens, maxPromptBytes, modelPreferences }: DeclaredRequest): PlanSummary {
    const messages = [{ role: 'user', content: { type: 'text', text: 'x'.repeat(maxPromptBytes) } }];
    const request = validateRequest({ messages, maxTokens, modelPreferences });
    const options = this.#selectOptions(request);
    return this.#provider.adapt(request).prepare(options.model, options.maxTokens).summary;
  }

  /** Throws without changing state if `edits` are invalid, or if `checkCost` throws for the new maximum cost. */
  revise(edits: ReviewEdits, checkCost: (maxCost: number) => void): void {
    const before = this.#inputs;
    const shownMaxTokens = this.#prepared.summary.maxTokens;
    const { maxTokens = shownMaxTokens } = edits;
    if (!Number.isSafeInteger(maxTokens) || maxTokens < 1) {
      throw createInvalidRequestError('maxTokens must be a positive integer.');
    }
    const model = edits.model === undefined ? before.model : this.#catalog.getModel(edits.model);
    const request = applyTextEdits(before.request, edits);
    if (request === before.request && model.id === before.model.id && maxTokens === shownMaxTokens) return;
    const inputs = { ...before, request, adapted: this.#provider.adapt(request), model, maxTokens, isEdited: true };
    this.#prepared = this.#prepareAndRecord(inputs, checkCost);
    this.#inputs = inputs;
    this.#job.update({ preview: buildPreview(request) });
  }

  #prepareAndRecord(
    { request, adapted, model, maxTokens, replacedHint, isEdited }: PreparationInputs,
    checkCost?: (maxCost: number) => void,
  ): PreparedRequest {
    const prepared = adapted.prepare(model, maxTokens);
    const { summary } = prepared;
    checkCost?.(summary.maxCost);
    const adaptations: RequestAdaptation[] = [...request.adaptations, ...summary.adaptations];
    const isUsersLimit = isEdited && summary.maxTokens === maxTokens;
    if (summary.maxTokens !== request.maxTokens && !isUsersLimit)
      adaptations.push({ code: 'maxTokensSet', used: summary.maxTokens });
    if (replacedHint !== undefined) adaptations.push({ code: 'hintReplaced', hint: truncateToPreview(replacedHint) });
    if (isEdited) adaptations.push({ code: 'editedByUser' });
    this.#job.content.buildPrompt = () => prepared.buildPrompt();
    this.#job.record.plan = { ...summary, adaptations: [...new Map(adaptations.map((a) => [a.code, a])).values()] };
    return prepared;
  }
}
