import { isDeepStrictEqual } from 'node:util';
import { CfWorkerJsonSchemaValidator } from '@modelcontextprotocol/client/validators/cf-worker';
import { parseExactJson, toExactNumber, toPlainJson } from '../common/exactJson.ts';
import { isObject, type JsonObject } from '../common/json.ts';
import { isSecretName } from '../mcp/config/secrets.ts';

export interface FieldChoice {
  readonly label: string;
  readonly value: unknown;
}

/** One property of a tool's input schema or of an elicitation's requested schema. */
export interface FormField {
  readonly name: string;
  readonly title: string;
  readonly description: string | undefined;
  readonly kind: 'text' | 'number' | 'one' | 'many' | 'json';
  readonly choices: readonly FieldChoice[];
  readonly isRequired: boolean;
  readonly isSecret: boolean;
  readonly default: unknown;
  readonly schema: JsonObject;
}

export type FieldParseResult =
  | { readonly value: unknown }
  | { readonly wrong: 'number' | 'json' }
  | { readonly rule: string };

const BOOLEANS = [true, false].map((value) => ({ label: String(value), value }));

export function getFormFields(root: JsonObject): FormField[] {
  const required = toArray(root.required);
  return Object.entries(isObject(root.properties) ? root.properties : {}).map(([name, property]) => {
    const schema = unwrapSchema(property, root);
    const own = getChoices(schema);
    const itemChoices = schema.type === 'array' ? getChoices(unwrapSchema(schema.items, root)) : [];
    const kind = getFieldKind(schema, own, itemChoices);
    return {
      name,
      title: toNonEmptyString(schema.title) ?? name,
      description: toNonEmptyString(schema.description),
      kind,
      choices: kind === 'many' ? itemChoices : own,
      isRequired: required.includes(name),
      isSecret:
        kind === 'text' &&
        (schema.format === 'password' || (isSecretName(name) && /pass|secret|token$|api/i.test(name))),
      default: schema.default ?? undefined,
      schema,
    };
  });
}

/** Parses and validates `input` as the value of `field`. Empty input omits an optional field. */
export function parseField(field: FormField, input: string): FieldParseResult {
  if (input === '' && !field.isRequired) return { value: undefined };
  if (field.kind === 'text') return validateField(field, input);
  if (field.kind === 'number') return parseNumber(field, input.trim());
  const value = parseExactJson(input);
  return value === undefined ? { wrong: 'json' } : validateField(field, value);
}

/** Keeps the digits as typed, and changes only what JSON cannot write: `+1`, `007`, `.5` and `5.`. */
function parseNumber(field: FormField, input: string): FieldParseResult {
  const value = Number(input);
  const match = /^(?:\+|(-))?(?=\.?\d)(\d*)(?:\.|(\.\d+))?(e[+-]?\d+)?$/i.exec(input);
  if (!match || !Number.isFinite(value)) return { wrong: 'number' };
  // The SDK copies only a double into a header, and the server requires the copy.
  if (field.schema['x-mcp-header'] && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return validateField(field, value);
  const [, sign = '', whole = '', fraction = '', exponent = ''] = match;
  return validateField(field, toExactNumber(`${sign}${whole.replace(/^0+/, '') || '0'}${fraction}${exponent}`));
}

export function validateField({ schema }: FormField, value: unknown): FieldParseResult {
  try {
    const { errorMessage } = new CfWorkerJsonSchemaValidator().getValidator(toPlainJson(schema))(toPlainJson(value));
    return errorMessage === undefined ? { value } : { rule: errorMessage.replaceAll('#: ', '') };
  } catch {
    // The schema is invalid or has an unresolved `$ref`. The server validates the value in any case.
    return { value };
  }
}

export function formatValue(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** The list in `T | T[]` for an enum `T`, since it can express every value. */
function findListBranch([single, list, ...others]: readonly unknown[]): unknown {
  const isEnumOrList = isObject(single) && 'enum' in single && isObject(list) && isDeepStrictEqual(list.items, single);
  return isEnumOrList && others.length === 0 ? list : undefined;
}

/** Unwraps the two forms that Python servers emit: `T | None` as `anyOf`, and a local `$ref`. */
function unwrapSchema(property: unknown, root: JsonObject): JsonObject {
  const { anyOf, ...rest } = isObject(property) ? property : { anyOf: undefined };
  const branches = toArray(anyOf).filter((branch) => isObject(branch) && branch.type !== 'null');
  const only = branches.length === 1 ? branches[0] : findListBranch(branches);
  const isPlain = isObject(only) && !('const' in only);
  const { $ref, ...schema }: JsonObject = isPlain
    ? { ...only, ...rest }
    : { ...rest, ...(anyOf !== undefined && { anyOf }) };
  const [, group = '', name = ''] = /^#\/(\$defs|definitions)\/(.+)$/.exec(toNonEmptyString($ref) ?? '') ?? [];
  const definitions = root[group];
  const target = isObject(definitions) ? definitions[name] : undefined;
  return isObject(target) ? { ...target, title: undefined, ...schema } : schema;
}

function getFieldKind(
  schema: JsonObject,
  own: readonly FieldChoice[],
  itemChoices: readonly FieldChoice[],
): FormField['kind'] {
  if (own.length > 0) return 'one';
  if (itemChoices.length > 0) return 'many';
  const types = [schema.type].flat().filter((type) => type !== 'null');
  if (types.length !== 1) return 'json';
  if (types[0] === 'string') return 'text';
  return types[0] === 'number' || types[0] === 'integer' ? 'number' : 'json';
}

function getChoices(schema: JsonObject): FieldChoice[] {
  if (schema.type === 'boolean') return BOOLEANS;
  const names = toArray(schema.enumNames);
  const plain = toArray(schema.enum).map((value, index) => ({ value, label: formatValue(names[index] ?? value) }));
  const branches = toArray(schema.oneOf ?? schema.anyOf).filter(isObject);
  if (plain.length > 0 || !branches.every((branch) => 'const' in branch)) return plain;
  return branches.map((branch) => ({ value: branch.const, label: formatValue(branch.title ?? branch.const) }));
}

function toArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

function toNonEmptyString(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
