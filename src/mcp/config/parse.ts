import { type Node, type ParseError, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { MAX_NESTING } from '../limits.ts';
import { ConfigError, type ConfigErrorDetails } from '../errors.ts';
import type { ServerEntry, InputDefinition, SourceSpan } from './definition.ts';
import { parseEntry, parseInputs } from './entry.ts';
import { getLosslessValue } from './numbers.ts';

export const FILE_KEYS = ['servers', 'mcpServers'];
export const SETTINGS_KEYS = ['precis.servers'];

export const JSONC_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };
const MAX_SYNTAX_ERRORS = 20;

export interface LocatedConfigError {
  readonly configError: ConfigErrorDetails;
  readonly span: SourceSpan;
}

export interface ParsedServer {
  readonly key: string;
  readonly entry: ServerEntry;
  /** From the name to the end of the entry. */
  readonly span: SourceSpan;
}

export interface ParsedConfig {
  readonly servers: readonly ParsedServer[];
  readonly inputs: readonly InputDefinition[];
  readonly configErrors: readonly LocatedConfigError[];
}

interface JsonMember {
  readonly key: string;
  readonly name: Node;
  readonly value: Node | undefined;
  readonly whole: Node;
}

export function createUnreadableConfig(configError: ConfigErrorDetails): ParsedConfig {
  return { servers: [], inputs: [], configErrors: [{ configError, span: { offset: 0, length: 0 } }] };
}

/** Parses a JSONC config. An error invalidates only the entry that contains it. */
export function parseConfig(text: string, topKeys: readonly string[] = FILE_KEYS): ParsedConfig {
  if (isTooDeep(text)) return createUnreadableConfig({ code: 'tooDeep', limit: MAX_NESTING });
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, JSONC_OPTIONS);
  const syntax = errors.slice(0, MAX_SYNTAX_ERRORS).map(({ error, offset, length }): LocatedConfigError => {
    return { configError: { code: 'notJson', detail: printParseErrorCode(error) }, span: { offset, length } };
  });
  const configErrors = [...syntax];
  const top = getMembers(root);
  const lists = top.filter(({ key }) => topKeys.includes(key));
  const hasOtherContent = root && (root.type !== 'object' || top.some(({ key }) => !/^(inputs|\$schema)$/.test(key)));
  if (lists.length === 0 && errors.length === 0 && hasOtherContent) {
    configErrors.push({ configError: { code: 'noServersKey' }, span: { offset: root.offset, length: 1 } });
  }
  for (const { key, name, value } of lists) {
    if (value?.type !== 'object') configErrors.push(locateError({ code: 'wrongType', key, expected: 'object' }, name));
  }

  const members = new Map<string, JsonMember>();
  for (const member of lists.flatMap(({ value }) => getMembers(value))) {
    const earlier = members.get(member.key);
    if (earlier) configErrors.push(locateError({ code: 'duplicateName', name: member.key }, earlier.name));
    members.set(member.key, member);
  }
  // Errors past `MAX_SYNTAX_ERRORS` are not located, so every entry after that offset is treated as invalid.
  const unknownFrom = errors[MAX_SYNTAX_ERRORS]?.offset ?? Infinity;
  const servers = [...members.values()].map(({ key, name, value, whole }): ParsedServer => {
    const span = { offset: whole.offset, length: whole.length };
    const end = span.offset + span.length;
    const broken = syntax.find((found) => found.span.offset > span.offset && found.span.offset <= end);
    const syntaxError = end > unknownFrom ? syntax[0] : broken;
    if (syntaxError) return { key, span, entry: { configError: syntaxError.configError } };
    const entry = parseEntry(key, getLosslessValue(value, text));
    if ('configError' in entry)
      configErrors.push(locateError(entry.configError, findKey(value, getErrorKey(entry.configError)) ?? name));
    return { key, span, entry };
  });
  const inputs = top.findLast(({ key }) => key === 'inputs')?.value;
  return { servers, inputs: parseInputs(getLosslessValue(inputs, text)), configErrors };
}

/** Parses JSONC. Throws a `ConfigError` for the first syntax error. */
export function parseJsonc(text: string): unknown {
  if (isTooDeep(text)) throw new ConfigError({ code: 'tooDeep', limit: MAX_NESTING });
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, JSONC_OPTIONS);
  if (errors[0]) throw new ConfigError({ code: 'notJson', detail: printParseErrorCode(errors[0].error) });
  return getLosslessValue(root, text);
}

function locateError(configError: ConfigErrorDetails, { offset, length }: Node): LocatedConfigError {
  return { configError, span: { offset, length } };
}

export function getMembers(node: Node | undefined): JsonMember[] {
  return (node?.type === 'object' ? (node.children ?? []) : []).flatMap((whole) => {
    const [name, value] = whole.children ?? [];
    return name ? [{ key: String(name.value), name, value, whole }] : [];
  });
}

function getErrorKey(configError: ConfigErrorDetails): string | undefined {
  if (configError.code === 'headersHelper') return 'headersHelper';
  if (configError.code === 'sandbox') return 'sandboxEnabled';
  return 'key' in configError ? configError.key : undefined;
}

function findKey(entry: Node | undefined, key: string | undefined): Node | undefined {
  const own = getMembers(entry);
  return [...own, ...own.flatMap(({ value }) => getMembers(value))].find((member) => member.key === key)?.name;
}

/** The parser is recursive, so the depth is checked first to prevent a stack overflow. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  const enter = (): void => {
    if (++depth > MAX_NESTING) throw new ConfigError({ code: 'tooDeep', limit: MAX_NESTING });
  };
  const leave = (): void => {
    depth--;
  };
  try {
    visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
    return false;
  } catch {
    return true;
  }
}
