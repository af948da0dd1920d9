import * as vscode from 'vscode';
import { type ServerConfigDraft, extractSecrets, parseDrafts } from '../../../mcp/config/drafts.ts';
import { quoteNumbers } from '../../../mcp/config/numbers.ts';
import { listClientConfigFiles, importClientConfig } from '../../../mcp/config/import.ts';
import { SETTINGS_SOURCE } from '../../../mcp/config/sources.ts';
import { ServerStateStore } from '../../../mcp/stateStore.ts';
import type { ServerPool } from '../../../mcp/pool.ts';
import { ConfigError } from '../../../mcp/errors.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { showNotification } from '../../notifications.ts';
import { createCommandAction } from '../../userMessage.ts';
import { saveSettingEntries } from '../../settingsFile.ts';
import { localizeConfigError } from '../configErrorMessages.ts';
import type { EditorHost } from '../host.ts';

const { l10n } = vscode;

/** Adds servers to the user's settings, with their secrets in secret storage. It starts none. */
export async function addServer(pool: ServerPool, host: EditorHost): Promise<void> {
  const title = l10n.t('Add MCP server');
  const methods = [
    {
      label: `$(terminal) ${l10n.t('Type or paste')}`,
      detail: l10n.t('A command line, a URL, or the JSON from a server’s README'),
      ask: promptForDrafts,
    },
    {
      label: `$(cloud-download) ${l10n.t('Import')}`,
      detail: l10n.t('From Claude Code, Cursor or Claude Desktop'),
      ask: importDrafts,
    },
  ];
  const method = await vscode.window.showQuickPick(methods, {
    title,
    placeHolder: l10n.t('Where is the server described?'),
  });
  const drafts = (await method?.ask(title, host)) ?? [];
  const taken = new Set((await pool.listServers()).map(({ definition }) => definition.name));
  const added = new Map<string, ServerConfigDraft['entry']>();
  for (const draft of drafts) {
    const name =
      draft.isNameGuessed || taken.has(draft.name) ? await promptForName(title, draft.name, taken) : draft.name;
    if (name === undefined) continue;
    taken.add(name);
    const { entry, answers } = extractSecrets(quoteNumbers(draft.entry));
    const stateStore = new ServerStateStore(host, { source: SETTINGS_SOURCE, key: name, inputs: [] });
    // Secrets stored for an earlier server of this name must not reach the new one.
    await stateStore.deleteSecrets();
    for (const [id, answer] of answers) await stateStore.openInput(id).write(answer);
    added.set(name, entry);
  }
  const [first] = added.keys();
  if (first === undefined) return;
  await saveSettingEntries('precis.servers', Object.fromEntries(added));
  await vscode.commands.executeCommand('precis.servers.focus');
  const node = { kind: 'server', server: first };
  const edit = createCommandAction(l10n.t('Edit Server'), 'precis.editServer', node);
  showNotification('info', {
    message: l10n.t('Added to your settings: {0}.', [...added.keys()].join(', ')),
    actions: added.size === 1 ? [createCommandAction(l10n.t('Run a Tool'), 'precis.runTool', node), edit] : [edit],
  });
}

async function promptForDrafts(title: string): Promise<ServerConfigDraft[]> {
  const typed = await vscode.window.showInputBox({
    title,
    prompt: l10n.t('Type a command line or a URL, or paste JSON'),
    placeHolder: 'npx -y @modelcontextprotocol/server-everything',
    ignoreFocusOut: true,
    validateInput(text) {
      try {
        if (text.trim()) parseDrafts(text);
        return undefined;
      } catch (error) {
        if (error instanceof ConfigError) return sanitizeUiText(localizeConfigError(error.details));
        throw error;
      }
    },
  });
  return typed?.trim() ? parseDrafts(typed) : [];
}

async function importDrafts(title: string, host: EditorHost): Promise<ServerConfigDraft[]> {
  const { environment, folders } = host.getEnvironment();
  const found = await Promise.all(
    listClientConfigFiles(environment).map((configFile) => importClientConfig(configFile, folders)),
  );
  for (const { file, configError } of found) {
    if (!configError) continue;
    const open = createCommandAction(l10n.t('Open File'), 'vscode.open', vscode.Uri.file(file));
    showNotification('error', {
      message: l10n.t('Nothing can be imported from {0}. {1}', file, localizeConfigError(configError)),
      actions: [open],
    });
  }
  const items = found.flatMap(({ tool, drafts }) =>
    drafts.map((draft) => {
      const { command, args, url } = extractSecrets(quoteNumbers(draft.entry)).entry;
      const detail = [command, args, url]
        .flat()
        .filter((word) => typeof word === 'string')
        .join(' ');
      return { label: sanitizeUiText(draft.name), description: tool, detail: sanitizeUiText(detail), addition: draft };
    }),
  );
  if (items.length === 0) {
    const message = l10n.t('No servers were found in {0}.', found.map(({ file }) => file).join(', '));
    showNotification('info', { message, actions: [createCommandAction(l10n.t('Add MCP Server'), 'precis.addServer')] });
    return [];
  }
  const options = {
    title,
    placeHolder: l10n.t('Pick the servers to import'),
    canPickMany: true,
    ignoreFocusOut: true,
  } as const;
  return ((await vscode.window.showQuickPick(items, options)) ?? []).map(({ addition: draft }) => draft);
}

async function promptForName(
  title: string,
  suggestion: string,
  taken: ReadonlySet<string>,
): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({
    title,
    prompt: l10n.t('A name for the server'),
    value: suggestion,
    ignoreFocusOut: true,
    validateInput(text) {
      if (text.trim() === '') return l10n.t('The server needs a name.');
      return taken.has(text.trim()) ? l10n.t('There is already a server with this name.') : undefined;
    },
  });
  return name?.trim();
}
