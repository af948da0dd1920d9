import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { getCodeServerCommand } from '../tools.ts';
import { languagePackFiles, type Settings, writeFiles } from './profile.ts';

// An extension host outlives its page by hours. This ends the whole process group, even if the test run is killed.
const UNTIL_INPUT_ENDS = 'exec 3<&0; (cat <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null';

export interface CodeServerOptions {
  /** Everything that it writes goes under here. */
  readonly folder: string;
  readonly vsix: string;
  readonly settings: Settings;
  /** Folders of further extensions to install. */
  readonly extensions?: readonly string[];
  readonly env?: Record<string, string>;
  readonly trusted?: boolean;
  readonly locale?: string;
  readonly version?: string;
}

/** Serves a throwaway profile on loopback, with the `.vsix` installed. */
export async function startCodeServer(options: CodeServerOptions) {
  const { folder, settings, locale } = options;
  const found = getCodeServerCommand(options.version);
  if (!found) throw new Error(`code-server ${options.version ?? ''} is not installed. "npm test" installs it.`);
  const home = path.join(folder, 'home');
  const userData = path.join(folder, 'data');
  const extensions = path.join(folder, 'extensions');

  // Users type Precis settings into User settings. The editor's own go in both files, since some have `machine` scope.
  const editorSettings = Object.entries(settings).filter(([name]) => !name.startsWith('precis.'));
  await writeFiles(home, {});
  await writeFiles(userData, {
    'User/settings.json': settings,
    'Machine/settings.json': Object.fromEntries(editorSettings),
  });
  for (const extension of options.extensions ?? []) {
    await cp(extension, path.join(extensions, path.basename(extension)), { recursive: true });
  }

  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(XDG_|VSCODE_|ANTHROPIC_|NODE_OPTIONS)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), HOME: home, EXTENSIONS_GALLERY: '{}', ...options.env };
  const [command, ...args] = [...found, '--user-data-dir', userData, '--extensions-dir', extensions];
  await promisify(execFile)(command, [...args, '--install-extension', options.vsix], { env });

  args.push('--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check');
  if (options.trusted !== false) args.push('--disable-workspace-trust');
  if (locale) {
    await writeFiles(userData, languagePackFiles(userData, locale));
    args.push('--locale', locale);
  }
  const child = spawn('sh', ['-c', UNTIL_INPUT_ENDS, 'sh', command, ...args], { env, detached: true });
  const exited = once(child, 'exit');

  let output = '';
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
        if (address) resolve(address);
      });
    }
    exited.then(() => reject(new Error(`code-server did not start:\n${output}`)), reject);
  });

  return {
    url,
    home,
    userData,
    output: () => output,
    async stop() {
      child.stdin.destroy();
      await exited;
    },
  };
}
