import type { HostEnvironment } from '../host.ts';
import { ConfigError, type ConfigErrorDetails } from '../errors.ts';
import type { ServerDefinition, SourceSpan } from './definition.ts';
import type { LocatedConfigError } from './parse.ts';
import { prepareConfig } from './resolve.ts';
import { type LoadedConfig, defineServers } from './sources.ts';

/** Returns the parse errors and variable resolution errors of `config`. It starts no server and shows no prompt. */
export async function findConfigErrors(
  config: Omit<LoadedConfig, 'stamp'>,
  hostEnvironment: HostEnvironment,
): Promise<LocatedConfigError[]> {
  const configErrors = [...config.configErrors];
  for (const [index, definition] of defineServers([config]).entries()) {
    const configError = await findResolutionError(definition, hostEnvironment);
    const span = config.servers[index]?.span;
    if (configError && span) configErrors.push({ configError, span: narrowSpan(config.text, span, configError) });
  }
  return configErrors;
}

async function findResolutionError(
  definition: ServerDefinition,
  hostEnvironment: HostEnvironment,
): Promise<ConfigErrorDetails | undefined> {
  const { entry, inputs } = definition;
  if ('configError' in entry || entry.disabled) return undefined;
  try {
    const prepared = await prepareConfig(definition, hostEnvironment);
    if (inputs.length === 0) prepared.complete(new Map());
    return undefined;
  } catch (error) {
    return error instanceof ConfigError ? error.details : undefined;
  }
}

function narrowSpan(text: string, { offset, length }: SourceSpan, configError: ConfigErrorDetails): SourceSpan {
  const token = getInvalidToken(configError);
  const tokenOffset = text.slice(offset, offset + length).indexOf(token);
  return tokenOffset === -1 ? { offset, length: 1 } : { offset: offset + tokenOffset, length: token.length };
}

function getInvalidToken(configError: ConfigErrorDetails): string {
  if ('variable' in configError) return configError.variable;
  if ('header' in configError) return JSON.stringify(configError.header);
  return 'file' in configError ? '"envFile"' : '"url"';
}
