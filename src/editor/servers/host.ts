import path from 'node:path';
import * as vscode from 'vscode';
import { isObject } from '../../common/json.ts';
import type { HostEnvironment } from '../../mcp/host.ts';
import type { PoolHost } from '../../mcp/pool.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { cacheUntilSettingsChange } from '../settings.ts';
import { localizeError } from '../notifications.ts';
import { getUserEntries } from '../userSettings.ts';
import { createBundledLaunch, getNetworkEnvironment } from './bundled.ts';
import type { ServerHooks } from './hooks.ts';
import { approveStart, promptForInput, openAuthorizationUrl } from './prompts.ts';
import { showDelayedProgress } from './slowProgress.ts';

/** Implements `PoolHost` with the VS Code API. */
export class EditorHost implements PoolHost {
  readonly clientVersion: string;
  readonly storageDirectory: string;
  readonly secrets: vscode.SecretStorage;
  /** The path of the user's `mcp.json`. No API exposes it, so it is derived from the global storage directory. */
  readonly userFile: string;
  readonly sample: PoolHost['sample'];
  readonly getBundledLaunch: PoolHost['getBundledLaunch'];
  readonly approveStart = approveStart;
  readonly promptForInput = promptForInput;
  readonly openAuthorizationUrl = openAuthorizationUrl;
  readonly #context: vscode.ExtensionContext;
  readonly #environment: () => HostEnvironment['environment'];
  readonly #channels = new Map<string, vscode.OutputChannel>();

  constructor(context: vscode.ExtensionContext, hooks: ServerHooks) {
    const manifest: unknown = context.extension.packageJSON;
    this.#context = context;
    this.clientVersion = isObject(manifest) ? String(manifest.version) : '';
    this.storageDirectory = path.join(context.globalStorageUri.fsPath, 'servers');
    this.userFile = path.join(context.globalStorageUri.fsPath, '..', '..', 'mcp.json');
    this.secrets = context.secrets;
    this.sample = (params, requestContext) => hooks.sample(params, requestContext);
    this.getBundledLaunch = () => createBundledLaunch(context);
    this.#environment = cacheUntilSettingsChange(context, () => ({ ...process.env, ...getNetworkEnvironment() }));
  }

  readonly elicit: PoolHost['elicit'] = async (elicitation) =>
    (await import('./forms/elicitation.ts')).handleElicitation(elicitation);

  getConfigLocations(): ReturnType<PoolHost['getConfigLocations']> {
    return {
      settings: getUserEntries('precis.servers'),
      userFile: this.userFile,
    };
  }

  getEnvironment(): HostEnvironment {
    const onDisk = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
    return {
      environment: this.#environment(),
      folders: onDisk.map(({ name, uri }) => ({ name, path: uri.fsPath })),
      isTrusted: vscode.workspace.isTrusted,
    };
  }

  getOutputChannel(server: string): vscode.OutputChannel {
    let getOutputChannel = this.#channels.get(server);
    if (!getOutputChannel) {
      getOutputChannel = vscode.window.createOutputChannel(`Precis: ${sanitizeUiText(server, 80)}`, 'log');
      this.#channels.set(server, getOutputChannel);
      this.#context.subscriptions.push(getOutputChannel);
    }
    return getOutputChannel;
  }

  log(server: string, line: string): void {
    try {
      this.getOutputChannel(server).appendLine(`${new Date().toTimeString().slice(0, 8)} ${line}`);
    } catch {
      // On shutdown, output channels are disposed before the servers stop logging.
    }
  }

  formatError(error: unknown): string {
    return localizeError(error).message;
  }

  showStartProgress(server: string, settled: Promise<unknown>, cancel: () => void): void {
    const title = vscode.l10n.t('Starting {0}…', sanitizeUiText(server, 80));
    showDelayedProgress({ title, location: vscode.ProgressLocation.Notification, cancel }, settled);
  }
}
