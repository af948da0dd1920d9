import { existsSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { readOptionalFile, type GitRepository, type RepositoryCache } from './repository.ts';

/** One ignore file's patterns, and the directory that they are relative to. */
interface IgnoreRules {
  readonly baseDirectory: string;
  readonly patterns: Ignore;
  readonly ignoresCase: boolean;
}

/** What decides which entries of one directory are read. */
export interface IgnoreScope {
  /** In order of increasing precedence. */
  readonly rules: readonly IgnoreRules[];
  readonly repository?: GitRepository;
  /** The directory is ignored, or an unreadable ignore file may cover any untracked file in it. */
  readonly isTrackedOnly: boolean;
  /** The ignore files that apply here and could not be read. */
  readonly unreadableFiles: readonly string[];
}

const EMPTY_SCOPE: IgnoreScope = { rules: [], isTrackedOnly: false, unreadableFiles: [] };
/** What `git init` would set `core.ignoreCase` to, for a directory that is in no repository. */
const PLATFORM_IGNORES_CASE = process.platform === 'win32' || process.platform === 'darwin';

const createPatterns = (ignorecase: boolean): Ignore => ignore({ allowRelativePaths: true, ignorecase });

function addIgnoreFile(scope: IgnoreScope, baseDirectory: string, file: string): IgnoreScope {
  const text = readOptionalFile(file);
  if (text === undefined) return { ...scope, isTrackedOnly: true, unreadableFiles: [...scope.unreadableFiles, file] };
  if (!text) return scope;
  const ignoresCase = scope.repository?.ignoresCase ?? PLATFORM_IGNORES_CASE;
  return {
    ...scope,
    rules: [...scope.rules, { baseDirectory, ignoresCase, patterns: createPatterns(ignoresCase).add(text) }],
  };
}

function getRelativePath(file: string, baseDirectory: string): string {
  return file.slice(baseDirectory.length).replaceAll(path.sep, '/').replace(/^\//, '');
}

/** `ignore` excludes all below an excluded directory, even if a deeper ignore file has included that directory. */
function includeDirectory(rules: IgnoreRules, directory: string): IgnoreRules {
  const relative = `${getRelativePath(directory, rules.baseDirectory)}/`;
  if (!rules.patterns.ignores(relative)) return rules;
  const negation = `!/${relative.replace(/[\\*?[\]]/g, '\\$&')}`;
  return { ...rules, patterns: createPatterns(rules.ignoresCase).add(rules.patterns).add(negation) };
}

/** The scope inside `directory`, given the scope `outer` of its parent. */
export function enterDirectory(
  outer: IgnoreScope,
  directory: string,
  repositories: RepositoryCache,
  hasEntry = (name: string): boolean => existsSync(path.join(directory, name)),
): IgnoreScope {
  let scope: IgnoreScope = isIgnored(directory, true, outer)
    ? { ...outer, isTrackedOnly: true }
    : { ...outer, rules: outer.rules.map((rules) => includeDirectory(rules, directory)) };
  if (hasEntry('.git')) {
    const repository = repositories.getRepository(directory);
    // The rules of an outer repository do not apply in a nested one.
    if (repository.isValid) scope = { ...EMPTY_SCOPE, repository };
    for (const file of repository.excludeFiles) scope = addIgnoreFile(scope, directory, file);
  }
  if (scope.isTrackedOnly || !hasEntry('.gitignore')) return scope;
  return addIgnoreFile(scope, directory, path.join(directory, '.gitignore'));
}

/** The scope of the parent of `root`. Its rules are dropped if they ignore `root`, which the user chose to open. */
export function getParentScope(root: string, repositories: RepositoryCache): IgnoreScope {
  const ancestors: string[] = [];
  for (let directory = root; !existsSync(path.join(directory, '.git'));) {
    if (path.dirname(directory) === directory) return EMPTY_SCOPE;
    directory = path.dirname(directory);
    ancestors.unshift(directory);
  }
  const scope = ancestors.reduce((outer, directory) => enterDirectory(outer, directory, repositories), EMPTY_SCOPE);
  const isRootIgnored = scope.unreadableFiles.length === 0 && isIgnored(root, true, scope);
  return isRootIgnored ? { ...EMPTY_SCOPE, repository: scope.repository } : scope;
}

/** Whether `file` is ignored unless it is tracked. */
export function isIgnored(file: string, isDirectory: boolean, { rules, isTrackedOnly }: IgnoreScope): boolean {
  if (isTrackedOnly) return true;
  for (const { baseDirectory, patterns } of rules.toReversed()) {
    const relative = getRelativePath(file, baseDirectory);
    const { ignored, unignored } = patterns.test(isDirectory ? `${relative}/` : relative);
    if (ignored || unignored) return ignored;
  }
  return false;
}
