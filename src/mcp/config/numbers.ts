import type { Node } from 'jsonc-parser';
import { isObject, type JsonObject } from '../../common/json.ts';
import { mapValues } from '../json.ts';
import type { ConfigErrorDetails } from '../errors.ts';

/** The value of `node`. A number that would not print as it is written in `text`, such as 3.10, becomes a string. */
export function getLosslessValue(node: Node | undefined, text: string): unknown {
  if (!node) return undefined;
  const children = node.children ?? [];
  if (node.type === 'array') return children.map((child) => getLosslessValue(child, text));
  if (node.type === 'object') {
    const properties = children.map((property) => property.children ?? []);
    return Object.fromEntries(properties.map(([key, value]) => [String(key?.value), getLosslessValue(value, text)]));
  }
  const literal = text.slice(node.offset, node.offset + node.length);
  return node.type === 'number' && String(node.value) !== literal ? literal : node.value;
}

/** The error for the first number in a server's `entry` that is sent as text, if there is one. */
export function findUnquotedNumber(entry: unknown): ConfigErrorDetails | undefined {
  let configError: ConfigErrorDetails | undefined;
  replaceNumbers(isObject(entry) ? entry : {}, (_value, key) => {
    configError ??= { code: 'wrongType', key, expected: key === 'args' ? 'strings' : 'string' };
  });
  return configError;
}

/** `entry` with a string for each number that is sent as text, so that any window reads it exactly. */
export function quoteNumbers(entry: JsonObject): JsonObject {
  return replaceNumbers(entry, String);
}

function replaceNumbers(entry: JsonObject, replace: (value: number, key: string) => unknown): JsonObject {
  const replaceValue = (value: unknown, key: string): unknown =>
    typeof value === 'number' && key !== 'callbackPort' ? replace(value, key) : value;
  return mapValues(entry, (value, key) => {
    if (key === 'args' && Array.isArray(value)) return value.map((item: unknown) => replaceValue(item, key));
    return ['env', 'headers', 'oauth'].includes(key) && isObject(value) ? mapValues(value, replaceValue) : value;
  });
}
