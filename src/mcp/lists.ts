import { setImmediate } from 'node:timers/promises';
import {
  type Client,
  isSpecType,
  type Prompt,
  ProtocolError,
  ProtocolErrorCode,
  type Resource,
  type ResourceTemplateType,
  type StandardSchemaV1,
  type Tool,
} from '@modelcontextprotocol/client';
import { isObject, type JsonObject } from '../common/json.ts';
import { toServerError } from './errorMapping.ts';
import { MAX_LIST_ITEMS, IDLE_TIMEOUT_MS } from './limits.ts';
import type { ConnectionContext } from './connectionContext.ts';
import { ServerError } from './errors.ts';

export interface ListItemTypes {
  readonly tools: Tool;
  readonly prompts: Prompt;
  readonly resources: Resource;
  readonly templates: ResourceTemplateType;
}

const MAX_PAGES = 5000;
const ITEMS_PER_ITERATION = 200;

const LISTS = {
  tools: { capability: 'tools', method: 'tools/list', key: 'tools', type: 'Tool' },
  prompts: { capability: 'prompts', method: 'prompts/list', key: 'prompts', type: 'Prompt' },
  resources: { capability: 'resources', method: 'resources/list', key: 'resources', type: 'Resource' },
  templates: {
    capability: 'resources',
    method: 'resources/templates/list',
    key: 'resourceTemplates',
    type: 'ResourceTemplate',
  },
} as const;

export const LIST_KINDS = Object.keys(LISTS) as (keyof ListItemTypes)[];

const ANY_PAGE: StandardSchemaV1<unknown, JsonObject> = {
  '~standard': { version: 1, vendor: 'precis', validate: (page) => ({ value: isObject(page) ? page : {} }) },
};

/**
 * Reads every page of a list. Items are validated in batches, so that a long list does not
 * block the extension host and one invalid item does not discard the rest.
 */
export async function readList<Kind extends keyof ListItemTypes>(
  client: Client,
  kind: Kind,
  context: ConnectionContext,
): Promise<ListItemTypes[Kind][]> {
  const { capability, method, key, type } = LISTS[kind];
  if (!client.getServerCapabilities()?.[capability]) return [];
  const isValidItem = (item: unknown): item is ListItemTypes[Kind] => isSpecType[type](item);
  const options = { timeout: context.host.idleTimeoutMs ?? IDLE_TIMEOUT_MS };
  const validItems: ListItemTypes[Kind][] = [];
  let cursor: unknown;
  try {
    for (let pages = 0; pages === 0 || cursor; pages++) {
      const page = await client.request({ method, params: cursor ? { cursor } : {} }, ANY_PAGE, options);
      const items: unknown = page[key];
      if (!Array.isArray(items)) throw new Error(`The result of ${method} has no "${key}" array.`);
      if (pages === MAX_PAGES || validItems.length + items.length > MAX_LIST_ITEMS) {
        throw new ServerError(context.server.name, { code: 'listTooLong', limit: MAX_LIST_ITEMS });
      }
      for (const [index, item] of items.entries()) {
        if (index % ITEMS_PER_ITERATION === ITEMS_PER_ITERATION - 1) await setImmediate();
        if (isValidItem(item)) validItems.push(item);
        else context.log.append('protocol', `An invalid item of ${method} was skipped: ${JSON.stringify(item)}`);
      }
      cursor = page.nextCursor;
    }
  } catch (error) {
    // Many servers that have resources do not implement `resources/templates/list`.
    if (error instanceof ProtocolError && error.code === (ProtocolErrorCode.MethodNotFound as number)) return [];
    throw toServerError(error, context);
  }
  return validItems;
}
