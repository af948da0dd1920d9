import os from 'node:os';
import path from 'node:path';
import type { ServerIdentity } from '../../common/requestContext.ts';
import type { HostEnvironment } from '../host.ts';
import { mapValues } from '../json.ts';
import { MASK } from '../log.ts';
import { ConfigError, ServerError } from '../errors.ts';
import type { InputDefinition, TransportConfig, StdioConfig, HttpConfig, ServerDefinition } from './definition.ts';
import { computeApprovalDigest } from './digests.ts';
import { readEnvFile } from './envFile.ts';
import { identifyServer } from './identity.ts';
import { isSecretName, replaceInValue, findSecrets } from './secrets.ts';
import { expandVariables, expandHome, type VariableScope } from './variables.ts';

/** Shorter values in an environment file are settings such as `DEBUG=1`, and masking them would garble the log. */
const MIN_UNNAMED_SECRET_LENGTH = 12;

export interface ResolvedConfig {
  readonly launch: TransportConfig;
  readonly server: ServerIdentity;
  readonly secrets: readonly string[];
}

/** A definition whose files have been read, and which lacks only the user's inputs. */
export interface PreparedConfig {
  /** For the approval dialog: inputs and secret environment variables stay unexpanded. */
  readonly displayConfig: TransportConfig;
  /** A change in this digest requires a new approval. */
  readonly approvalDigest: string;
  complete(inputValues: ReadonlyMap<string, string>): ResolvedConfig;
}

/** Expands all variables except inputs. This and `complete` throw a `ConfigError` if `definition` is invalid. */
export async function prepareConfig(
  definition: ServerDefinition,
  hostEnvironment: HostEnvironment,
): Promise<PreparedConfig> {
  const { entry, source, inputs, name } = definition;
  if (source.kind === 'workspace' && !hostEnvironment.isTrusted)
    throw new ServerError(name, { code: 'workspaceNotTrusted' });
  if ('configError' in entry) throw new ConfigError(entry.configError);
  const { launch } = entry;
  if (source.kind === 'bundled') {
    const server = { name, identity: source.id };
    return { displayConfig: launch, approvalDigest: source.id, complete: () => ({ launch, server, secrets: [] }) };
  }

  const ownFolder = source.folder ?? hostEnvironment.folders[0];
  // Programs such as `npx` run code from their working directory.
  const base = (hostEnvironment.isTrusted ? ownFolder?.path : undefined) ?? os.homedir();
  const secrets: string[] = [];
  let variableDirectory: string | undefined;
  const scope: VariableScope = {
    getFolder(folderName) {
      if (!hostEnvironment.isTrusted) throw new ServerError(name, { code: 'workspaceNotTrusted' });
      const found =
        folderName === undefined ? ownFolder : hostEnvironment.folders.find((folder) => folder.name === folderName);
      variableDirectory ??= found?.path ?? base;
      return found;
    },
    getVariable(variable) {
      const { environment } = hostEnvironment;
      // Variable names are case-insensitive on Windows, where PATH is spelled `Path`.
      const isSame = (key: string): boolean =>
        process.platform === 'win32' && key.toUpperCase() === variable.toUpperCase();
      const value = environment[Object.keys(environment).find(isSame) ?? variable];
      if (typeof value !== 'string') return undefined;
      if (isSecretName(variable)) secrets.push(value);
      return value;
    },
    getInput: (id, written) => validateInput(inputs, id, written),
  };
  const envFilePath =
    launch.type === 'stdio' && launch.envFile ? expandHome(expandVariables(launch.envFile, scope)) : undefined;
  const envFile = envFilePath === undefined ? undefined : path.resolve(base, envFilePath);
  const fromFile = envFile === undefined ? {} : await readEnvFile(envFile);
  secrets.push(...Object.values(fromFile).filter((value) => value.length >= MIN_UNNAMED_SECRET_LENGTH));
  const expandLaunch = (within: VariableScope, variables: Record<string, string>): TransportConfig =>
    launch.type === 'stdio'
      ? expandStdioConfig({ ...launch, envFile }, within, variables)
      : expandHttpConfig(launch, within);
  const fill = (within: VariableScope, variables: Record<string, string>): TransportConfig =>
    resolveCwd(expandLaunch(within, variables), base);

  const redactingScope: VariableScope = {
    ...scope,
    getVariable(variable, written) {
      const value = scope.getVariable(variable, written);
      return value && (maskValue(value, variable) !== value || launch.type !== 'stdio') ? written : value;
    },
  };
  return {
    displayConfig: fill(redactingScope, mapValues(fromFile, maskValue)),
    approvalDigest: computeApprovalDigest(fill(scope, fromFile), inputs),
    complete(inputValues) {
      const expanded = expandLaunch({ ...scope, getInput: (id, written) => inputValues.get(id) ?? written }, fromFile);
      const resolved = resolveCwd(expanded, base);
      if (resolved.type !== 'stdio') validateHttpConfig(resolved);
      const passwords = inputs.filter((input) => input.password).map(({ id }) => inputValues.get(id) ?? '');
      return {
        launch: resolved,
        server: identifyServer(definition, launch, resolved, {
          baseDirectory: base,
          variableDirectory,
          hasAbsoluteCwd: expanded.type === 'stdio' && path.isAbsolute(expanded.cwd ?? '.'),
          hasRelativeEnvFile: envFilePath !== undefined && !path.isAbsolute(envFilePath),
          inheritedSearchPath: scope.getVariable('PATH', '') ?? '',
        }),
        secrets: [...secrets, ...passwords, ...findSecrets(resolved)],
      };
    },
  };
}

