// The one definition of a server's identity, for grants and for blocks.
import type { ServerIdentity } from '../../common/requestContext.ts';
import { computeDigest } from '../json.ts';
import type { TransportConfig, ServerDefinition } from './definition.ts';
import { computeDefinitionDigest, computeIdentityDigest } from './digests.ts';
import { hasRelativeSearchPathMatch, resolvesFromWorkingDirectory } from './workingDirectory.ts';

const DEFAULT_CWD = /^(\.|\$\{workspace(Folder|Root)\})[/\\]?$/;

/** What resolving a definition took from the window. */
export interface ResolutionContext {
  /** What relative paths start from: the workspace folder, or else the home directory. */
  readonly baseDirectory: string;
  /** The workspace folder that a variable referred to, if any did. */
  readonly variableDirectory: string | undefined;
  /** Before `cwd` and `envFile` are resolved against `baseDirectory`. */
  readonly hasAbsoluteCwd: boolean;
  readonly hasRelativeEnvFile: boolean;
  readonly inheritedSearchPath: string;
}

/** A digest of `written`, with its variables unexpanded, so it is the same in every folder and window. */
function getDefinitionId(written: TransportConfig): string {
  if (written.type !== 'stdio') return computeDigest(written.url);
  const { cwd = '.' } = written;
  // `node index.js` in two fixed directories is two servers.
  const selectsProgram = !DEFAULT_CWD.test(cwd) && resolvesFromWorkingDirectory(written);
  return computeDefinitionDigest({ ...written, cwd: selectsProgram ? cwd : undefined });
}

/** Identifies a server whose variables have no value in this window. The result can be blocked, and has no grant. */
export function identifyUnresolvedServer({ name, source }: ServerDefinition, written: TransportConfig): ServerIdentity {
  const definitionId = getDefinitionId(written);
  const hasGlobalName = written.type === 'stdio' && source.kind !== 'workspace';
  return { name, identity: definitionId, definitionId, hasGlobalName };
}

/** Identifies the server whose entry is `written`, and is `resolved` in this window. */
export function identifyServer(
  definition: ServerDefinition,
  written: TransportConfig,
  resolved: TransportConfig,
  context: ResolutionContext,
): ServerIdentity {
  const { source } = definition;
  const { variableDirectory } = context;
  const server = identifyUnresolvedServer(definition, written);
  if (resolved.type !== 'stdio') {
    const identity = computeDigest(resolved.url);
    const hasFolderInUrl = written.type !== 'stdio' && /\$\{\s*(workspace|CLAUDE_PROJECT_DIR)/.test(written.url);
    return hasFolderInUrl
      ? { ...server, identity, directory: variableDirectory ?? context.baseDirectory }
      : { ...server, identity, definitionId: identity };
  }

  const identity = computeIdentityDigest(resolved, source.id);
  const dependsOnCwd =
    resolvesFromWorkingDirectory(resolved) ||
    hasRelativeSearchPathMatch(resolved, resolved.env.PATH ?? context.inheritedSearchPath);
  const dependsOnFolder =
    source.kind === 'workspace' ||
    variableDirectory !== undefined ||
    context.hasRelativeEnvFile ||
    (dependsOnCwd && !context.hasAbsoluteCwd);
  if (dependsOnFolder)
    return { ...server, identity, directory: source.folder?.path ?? variableDirectory ?? context.baseDirectory };
  return {
    ...server,
    identity,
    grantId: dependsOnCwd ? identity : computeIdentityDigest({ ...resolved, cwd: undefined }, source.id),
  };
}
