import * as vscode from 'vscode';
import { isSourceKind, listSourceNames, type SourceSelection, toSourceSelection } from '../../report/sourceNames.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { getUserEntries } from '../userSettings.ts';

type SourceItem = vscode.QuickPickItem & { readonly name: string };

/** The names in `precis.research.sources`. */
export function getConfiguredSources(): string[] {
  return Object.keys(getUserEntries('precis.research.sources')).filter((name) => !isSourceKind(name));
}

function formatSourceName(name: string): string {
  if (name === 'wikipedia') return 'Wikipedia';
  return name === 'workspace' ? vscode.l10n.t('Workspace') : sanitizeUiText(name, 60);
}

export function formatSourceNames(source: SourceSelection): string {
  return listSourceNames(source).map(formatSourceName).join(' + ');
}

function getSourceItems(): SourceItem[] {
  const descriptions = new Map([
    ['wikipedia', undefined],
    ['workspace', vscode.l10n.t('The open folders’ documents, PDFs, notebooks and code')],
    ...getConfiguredSources().map((name) => [name, vscode.l10n.t('Sends the topic to this MCP server')] as const),
  ]);
  return Array.from(descriptions, ([name, description]) => ({ name, label: formatSourceName(name), description }));
}

async function pickSeveralSources(current: SourceSelection): Promise<SourceSelection | undefined> {
  const items = getSourceItems().map((item) => ({ ...item, picked: listSourceNames(current).includes(item.name) }));
  const picked = await vscode.window.showQuickPick(items, {
    title: vscode.l10n.t('Sources'),
    placeHolder: vscode.l10n.t('Their passages are ranked together in one report'),
    canPickMany: true,
  });
  return picked?.length ? toSourceSelection(picked.map(({ name }) => name)) : undefined;
}

export async function pickSource(current: SourceSelection): Promise<SourceSelection | undefined> {
  const items: (vscode.QuickPickItem & { pick: () => Promise<SourceSelection | undefined> })[] = [
    ...getSourceItems().map((item) => ({ ...item, pick: async () => item.name })),
    { label: vscode.l10n.t('Several sources…'), pick: () => pickSeveralSources(current) },
    {
      label: vscode.l10n.t('Add research source…'),
      description: vscode.l10n.t('A search tool of an MCP server'),
      pick: async () => vscode.commands.executeCommand<string | undefined>('precis.addResearchSource'),
    },
  ];
  return (await vscode.window.showQuickPick(items, { title: vscode.l10n.t('Source') }))?.pick();
}