function maskValue(value: string, name: string): string {
  return replaceInValue(value, name, () => MASK);
}

function validateInput(inputs: readonly InputDefinition[], id: string, variable: string): string {
  const input = inputs.find((candidate) => candidate.id === id);
  if (!input) throw new ConfigError({ code: 'unknownInput', variable });
  if (!/^(prompt|pick)String$/.test(input.type)) throw new ConfigError({ code: 'commandInput', variable });
  return variable;
}

function expandStdioConfig(launch: StdioConfig, scope: VariableScope, fromFile: Record<string, string>): StdioConfig {
  const extendScope = (own: Readonly<Record<string, string | null>>): VariableScope => ({
    ...scope,
    getVariable: (name, written) =>
      (Object.hasOwn(own, name) ? own[name] : undefined) ?? scope.getVariable(name, written),
  });
  const env = {
    ...fromFile,
    ...mapValues(launch.env, (value) => value && expandVariables(value, extendScope(fromFile))),
  };
  // Entries for Claude Desktop often name one of their own variables in an argument.
  const expandArgument = (text: string): string => expandHome(expandVariables(text, extendScope(env)));
  const cwd = expandArgument(launch.cwd ?? '.');
  return { ...launch, command: expandArgument(launch.command), args: launch.args.map(expandArgument), cwd, env };
}

function resolveCwd(launch: TransportConfig, baseDirectory: string): TransportConfig {
  return launch.type === 'stdio' ? { ...launch, cwd: path.resolve(baseDirectory, launch.cwd ?? '.') } : launch;
}

function expandHttpConfig(launch: HttpConfig, scope: VariableScope): HttpConfig {
  const fill = (text: string): string => expandVariables(text, scope).trim();
  return {
    ...launch,
    url: fill(launch.url),
    headers: mapValues(launch.headers, fill),
    oauth: mapValues(launch.oauth, fill),
  };
}

export function isWebUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

function validateHttpConfig({ url, headers }: HttpConfig): void {
  if (!isWebUrl(url) || new URL(url).username) throw new ConfigError({ code: 'badUrl' });
  for (const [header, value] of Object.entries(headers)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(header) || /[^\t -~\xA0-\xFF]/.test(value)) {
      throw new ConfigError({ code: 'badHeader', header });
    }
  }
}
