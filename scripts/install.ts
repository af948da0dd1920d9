// Installs the programs that tests need. Each function is a no-op if its program is already installed.
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import {
  findChromium,
  CODE_SERVER_VERSION,
  getCodeServerCommand,
  getCodeServerDirectory,
  findOnPath,
  findPython,
  toolCache,
} from '../test/support/tools.ts';
import { exitWithError, runCommand, runOrFail } from './run.ts';

function installFromCondaForge(directory: string, packages: readonly string[]): boolean {
  const conda = findOnPath('micromamba', 'mamba', 'conda');
  if (!conda) return false;
  console.log(`Installing ${packages.join(' and ')} in ${directory}`);
  const options = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge', '--prefix', directory];
  const isInstalled = runCommand(conda, ['create', ...options, ...packages]);
  if (!isInstalled) rmSync(directory, { recursive: true, force: true });
  return isInstalled;
}

/** If `version` is undefined, any installed code-server is accepted. */
export function installCodeServer(version?: string): [string, ...string[]] {
  const requestedVersion = version ?? CODE_SERVER_VERSION;
  if (!getCodeServerCommand(version))
    installFromCondaForge(getCodeServerDirectory(requestedVersion), [`code-server=${requestedVersion}`]);
  return (
    getCodeServerCommand(version) ??
    exitWithError(
      `code-server ${requestedVersion} is needed, and could not be installed. It runs on Linux, macOS and WSL.\n` +
        'Put micromamba, mamba or conda on the PATH, and this will fetch it from conda-forge' +
        (version ? '.' : '; or install code-server yourself (on macOS: brew install code-server).'),
    )
  );
}

/** If no installation method is available, the tests that need Python are skipped. */
export function installPython(): void {
  if (!findPython()) installFromCondaForge(path.join(toolCache, 'python'), ['python=3.12', 'mcp=1.28.1']);
}

export async function installChromium(): Promise<void> {
  if (findChromium()) return;
  const playwrightsOwn = (await import('@playwright/test')).chromium.executablePath();
  if (!existsSync(playwrightsOwn)) {
    // Root on Debian is a container, which also lacks the libraries that Playwright's build needs.
    if (process.getuid?.() === 0 && findOnPath('apt-get') && runCommand('apt-get', ['update', '-qq'])) {
      runCommand('apt-get', ['install', '--yes', '-qq', '--no-install-recommends', 'chromium']);
      if (findChromium()) return;
    }
    runOrFail('npx', ['playwright', 'install', '--no-shell', 'chromium']);
  }
  process.env.PRECIS_CHROMIUM = playwrightsOwn;
}
