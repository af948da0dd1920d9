import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { writeAtomically } from '../../common/atomicFile.ts';
import { hasErrorCode } from '../../common/errors.ts';
import { registerCommand } from '../commands.ts';
import { createBundledLaunch } from '../servers/bundled.ts';
import { showNotification, runAndShowErrors } from '../notifications.ts';

/** Keeps the refresh out of activation and the user's first command. */
const REFRESH_DELAY_MS = 5000;

/** The extension directory is named after its version, so other clients get a copy at a stable path. */
function getStableServerPath(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, 'server.cjs');
}

async function writeServerCopy(context: vscode.ExtensionContext, existing?: Buffer): Promise<void> {
  const current = await readFile(context.asAbsolutePath('dist/server.js'));
  if (existing?.equals(current)) return;
  await writeAtomically(getStableServerPath(context), current);
}

async function refreshServerCopy(context: vscode.ExtensionContext): Promise<void> {
  try {
    await writeServerCopy(context, await readFile(getStableServerPath(context)));
  } catch (error) {
    if (!hasErrorCode(error, 'ENOENT')) throw error;
  }
}

async function copyServerConfig(context: vscode.ExtensionContext): Promise<void> {
  const client = await vscode.window.showQuickPick(
    [
      { label: 'Claude Code', description: '.mcp.json' },
      { label: 'Cursor', description: '~/.cursor/mcp.json' },
      { label: 'Claude Desktop', description: 'claude_desktop_config.json' },
    ],
    { title: vscode.l10n.t('Copy the Research Server’s Config'), placeHolder: vscode.l10n.t('For which client?') },
  );
  if (!client) return;
  await writeServerCopy(context);
  const { command, env } = createBundledLaunch(context);
  // Proxy URLs can contain passwords, and config files get committed.
  const ownVariables = Object.entries(env).filter(([name]) => /^(PRECIS_|ELECTRON_RUN_AS_NODE$)/.test(name));
  const entry = { command, args: [getStableServerPath(context)], env: Object.fromEntries(ownVariables) };
  await vscode.env.clipboard.writeText(JSON.stringify({ mcpServers: { precis: entry } }, undefined, 2));
  const message = vscode.l10n.t(
    'The config is copied. Paste it into {0}, then restart {1}.',
    client.description,
    client.label,
  );
  showNotification('info', { message, actions: [] });
}

function registerDefinitionProvider(context: vscode.ExtensionContext): void {
  // Some forks of the editor have no MCP client of their own.
  if (typeof vscode.lm?.registerMcpServerDefinitionProvider !== 'function') return;
  const changed = new vscode.EventEmitter<void>();
  context.subscriptions.push(
    changed,
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('precis.wikipedia') && changed.fire(),
    ),
    vscode.lm.registerMcpServerDefinitionProvider('precis.research', {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => {
        const { command, args, env } = createBundledLaunch(context);
        return [new vscode.McpStdioServerDefinition('Precis', command, [...args], { ...env })];
      },
    }),
  );
}

/** Makes the bundled server available to MCP clients other than Precis. */
export function registerServerSharing(context: vscode.ExtensionContext): void {
  registerDefinitionProvider(context);
  registerCommand(context, 'precis.copyServerConfig', () => copyServerConfig(context));
  const timer = setTimeout(() => runAndShowErrors(() => refreshServerCopy(context)), REFRESH_DELAY_MS);
  context.subscriptions.push({ dispose: () => clearTimeout(timer) });
}
