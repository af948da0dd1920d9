import path from 'node:path';
import { isObject, type JsonObject } from '../../common/json.ts';
import { ConfigError } from '../errors.ts';
import { splitCommandLine } from './commandLine.ts';
import { parseEntry } from './entry.ts';
import { FILE_KEYS, parseJsonc } from './parse.ts';
import { isWebUrl } from './resolve.ts';
import { replaceSecrets } from './secrets.ts';

/** A server that the user may add to the settings. */
export interface ServerConfigDraft {
  readonly name: string;
  readonly entry: JsonObject;
  /** The name was derived from the command or URL, so the user should confirm it. */
  readonly isNameGuessed: boolean;
}

const RUNNERS =
  /^(npx|bunx|pnpm|yarn|dlx|uvx?|pipx|node|deno|bun|tsx|python[\d.]*|docker|java|dotnet|cmd|run|exec|\/c)$/;

/** A server with such an entry point is named after its directory. */
const ENTRY_FILE = /(?<=[^.\\/])([\\/](dist|build|out|src))?[\\/](index|main)\.\w+$/;

/** Parses a command line, a URL, or JSON in the formats that server READMEs use. Throws a `ConfigError`. */
export function parseDrafts(input: string): ServerConfigDraft[] {
  // A code fence or a shell's prompt is often copied along.
  const text = input
    .trim()
    .replaceAll(/^```(jsonc?|bash|shell|sh|console)?|```$/g, '')
    .trim()
    .replace(/^\$\s+/, '');
  if (/^(\[|\/[/*])/.test(text)) return parseJsonDrafts(text);
  if (/^(\{|"[^"]*"\s*:\s*\{)/.test(text)) return parseJsonDrafts(text.startsWith('{') ? text : `{${text}}`);
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(text)) {
    if (!isWebUrl(text)) throw new ConfigError({ code: 'badUrl' });
    return [guessName({ url: text })];
  }
  if (/^(localhost|[\d.]{7,}|\[::1\]):\d+(\/\S*)?$/.test(text)) return [guessName({ url: `http://${text}` })];
  const words = splitCommandLine(text);
  const assignments = words.splice(
    0,
    Math.max(
      0,
      words.findIndex((word) => !/^\w+=/.test(word)),
    ),
  );
  const env = Object.fromEntries(
    assignments.map((word) => [word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1)]),
  );
  const [command, ...args] = words;
  return [
    validateDraft(guessName({ command, ...(args.length > 0 && { args }), ...(assignments.length > 0 && { env }) })),
  ];
}

/**
 * Replaces each secret in `entry` with `${input:…}`, so that settings hold none.
 * Returns the new entry, and the value of each new input.
 */
export function extractSecrets(entry: JsonObject): { entry: JsonObject; answers: Map<string, string> } {
  const answers = new Map<string, string>();
  const written = JSON.stringify(entry);
  const redacted = replaceSecrets(splitEntryCommand(entry), (secret, name) => {
    if (secret.includes('${')) return secret;
    let id = name.replaceAll(/[^\w-]/g, '_');
    while (answers.has(id) || written.includes(`\${input:${id}}`)) id += '_';
    answers.set(id, secret);
    return `\${input:${id}}`;
  });
  return { entry: redacted, answers };
}

/** `command` may be a whole command line, with a secret in it. */
function splitEntryCommand(entry: JsonObject): JsonObject {
  const read = parseEntry('', entry);
  if ('configError' in read || read.launch.type !== 'stdio' || read.launch.command === entry.command) return entry;
  return { ...entry, command: read.launch.command, args: read.launch.args };
}

function parseJsonDrafts(text: string): ServerConfigDraft[] {
  const parsed = parseJsonc(text);
  const outer = isObject(parsed) ? parsed : {};
  const root = isObject(outer.mcp) ? outer.mcp : outer;
  if (typeof root.command === 'string' || typeof root.url === 'string') return [validateDraft(guessName(root))];
  const servers = FILE_KEYS.map((key) => root[key]).find(isObject) ?? root;
  const drafts = createNamedDrafts(servers).map(validateDraft);
  if (drafts.length === 0) throw new ConfigError({ code: 'needsCommandOrUrl' });
  return drafts;
}

export function createNamedDrafts(servers: unknown): ServerConfigDraft[] {
  return Object.entries(isObject(servers) ? servers : {}).flatMap(([name, entry]) =>
    isObject(entry) ? [{ name, entry, isNameGuessed: false }] : [],
  );
}

function validateDraft(draft: ServerConfigDraft): ServerConfigDraft {
  const entry = parseEntry(draft.name, draft.entry);
  if ('configError' in entry) throw new ConfigError(entry.configError);
  return draft;
}

function guessName(entry: JsonObject): ServerConfigDraft {
  const words = [entry.command, entry.args].flat().filter((word) => typeof word === 'string');
  const program = words.find((word) => !word.startsWith('-') && !RUNNERS.test(path.win32.basename(word, '.exe')));
  const guess =
    typeof entry.url === 'string' && isWebUrl(entry.url)
      ? new URL(entry.url).hostname.replace(/^(www|mcp|api)\./, '')
      : path.win32
          .basename(program?.replace(ENTRY_FILE, '') ?? '')
          .replace(/(?<=.)[@.:].*$/, '')
          .replace(/^(mcp-)?server-/, '');
  return { name: guess || 'server', entry, isNameGuessed: true };
}
