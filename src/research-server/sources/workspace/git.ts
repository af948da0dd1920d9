import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isInsideAnyDirectory } from '../../../common/reportFolders.ts';

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;

/** The first git on PATH that is outside `untrustedDirectories`. Relative PATH entries are skipped. */
function findGit(untrustedDirectories: readonly string[]): string | undefined {
  const untrusted = untrustedDirectories.filter(existsSync).map((directory) => realpathSync(directory));
  return (process.env['PATH'] ?? '')
    .split(path.delimiter)
    .filter((directory) => path.isAbsolute(directory))
    .map((directory) => path.join(directory, process.platform === 'win32' ? 'git.exe' : 'git'))
    .filter(existsSync)
    .find((file) =>
      [realpathSync(file), realpathSync(path.dirname(file))].every(
        (target) => !isInsideAnyDirectory(untrusted, target),
      ),
    );
}

/**
 * Runs a read-only git command in `repositoryRoot`, whose config is untrusted.
 * Returns its output, or undefined if git is missing or fails.
 */
export function runGit(repositoryRoot: string, args: string[], workspaceRoots: readonly string[]): string | undefined {
  const git = findGit([repositoryRoot, ...workspaceRoots]);
  if (!git) return undefined;
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG)/i.test(name));
  // Reading the index runs `core.fsmonitor`, and in a partial clone it can fetch through a configured command.
  const overrides = ['-c', 'core.fsmonitor=', '-c', 'core.hooksPath=/dev/null', '--no-pager', '--no-optional-locks'];
  const { status, stdout } = spawnSync(git, ['-C', repositoryRoot, ...overrides, ...args], {
    cwd: path.dirname(git),
    env: { ...Object.fromEntries(inherited), GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' },
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_OUTPUT_BYTES,
    windowsHide: true,
  });
  return status === 0 ? stdout : undefined;
}
