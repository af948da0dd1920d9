import * as vscode from 'vscode';
import { formatPassageLocation } from '../../../report/citationTargets.ts';
import type { Passage, ReportSource } from '../../../report/schema.ts';

const SCHEME = 'precis-passages';

export function registerSavedPassages(context: vscode.ExtensionContext): void {
  // The URI holds the text, so that the tab survives a window reload.
  const provider = {
    provideTextDocumentContent: ({ query }: vscode.Uri): string => Buffer.from(query, 'base64url').toString(),
  };
  context.subscriptions.push(vscode.workspace.registerTextDocumentContentProvider(SCHEME, provider));
}

/** The editor does not wrap plain text by default. */
function wrapLines(text: string): string {
  return text.replaceAll(/(?=.{61})(.{1,60}) /g, '$1\n');
}

/** Shows a report's `passages` of `source` read-only, for a document that the editor cannot display. */
export async function showSavedPassages(
  source: ReportSource,
  passages: readonly Passage[],
  cited: Passage | undefined,
): Promise<void> {
  const entries = passages.map(
    (passage) =>
      `[${passage.number}] ${formatPassageLocation(source, passage, vscode.l10n.t)}\n\n${wrapLines(passage.text)}\n\n`,
  );
  const precedingText = entries.slice(0, cited ? passages.indexOf(cited) : 0).join('');
  const name = vscode.l10n.t('{0} (passages)', source.title.split('/').at(-1) ?? '');
  const query = Buffer.from(entries.join('')).toString('base64url');
  const document = await vscode.workspace.openTextDocument(
    vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query }),
  );
  const selection = document.lineAt(precedingText.split('\n').length - 1).range;
  await vscode.window.showTextDocument(document, { selection, viewColumn: vscode.ViewColumn.Beside });
}
