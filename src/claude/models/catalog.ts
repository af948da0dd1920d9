import { CodedError } from '../../common/errors.ts';
import type { ProviderErrorDetails } from '../../sampling/errors.ts';
import type { ModelCatalog } from '../../sampling/provider.ts';
import { parseModelId } from './modelId.ts';
import { buildModel, TABLE_LISTINGS, type ClaudeModel, type ModelListing } from './modelTable.ts';
import { selectByPreferences, toSelection } from './selection.ts';

export interface ClaudeCatalog extends ModelCatalog<ClaudeModel> {
  /** Newest first. */
  readonly models: readonly ClaudeModel[];
  findModel(id: string): ClaudeModel | undefined;
}

function throwUnknownModel(id: string): never {
  throw new CodedError<ProviderErrorDetails>({ code: 'unknownModel', model: id });
}

/** Without `listings`, it uses the built-in table and accepts any other ID, which may be a gateway's alias. */
export function buildCatalog(listings: readonly ModelListing[] = []): ClaudeCatalog {
  const isListed = listings.length > 0;
  const models = (isListed ? listings : TABLE_LISTINGS)
    .filter(({ retiresAt = Infinity }) => retiresAt > Date.now())
    .map(buildModel)
    .toSorted((a, b) => b.version - a.version);
  const findModel = (id: string): ClaudeModel | undefined => {
    const exact = models.find((model) => model.id === id);
    const { shortId } = parseModelId(id);
    return exact ?? (isListed ? models.find((model) => model.shortId === shortId) : buildModel({ id }));
  };
  return {
    models,
    findModel,
    getModel: (id) => findModel(id) ?? throwUnknownModel(id),
    selectModel(criteria) {
      const { pinnedId, preferences } = criteria;
      const model = pinnedId === undefined ? selectByPreferences(models, findModel, criteria) : findModel(pinnedId);
      return toSelection(model ?? throwUnknownModel(pinnedId ?? 'auto'), findModel, preferences);
    },
  };
}
