import { existsSync, readFileSync, statSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { runGit } from './git.ts';

/** The stats of `file`, or undefined if it is missing or inaccessible. */
export function tryStat(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The text of `file`: empty if there is no such regular file, and undefined if it is unreadable. */
export function readOptionalFile(file: string): string | undefined {
  try {
    return tryStat(file)?.isFile() ? readFileSync(file, 'utf8') : '';
  } catch {
    return undefined;
  }
}

function getUserConfigDirectory(): string {
  return path.join(process.env['XDG_CONFIG_HOME'] || path.join(homedir(), '.config'), 'git');
}

/** The last value of `core.<key>`, in config files or in the output of `git config --list`. */
function findConfigValue(config: string, key: string): string | undefined {
  const assignments = config.matchAll(
    new RegExp(String.raw`^[ \t]*(?:core\.)?${key}[ \t]*=[ \t]*"?([^"\r\n]+)`, 'gim'),
  );
  return [...assignments].at(-1)?.[1]?.trim();
}

function locateGitFiles(root: string): { gitDirectory: string; commonDirectory: string; configFiles: string[] } {
  // In a worktree or a submodule, `.git` is a file that contains the path of the git directory.
  const pointer = /^gitdir: (.+)/.exec(readOptionalFile(path.join(root, '.git')) ?? '')?.[1];
  const gitDirectory = path.resolve(root, pointer?.trim() ?? '.git');
  const commonDirectory = path.resolve(
    gitDirectory,
    readOptionalFile(path.join(gitDirectory, 'commondir'))?.trim() ?? '',
  );
  const configFiles = [
    path.join(getUserConfigDirectory(), 'config'),
    path.join(homedir(), '.gitconfig'),
    path.join(commonDirectory, 'config'),
  ];
  return { gitDirectory, commonDirectory, configFiles };
}

/** A git work tree's ignore settings and tracked paths. */
export class GitRepository {
  readonly root: string;
  /** False for a stray `.git` that git would not accept. */
  readonly isValid: boolean;
  readonly ignoresCase: boolean;
  /** In order of increasing precedence. */
  readonly excludeFiles: readonly string[];
  readonly indexFile: string;
  /** Git failed to list the index, so tracked files that match a pattern are missed. */
  isIndexUnreadable = false;
  readonly #workspaceRoots: readonly string[];
  #trackedPaths: Set<string> | undefined;

  constructor(root: string, workspaceRoots: readonly string[]) {
    const { gitDirectory, commonDirectory, configFiles } = locateGitFiles(root);
    this.root = root;
    this.#workspaceRoots = workspaceRoots;
    this.isValid = existsSync(path.join(gitDirectory, 'HEAD'));
    this.indexFile = path.join(gitDirectory, 'index');
    // Only git resolves includes. The files are read too, so that private files stay excluded without git.
    const resolvedConfig = this.isValid ? runGit(root, ['config', '--list'], workspaceRoots) : '';
    const config = [...configFiles.map(readOptionalFile), resolvedConfig].join('\n');
    this.ignoresCase = /^(?:true|yes|on|1)\b/i.test(findConfigValue(config, 'ignorecase') ?? '');
    const userExcludes = findConfigValue(config, 'excludesfile')?.replace(/^~/, homedir());
    this.excludeFiles = [
      path.resolve(root, userExcludes ?? path.join(getUserConfigDirectory(), 'ignore')),
      path.join(commonDirectory, 'info/exclude'),
    ];
  }

  /** Whether `file` is in the index, or is a directory that contains a file in the index. */
  isTracked(file: string): boolean {
    this.#trackedPaths ??= this.#listTrackedPaths();
    return this.#trackedPaths.has(this.#normalizePath(path.relative(this.root, file).replaceAll(path.sep, '/')));
  }

  #normalizePath(relative: string): string {
    return (this.ignoresCase ? relative.toLowerCase() : relative).normalize('NFC');
  }

  #listTrackedPaths(): Set<string> {
    const output = existsSync(this.indexFile) ? runGit(this.root, ['ls-files', '-z'], this.#workspaceRoots) : '';
    this.isIndexUnreadable = output === undefined;
    const paths = new Set<string>(['.']);
    for (const file of this.#normalizePath(output ?? '').split('\0')) {
      for (let entry = file; entry && !paths.has(entry); entry = path.posix.dirname(entry)) paths.add(entry);
    }
    return paths;
  }
}

/** Keeps each repository until its index or config changes, so that a later query starts no process. */
export class RepositoryCache {
  readonly #workspaceRoots: readonly string[];
  readonly #entries = new Map<string, { version: string; repository: GitRepository }>();

  constructor(workspaceRoots: readonly string[]) {
    this.#workspaceRoots = workspaceRoots;
  }

  getRepository(root: string): GitRepository {
    const { gitDirectory, configFiles } = locateGitFiles(root);
    const version = [path.join(gitDirectory, 'index'), path.join(gitDirectory, 'HEAD'), ...configFiles]
      .map(tryStat)
      .map((stats) => [stats?.ino, stats?.ctimeMs, stats?.size].join())
      .join(' ');
    const cached = this.#entries.get(root);
    if (cached?.version === version && !cached.repository.isIndexUnreadable) return cached.repository;
    const repository = new GitRepository(root, this.#workspaceRoots);
    this.#entries.set(root, { version, repository });
    return repository;
  }
}
