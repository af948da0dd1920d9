// Keeps the digits of numbers that a double would change, such as 1234567890123456789 and 3.10.
import { isObject, type JsonObject } from './json.ts';

/** In `_meta`: the JSON text of the sibling field. The SDK needs doubles there, and passes a string through. */
const EXACT_JSON_KEY = 'precis/exactJson';
const EXACT_FIELDS = ['structuredContent', 'inputSchema', 'requestedSchema', 'input'] as const;
const NUMBER_TOKEN = /[:,[]\s*(-?\d[\d.e+-]*)(?=\s*[,\]}])/gi;

function isCanonicalNumber(source: string): boolean {
  return String(Number(source)) === source;
}

/** `source` is a JSON number. The result is a double or a `RawJSON`; `JSON.stringify` writes either as `source`. */
export function toExactNumber(source: string): number | RawJSON {
  return isCanonicalNumber(source) ? Number(source) : JSON.rawJSON(source);
}

/** Like `JSON.parse`, with `toExactNumber` for each number. Returns `undefined` if `text` is not JSON. */
export function parseExactJson(text: string): unknown {
  try {
    return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
      typeof value === 'number' && context?.source ? toExactNumber(context.source) : value,
    );
  } catch {
    return undefined;
  }
}

/** Copies `value` with a double for each `RawJSON`, for code that computes with numbers. */
export function toPlainJson<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}

/** `params`, and the content blocks of its messages if it is a sampling request. */
function findParamsOwners(params: unknown): unknown[] {
  const messages = isObject(params) ? [params.messages].flat().filter(isObject) : [];
  return [params, ...messages.flatMap(({ content }) => content)];
}

/** The objects of a message or batch that may have one of `EXACT_FIELDS`. */
function findFieldOwners(parsed: unknown): JsonObject[] {
  return [parsed]
    .flat()
    .filter(isObject)
    .flatMap(({ params, result }): unknown[] => {
      if (!isObject(result)) return findParamsOwners(params);
      const requests = Object.values(isObject(result.inputRequests) ? result.inputRequests : {}).filter(isObject);
      return [result, result.tools, requests.flatMap((request) => findParamsOwners(request.params))].flat();
    })
    .filter(isObject);
}

function hasNonCanonicalNumber(json: string): boolean {
  for (const [, source = ''] of json.matchAll(NUMBER_TOKEN)) if (!isCanonicalNumber(source)) return true;
  return false;
}

/** `JSON.parse` for an MCP message or batch, which also records what `readExactField` needs. */
export function parseMessageJson(json: string): unknown {
  const parsed: unknown = JSON.parse(json);
  const owners = findFieldOwners(parsed);
  const findField = (owner: JsonObject): string | undefined => EXACT_FIELDS.find((field) => owner[field] !== undefined);
  // A reviver is several times slower than the plain parser.
  if (!owners.some(findField) || !hasNonCanonicalNumber(json)) return parsed;
  const exactOwners = findFieldOwners(parseExactJson(json));
  for (const [index, owner] of owners.entries()) {
    const field = findField(owner);
    const meta = owner['_meta'] ?? {};
    if (field === undefined || !isObject(meta)) continue;
    const text = JSON.stringify(exactOwners[index]?.[field]);
    if (text !== JSON.stringify(owner[field])) Object.assign(owner, { _meta: { ...meta, [EXACT_JSON_KEY]: text } });
  }
  return parsed;
}

/** `value` keeps its structure, which was normalized and validated. Only an equal number is taken from `exact`. */
function restoreNumbers(value: unknown, exact: unknown): unknown {
  if (JSON.isRawJSON(exact)) return Number(exact.rawJSON) === value ? exact : value;
  if (Array.isArray(value) && Array.isArray(exact))
    return value.map((item, index) => restoreNumbers(item, exact[index]));
  if (!isObject(value) || !isObject(exact)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, restoreNumbers(item, exact[key])]));
}

/** Whether `parseMessageJson` added all of `meta`, so that the server sent none. */
export function isExactJsonMeta(meta: unknown): boolean {
  return isObject(meta) && Object.keys(meta).join() === EXACT_JSON_KEY;
}

/** Returns `owner[field]` with its numbers as the server wrote them, some of them as `RawJSON`. */
export function readExactField<Owner extends object, Field extends keyof Owner & (typeof EXACT_FIELDS)[number]>(
  owner: Owner,
  field: Field,
): Owner[Field] {
  const meta = '_meta' in owner ? owner['_meta'] : undefined;
  const text = isObject(meta) ? meta[EXACT_JSON_KEY] : undefined;
  return typeof text === 'string' ? (restoreNumbers(owner[field], parseExactJson(text)) as Owner[Field]) : owner[field];
}
