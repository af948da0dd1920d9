// `npm start`: opens an editor with Precis loaded.
import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { findOnPath, projectRoot, toolCache } from '../test/support/tools.ts';
import { installCodeServer } from './install.ts';
import { runOrFail } from './run.ts';

const MAC_LAUNCHER = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

function openInDesktop(code: string): void {
  runOrFail('npm', ['run', 'build']);
  runOrFail(code, ['--new-window', `--extensionDevelopmentPath=${projectRoot}`]);
  console.log('Precis is loaded in a new VS Code window. Run "Precis: Research topic" from its command palette.');
}

function serveInBrowser(): void {
  const profile = path.join(toolCache, 'profile');
  // code-server writes a random password here the first time, in a file that anyone could read.
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  const config = path.join(profile, 'config.yaml');
  const [command, ...args] = installCodeServer();
  args.push('--config', config, '--user-data-dir', profile, '--extensions-dir', path.join(profile, 'extensions'));
  runOrFail('npm', ['run', 'package']);
  runOrFail(command, [...args, '--force', '--install-extension', 'precis.vsix']);

  const address = `127.0.0.1:${process.env.PORT ?? 8080}`;
  console.log(`\nOpen http://${address}/ and run "Precis: Research topic" from the command palette (F1).`);
  console.log(`The password is in ${config}. Ctrl+C stops the editor, and PORT moves it.\n`);
  runOrFail(command, [
    ...args,
    '--auth',
    'password',
    '--bind-addr',
    address,
    '--disable-telemetry',
    '--disable-update-check',
  ]);
}

const desktop = findOnPath('code', 'code-insiders', 'codium') ?? (existsSync(MAC_LAUNCHER) ? MAC_LAUNCHER : undefined);
if (desktop && process.env.PRECIS_EDITOR !== 'code-server') openInDesktop(desktop);
else serveInBrowser();
