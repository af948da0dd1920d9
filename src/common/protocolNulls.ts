// Go and Python peers serialize an unset field as `null`, which the SDK's schemas reject.
import { isObject, type JsonObject } from './json.ts';

type FieldNormalizer = (value: unknown, parent: JsonObject, depth: number) => unknown;

/** No protocol field is nested deeper, so the recursion is bounded for any input. */
const MAX_DEPTH = 32;
const RESULT_LISTS = new Set(['tools', 'prompts', 'resources', 'resourceTemplates', 'contents', 'messages', 'roots']);
const SCHEMA_VALUE_KEYWORDS = new Set(['default', 'const']);
const OAUTH_LISTS = new Set([
  'redirect_uris',
  'response_types_supported',
  'subject_types_supported',
  'id_token_signing_alg_values_supported',
]);

/** Copies an object, without the fields for which `mapField` returns `undefined`. Other values are returned as is. */
function mapFields(value: unknown, mapField: (field: unknown, key: string) => unknown): unknown {
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, field]) => [key, mapField(field, key)] as const);
  return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
}

/** Removes the `null` fields of an object's top level. */
export function removeNullFields(value: unknown): unknown {
  return mapFields(value, (field) => field ?? undefined);
}

const keepValue: FieldNormalizer = (value) => value;

/** The peer chooses the keys of a map, so a key such as `data` has no protocol meaning there. */
const normalizeMap: FieldNormalizer = (value, _parent, depth) =>
  mapFields(value, (field) => normalizeValue(field ?? undefined, depth));

/** Only the root keywords, such as `required`, are protocol fields. Subschemas are free-form. */
const normalizeSchemaRoot: FieldNormalizer = (value) =>
  mapFields(value, (field, key) => (SCHEMA_VALUE_KEYWORDS.has(key) ? field : (field ?? undefined)));

/** The fields whose contents are not, or not all, protocol fields. */
const FIELD_NORMALIZERS = new Map<string, FieldNormalizer>([
  ['input', keepValue],
  ['structuredContent', keepValue],
  ['metadata', keepValue],
  ['data', keepValue],
  // An array declares a prompt's arguments; an object holds a call's.
  ['arguments', (value, _parent, depth) => (Array.isArray(value) ? normalizeValue(value, depth) : value)],
  // Beside `action`, it holds the values of an elicitation form.
  ['content', (value, parent, depth) => (parent.action ? removeNullFields(value) : normalizeValue(value, depth))],
  ['experimental', removeNullFields],
  ['extensions', removeNullFields],
  ['inputSchema', normalizeSchemaRoot],
  ['outputSchema', normalizeSchemaRoot],
  ['inputRequests', normalizeMap],
  ['inputResponses', normalizeMap],
  ['properties', normalizeMap],
  [
    '_meta',
    (value, _parent, depth) =>
      mapFields(value, (field, key) =>
        key === 'progressToken' || key.startsWith('io.modelcontextprotocol/')
          ? normalizeValue(field ?? undefined, depth)
          : field,
      ),
  ],
]);

/** What a `null` field stands for: an empty collection if it is required, itself if it is data, else `undefined`. */
function replaceNull(key: string, parent: JsonObject, isResult: boolean): unknown {
  if (isResult && RESULT_LISTS.has(key)) return [];
  switch (key) {
    case 'content': {
      const isToolResult = isResult && !parent.action && parent.resultType !== 'input_required';
      return isToolResult || parent.type === 'tool_result' ? [] : undefined;
    }
    case 'input':
      return parent.type === 'tool_use' ? {} : undefined;
    case 'inputSchema':
      return { type: 'object' };
    case 'capabilities':
      return {};
    case 'properties':
      return parent.type === 'object' ? {} : undefined;
    case 'data':
      return parent.level ? null : undefined;
    // In the modern era, which has `resultType`, an output schema may allow `null`.
    case 'structuredContent':
      return parent.resultType === 'complete' ? null : undefined;
    default:
      return undefined;
  }
}

function normalizeValue(value: unknown, depth: number, isResult = false): unknown {
  if (depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => normalizeValue(item, depth + 1));
  if (!isObject(value)) return value;
  return mapFields(value, (field, key) => {
    if (field === null) return replaceNull(key, value, isResult);
    const normalizeField = FIELD_NORMALIZERS.get(key);
    return normalizeField ? normalizeField(field, value, depth + 1) : normalizeValue(field, depth + 1);
  });
}

/** Treats `null` as absent in the protocol fields of a message's `params` or `result`. Free-form data is not visited. */
export function normalizePayload(payload: JsonObject, member: 'params' | 'result'): JsonObject {
  return normalizeValue(payload, 0, member === 'result') as JsonObject;
}

/** The same for OAuth metadata, and for registration, token and error responses. */
export function normalizeOAuthDocument(document: unknown): unknown {
  return mapFields(document, (field, key) => field ?? (OAUTH_LISTS.has(key) ? [] : undefined));
}
