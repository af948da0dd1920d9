// Finds the programs and data that tests need. `npm test` and `.ci/run` install them.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

export const projectRoot = path.resolve(import.meta.dirname, '../..');
export const toolCache = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'precis');

/** The code-server that tests use unless they name another; it holds VS Code 1.114. */
export const CODE_SERVER_VERSION = '4.114.0';

function findExistingFile(...files: (string | undefined)[]): string | undefined {
  return files.find((file) => file !== undefined && existsSync(file));
}

export function findOnPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return findExistingFile(
    ...names.flatMap((name) => folders.flatMap((at) => endings.map((end) => path.join(at, name + end)))),
  );
}

export function getCodeServerDirectory(version: string): string {
  return path.join(toolCache, `code-server-${version}`);
}

/** The command that runs code-server: the cached one, or else, unless a version is asked for, the user's own. */
export function getCodeServerCommand(version?: string): [string, ...string[]] | undefined {
  const folder = getCodeServerDirectory(version ?? CODE_SERVER_VERSION);
  // conda-forge's launcher splits arguments at spaces, and takes whichever Node is on the PATH.
  const entry = findExistingFile(path.join(folder, 'share/code-server/out/node/entry.js'));
  if (entry) return [path.join(folder, 'bin/node'), entry];
  const own = version ? undefined : findOnPath('code-server');
  return own ? [own] : undefined;
}

function findSystemPython(): string | undefined {
  const found = findOnPath('python3', 'python');
  const probe = 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("mcp"))';
  return found && spawnSync(found, ['-c', probe]).status === 0 ? found : undefined;
}

/** A Python that can import `mcp`. */
export function findPython(): string | undefined {
  return (
    findExistingFile(path.join(toolCache, 'python', 'bin', 'python'), path.join(toolCache, 'python', 'python.exe')) ??
    findSystemPython()
  );
}

export const python = findPython();

export function findChromium(): string | undefined {
  return (
    findExistingFile(process.env.PRECIS_CHROMIUM) ??
    findOnPath('google-chrome', 'chromium', 'chromium-browser') ??
    findExistingFile(
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    )
  );
}

/** Debian's MediaWiki, with a PHP to run it. */
export const mediaWiki = findOnPath('php') && findExistingFile('/usr/share/mediawiki');

/** Real Wikipedia pages and question sets, which are not part of this repository. */
export const sharedWikipedia = findExistingFile(path.resolve(projectRoot, '../shared/wikipedia'));

const NEEDS = {
  python: [python, 'No Python with the "mcp" package was found. Run: pip install "mcp<2"'],
  chromium: [findChromium(), 'No Chrome or Chromium was found. Install one, or set PRECIS_CHROMIUM to its path.'],
  mediaWiki: [mediaWiki, 'MediaWiki was not found. Install Debian\'s "mediawiki" and "php-sqlite3".'],
  sharedWikipedia: [sharedWikipedia, 'The Wikipedia pages in ../shared/wikipedia are not on this machine.'],
} as const;

/**
 * Why a test with these needs cannot run here, or nothing if it can:
 * `const reason = skipReason('python'); if (reason) context.skip(reason);`
 *
 * In CI a missing program throws instead. Missing data does not, since nothing can install it.
 */
export function getSkipReason(...needs: (keyof typeof NEEDS)[]): string | undefined {
  const missing = needs.filter((need) => !NEEDS[need][0]);
  const reason = missing.map((need) => NEEDS[need][1]).join(' ');
  if (process.env.CI === 'true' && missing.length > 0 && !missing.includes('sharedWikipedia')) throw new Error(reason);
  return reason || undefined;
}
