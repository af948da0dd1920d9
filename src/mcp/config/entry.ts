import { isObject, type JsonObject } from '../../common/json.ts';
import { mapValues } from '../json.ts';
import { ConfigError } from '../errors.ts';
import { splitCommandLine } from './commandLine.ts';
import { type ServerEntry, type InputDefinition, type StdioConfig, OAUTH_KEYS, type HttpConfig } from './definition.ts';

const TRANSPORTS = ['stdio', 'http', 'streamable-http', 'streamableHttp', 'sse'];
const GRANTS = ['authorization_code', 'client_credentials', 'jwt-bearer'];
const KEYS = ['type', 'command', 'args', 'cwd', 'env', 'envFile', 'url', 'headers', 'oauth', 'disabled'];

/** Validates one server entry. Unknown keys, which other clients may use, are ignored. */
export function parseEntry(key: string, value: unknown): ServerEntry {
  try {
    const entry = requireObject(value, key);
    rejectUnsupportedKeys(entry);
    const disabled = entry.disabled ?? false;
    if (typeof disabled !== 'boolean')
      throw new ConfigError({ code: 'wrongType', key: 'disabled', expected: 'boolean' });
    const type = validateEnum(getOptionalString(entry, 'type'), 'type', TRANSPORTS);
    if (type === undefined && !entry.command === !entry.url) throw new ConfigError({ code: 'needsCommandOrUrl' });
    const isLocal = type === undefined ? Boolean(entry.command) : type === 'stdio';
    return {
      launch: isLocal ? parseStdioConfig(entry) : parseHttpConfig(entry, type === 'sse' ? 'sse' : 'http'),
      disabled,
    };
  } catch (error) {
    if (error instanceof ConfigError) return { configError: error.details };
    throw error;
  }
}

export function parseInputs(value: unknown): InputDefinition[] {
  return (Array.isArray(value) ? value : []).filter(isObject).map((input) => ({
    id: stringifyScalar(input.id) ?? '',
    type: stringifyScalar(input.type) ?? 'promptString',
    description: stringifyScalar(input.description),
    default: stringifyScalar(input.default),
    password: Boolean(input.password),
    options: (Array.isArray(input.options) ? input.options : []).map((option: unknown) => {
      const choice = stringifyScalar(isObject(option) ? option.value : option) ?? '';
      return { label: (isObject(option) ? stringifyScalar(option.label) : undefined) ?? choice, value: choice };
    }),
  }));
}

/** Ignoring one of these keys would run the server differently from what the file specifies. */
function rejectUnsupportedKeys(entry: JsonObject): void {
  if (entry.headersHelper) throw new ConfigError({ code: 'headersHelper' });
  if (entry.sandboxEnabled) throw new ConfigError({ code: 'sandbox' });
  for (const key of Object.keys(entry)) {
    const letters = key.replaceAll(/[\s_-]/g, '').toLowerCase();
    const known = KEYS.find((candidate) => candidate.toLowerCase() === letters);
    if (known !== undefined && known !== key) throw new ConfigError({ code: 'misspeltKey', key, known });
  }
}

function parseStdioConfig(entry: JsonObject): StdioConfig {
  const listed = entry.args ?? [];
  if (!Array.isArray(listed)) throw new ConfigError({ code: 'wrongType', key: 'args', expected: 'strings' });
  const line = getRequiredString(entry, 'command');
  // Cursor takes a whole command line here. A path with a space in it is still one program.
  const isWholeLine = listed.length === 0 && /^[\w.-]+\s/.test(line);
  const [command = line, ...args] = isWholeLine ? splitCommandLine(line) : [line];
  return {
    type: 'stdio',
    command,
    args: [...args, ...listed.map((item: unknown) => requireScalar(item, 'args', 'strings'))],
    cwd: getOptionalString(entry, 'cwd'),
    env: mapValues(requireObject(entry.env ?? {}, 'env'), (item, name) =>
      item === null ? null : requireScalar(item, name),
    ),
    envFile: getOptionalString(entry, 'envFile'),
  };
}

function parseHttpConfig(entry: JsonObject, type: HttpConfig['type']): HttpConfig {
  const given = requireObject(entry.oauth ?? {}, 'oauth');
  const oauth = Object.fromEntries(
    OAUTH_KEYS.filter((key) => given[key]).map((key) => [key, requireScalar(given[key], key)]),
  );
  validateEnum(oauth.grant, 'grant', GRANTS);
  const headers = mapValues(requireObject(entry.headers ?? {}, 'headers'), (item, name) => requireScalar(item, name));
  return { type, url: getRequiredString(entry, 'url'), headers, oauth };
}

function stringifyScalar(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
    ? String(value)
    : undefined;
}

function requireScalar(value: unknown, key: string, expected: 'string' | 'strings' = 'string'): string {
  const found = stringifyScalar(value);
  if (found === undefined) throw new ConfigError({ code: 'wrongType', key, expected });
  return found;
}

function getOptionalString(entry: JsonObject, key: string): string | undefined {
  const value = entry[key] ?? '';
  if (typeof value !== 'string') throw new ConfigError({ code: 'wrongType', key, expected: 'string' });
  return value.trim() || undefined;
}

function getRequiredString(entry: JsonObject, key: string): string {
  const value = getOptionalString(entry, key);
  if (value === undefined) throw new ConfigError({ code: 'missingKey', key });
  return value;
}

function requireObject(value: unknown, key: string): JsonObject {
  if (!isObject(value)) throw new ConfigError({ code: 'wrongType', key, expected: 'object' });
  return value;
}

function validateEnum(value: string | undefined, key: string, known: readonly string[]): string | undefined {
  if (value === undefined || known.includes(value)) return value;
  throw new ConfigError({ code: 'unknownValue', key, value, known });
}
