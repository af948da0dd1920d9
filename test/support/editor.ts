// A real editor for tests, benchmarks and screenshots: code-server in a throwaway profile, seen through Chromium.
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type * as vscodeApi from 'vscode';
import { openPage } from './editor/browser.ts';
import { type CodeServerOptions, startCodeServer } from './editor/codeServer.ts';
import { openHostLink } from './editor/hostLink.ts';
import { assertLoopback, QUIET_SETTINGS, type Settings, startRejectingServer, writeFiles } from './editor/profile.ts';
import { obtainVsix } from './editor/vsix.ts';
import { Workbench } from './editor/workbench.ts';

const START_TIMEOUT = 180_000;
const STORAGE = 'User/globalStorage/precis.precis';

export interface EditorOptions extends Partial<Omit<CodeServerOptions, 'folder'>> {
  /** The workspace folder's files, by relative path. */
  readonly files?: Record<string, unknown>;
  /** Files in the extension's global storage. */
  readonly storageFiles?: Record<string, unknown>;
  readonly viewport?: { width: number; height: number };
}

export type Editor = Awaited<ReturnType<typeof startEditor>>;

/** The settings that point Precis at these two local services. */
export function createUrlSettings(claude: { url: string }, wiki: { url: string }): Settings {
  return { 'precis.claude.baseUrl': claude.url, 'precis.wikipedia.url': wiki.url };
}

export async function startEditor(options: EditorOptions = {}) {
  assertLoopback(options.settings ?? {});
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), 'precis-editor-')));
  const undo: (() => unknown)[] = [() => rm(folder, { recursive: true, force: true, maxRetries: 5 })];
  const close = async () => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  try {
    return Object.assign(await launch(folder, options, undo), { close });
  } catch (error) {
    await close();
    throw error;
  }
}

async function launch(folder: string, options: EditorOptions, undo: (() => unknown)[]) {
  const workspace = path.join(folder, 'workspace');
  await writeFiles(workspace, options.files ?? {});

  const deadEnd = await startRejectingServer();
  undo.push(deadEnd.close);
  const socket = path.join(folder, 'driver');
  const link = await openHostLink(socket);
  undo.push(link.close);

  const initialSettings = { ...QUIET_SETTINGS, ...deadEnd.settings, ...options.settings };
  const server = await startCodeServer({
    ...options,
    folder,
    vsix: options.vsix ?? (await obtainVsix(folder)),
    settings: initialSettings,
    extensions: [path.join(import.meta.dirname, 'editor/driver'), ...(options.extensions ?? [])],
    env: { ...options.env, PRECIS_DRIVER_SOCKET: socket },
  });
  undo.push(server.stop);
  const storage = path.join(server.userData, STORAGE);
  if (options.storageFiles) await writeFiles(storage, options.storageFiles);

  const { browser, page } = await openPage(options.viewport);
  undo.push(() => browser.close());
  const address = `${server.url}/?folder=${encodeURIComponent(workspace)}`;
  await Promise.all([link.nextHost(START_TIMEOUT), page.goto(address, { timeout: START_TIMEOUT })]);

  /** Runs a function in the extension host. It sees no outer variable, and its argument and result travel as JSON. */
  function evaluate<R, A = undefined>(run: (vscode: typeof vscodeApi, argument: A) => R, argument?: A) {
    return link.evaluate(run, argument) as Promise<Awaited<R>>;
  }

  /** Runs a command by its id, as another extension would. */
  function execute(command: string, ...args: unknown[]): Promise<any> {
    return evaluate((vscode, call) => vscode.commands.executeCommand(call.command, ...call.args), { command, args });
  }

  const changedSettings = new Set<string>();

  /** Changes user settings; `undefined` removes one. Resolves once extensions see them. */
  async function setSettings(settings: Settings): Promise<void> {
    assertLoopback(settings);
    for (const [name, value] of Object.entries(settings)) {
      changedSettings.add(name);
      await evaluate((vscode, to) => vscode.workspace.getConfiguration().update(to.name, to.value, true), {
        name,
        value,
      });
    }
  }

  async function reload(): Promise<void> {
    // The command never resolves: its extension host ends.
    await Promise.all([link.nextHost(START_TIMEOUT), execute('workbench.action.reloadWindow').catch(() => {})]);
  }

  /** Closes what is open and puts back the settings that `setSettings` changed. Storage and secrets stay. */
  async function tidy(): Promise<void> {
    if (await page.locator('.monaco-dialog-box').isVisible()) await page.keyboard.press('Escape');
    for (const command of [
      'workbench.action.closeQuickOpen',
      'workbench.action.closeAllEditors',
      'notifications.clearAll',
    ]) {
      await execute(command);
    }
    await setSettings(Object.fromEntries([...changedSettings].map((name) => [name, initialSettings[name]])));
    changedSettings.clear();
  }

  const workbench = new Workbench(page);

  /** Types a key into "Set Anthropic API key", and waits for the command to end. */
  async function enterApiKey(key: string): Promise<void> {
    await Promise.all([execute('precis.setApiKey'), workbench.typePassword(key)]);
  }

  return Object.assign(workbench, {
    workspace,
    /** The extension's global storage. */
    storage,
    home: server.home,
    userData: server.userData,
    serverOutput: server.output,
    writeFiles: (files: Record<string, unknown>) => writeFiles(workspace, files),
    evaluate,
    execute,
    setSettings,
    reload,
    tidy,
    enterApiKey,
  });
}
