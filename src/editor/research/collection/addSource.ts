import type { Tool } from '@modelcontextprotocol/client';
import * as vscode from 'vscode';
import { isObject, type JsonObject } from '../../../common/json.ts';
import { getFormFields } from '../../../forms/fields.ts';
import type { ServerPool } from '../../../mcp/pool.ts';
import { isSourceKind } from '../../../report/sourceNames.ts';
import { listQueryArguments, type ResearchSourceEntry } from '../../../research/collection/toolSource.ts';
import { toAbortSignal } from '../../cancellation.ts';
import { showNotification } from '../../notifications.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { showForm } from '../../servers/forms/form.ts';
import { chooseServer, NEVER_ABORTED, suppressStartCancellation } from '../../servers/pick.ts';
import { saveSettingEntries } from '../../settingsFile.ts';
import { createCommandAction, createSettingAction } from '../../userMessage.ts';
import { getConfiguredSources } from '../sources.ts';
import { saveSourceApproval } from './serverApproval.ts';

const { l10n } = vscode;
const SETTING_ID = 'precis.research.sources';

async function pickSearchTool(pool: ServerPool, server: string): Promise<Tool | undefined> {
  const title = l10n.t('Listing the tools of {0}', sanitizeUiText(server));
  const tools = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_progress, token) => suppressStartCancellation(pool.listTools(server, toAbortSignal(token))),
  );
  const getScore = ({ name }: Tool): number => Number(/search|query|find|lookup/i.test(name));
  const items = tools
    .filter((tool) => listQueryArguments(tool).length > 0)
    .toSorted((first, second) => getScore(second) - getScore(first))
    .map((tool) => ({
      tool,
      label: sanitizeUiText(tool.name),
      description: tool.annotations?.destructiveHint ? l10n.t('may modify data') : undefined,
      detail: sanitizeUiText(tool.description ?? ''),
    }));
  const placeHolder =
    items.length > 0 ? l10n.t('Pick the tool that searches') : l10n.t('This server has no tool with a string argument');
  return (await vscode.window.showQuickPick(items, { placeHolder, ignoreFocusOut: true }))?.tool;
}

async function pickQueryArgument(tool: Tool): Promise<string | undefined> {
  const names = listQueryArguments(tool);
  if (names.length === 1) return names[0];
  const items = names.map((name) => {
    const schema = tool.inputSchema.properties?.[name];
    const description = isObject(schema) && typeof schema.description === 'string' ? schema.description : '';
    return { name, label: sanitizeUiText(name), description: sanitizeUiText(description) };
  });
  const placeHolder = l10n.t('Pick the argument that receives the topic');
  return (await vscode.window.showQuickPick(items, { placeHolder, ignoreFocusOut: true }))?.name;
}

/** Asks for the required arguments other than `queryArgument`. Every search sends the same values. */
async function promptForFixedArguments(tool: Tool, queryArgument: string): Promise<JsonObject | undefined> {
  const fields = getFormFields(tool.inputSchema).filter(
    ({ name }) => name !== queryArgument && tool.inputSchema.required?.includes(name),
  );
  if (fields.length === 0) return {};
  const title = sanitizeUiText(tool.name, 80);
  const values = await showForm({ purpose: 'arguments', title, fields, values: {}, signal: NEVER_ABORTED });
  return isObject(values) ? values : undefined;
}

async function promptForName(suggestion: string): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({
    prompt: l10n.t('The name of the source, as shown in the topic box and in reports'),
    value: suggestion,
    ignoreFocusOut: true,
    validateInput: (text) => {
      if (text.trim() === '') return l10n.t('Type a name.');
      const isTaken = isSourceKind(text.trim().toLowerCase()) || getConfiguredSources().includes(text.trim());
      return isTaken ? l10n.t('A source with this name exists. Type another name.') : undefined;
    },
  });
  return name?.trim();
}

/** Stores a server's search tool in `precis.research.sources`, and returns the name of the new source. */
export async function addResearchSource(
  context: vscode.ExtensionContext,
  pool: ServerPool,
  argument: unknown,
): Promise<string | undefined> {
  const candidates = (await pool.listServers()).filter(({ definition }) => definition.source.kind !== 'bundled');
  if (candidates.length === 0) {
    showNotification('info', {
      message: l10n.t('A research source is a search tool of an MCP server. Add a server first.'),
      actions: [createCommandAction(l10n.t('Add MCP Server'), 'precis.addServer')],
    });
    return undefined;
  }
  const definition = (await chooseServer(pool, argument, (server) => candidates.includes(server)))?.definition;
  const tool = definition && (await pickSearchTool(pool, definition.name));
  const queryArgument = tool && (await pickQueryArgument(tool));
  if (!definition || !tool || queryArgument === undefined) return undefined;
  const args = await promptForFixedArguments(tool, queryArgument);
  const name = args && (await promptForName(definition.key));
  if (!args || !name) return undefined;
  const entry: ResearchSourceEntry = { server: definition.name, tool: tool.name, queryArgument };
  await saveSettingEntries(SETTING_ID, {
    [name]: Object.keys(args).length > 0 ? { ...entry, arguments: args } : entry,
  });
  await saveSourceApproval(context.workspaceState, name, definition);
  showNotification('info', {
    message: l10n.t('Added the research source “{0}”. Choose it under Source in the topic box.', name),
    actions: [createSettingAction(l10n.t('Edit Sources'), SETTING_ID)],
  });
  return name;
}
