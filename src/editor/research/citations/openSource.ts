import path from 'node:path';
import * as vscode from 'vscode';
import type { Passage, Report } from '../../../report/schema.ts';
import { findPassage, type PassageMatch } from '../../../research/passageSearch.ts';
import { showNotification } from '../../notifications.ts';
import type { MessageAction } from '../../userMessage.ts';
import { findMovedFile, getFileRevision } from './movedFiles.ts';
import { showSavedPassages } from './savedPassages.ts';

const BINARY_FILE = /\.(?:pdf|docx|docm|dotx)$/i;
const viewColumn = vscode.ViewColumn.Beside;

/** The functions below reveal a passage, and return how it matches the file, or `undefined` if it is gone. */
type RevealResult = Pick<PassageMatch, 'isExact'> | undefined;

async function revealInText(uri: vscode.Uri, passage: Passage | undefined, isModified: boolean): Promise<RevealResult> {
  const document = await vscode.workspace.openTextDocument(uri);
  const isCurrent = !isModified && !document.isDirty;
  const stored = { line: passage?.line ?? 1, isExact: true };
  const match =
    !passage || (isCurrent && passage.line) ? stored : findPassage(document.getText(), passage.text, passage.line);
  const line = (match?.line ?? 1) - 1;
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(line, 0, line, 0), viewColumn });
  return isCurrent ? stored : match;
}

function getCellText({ document, outputs }: vscode.NotebookCell): string {
  const items = outputs.flatMap((output) => output.items).filter(({ mime }) => /^text\/|\.std(?:out|err)$/.test(mime));
  return [document.getText(), ...items.map(({ data }) => new TextDecoder().decode(data))].join('\n');
}

async function revealInNotebook(
  uri: vscode.Uri,
  passage: Passage | undefined,
  isModified: boolean,
): Promise<RevealResult> {
  const notebook = await vscode.workspace.openNotebookDocument(uri);
  const storedIndex = (passage?.cell ?? 1) - 1;
  const findCell = (text: string): { index: number; isExact: boolean } | undefined =>
    notebook
      .getCells()
      .flatMap((cell) => {
        const match = findPassage(getCellText(cell), text);
        return match ? { index: cell.index, isExact: match.isExact } : [];
      })
      .toSorted(
        (a, b) => +b.isExact - +a.isExact || Math.abs(a.index - storedIndex) - Math.abs(b.index - storedIndex),
      )[0];
  const match =
    passage && (isModified || notebook.isDirty) ? findCell(passage.text) : { index: storedIndex, isExact: true };
  const range = new vscode.NotebookRange(match?.index ?? 0, (match?.index ?? 0) + 1);
  const editor = await vscode.window.showNotebookDocument(notebook, { selections: [range], viewColumn });
  editor.revealRange(range, vscode.NotebookEditorRevealType.InCenter);
  return match;
}

/** The editor has no viewer for PDF or Word. A remote window cannot use the desktop's, but may have an extension. */
function createOpenFileAction(uri: vscode.Uri, page: number | undefined): MessageAction {
  const target = uri.with({ fragment: page ? `page=${page}` : '' });
  return {
    label: vscode.l10n.t('Open File'),
    run: () =>
      vscode.env.remoteName
        ? vscode.commands.executeCommand('vscode.open', target, viewColumn)
        : vscode.env.openExternal(target),
  };
}

function describeChange(name: string, match: RevealResult): string | undefined {
  if (!match)
    return vscode.l10n.t('{0} has changed since the report was written, and no longer has this passage.', name);
  return match.isExact
    ? undefined
    : vscode.l10n.t('{0} has changed since the report was written. This is the closest match to the passage.', name);
}

/** Opens a source that has no URL at the cited line, cell or page, and tells the user if it has moved or changed. */
export async function openSource(report: Report, requested: { source: number; passage?: number }): Promise<void> {
  const source = report.sources[requested.source];
  if (!source) return;
  const passages = report.passages.filter((each) => each.source === requested.source);
  const passage = passages.find(({ number }) => number === requested.passage);
  const showSaved = (): Promise<void> => showSavedPassages(source, passages, passage);
  if (source.file === undefined) return showSaved();

  const isBinary = BINARY_FILE.test(source.file);
  const isNotebook = /\.ipynb$/i.test(source.file);
  const file = (await getFileRevision(source.file))
    ? source.file
    : await findMovedFile(
        source.file,
        source.revision,
        isBinary || isNotebook ? undefined : (passage ?? passages[0])?.text,
      );
  if (file === undefined) {
    await showSaved();
    const message = vscode.l10n.t(
      '{0} was moved or deleted. These are the passages that the report saved.',
      source.title,
    );
    return showNotification('info', { message, actions: [] });
  }

  const uri = vscode.Uri.file(file);
  const name = path.basename(file);
  const isModified = (await getFileRevision(file)) !== source.revision;
  const messages = [
    file !== source.file &&
      vscode.l10n.t('{0} was not found, but {1} matches it.', source.title, vscode.workspace.asRelativePath(uri)),
  ];
  const actions: MessageAction[] = [];
  if (isBinary) {
    await showSaved();
    messages.push(
      isModified
        ? vscode.l10n.t('{0} has changed since the report saved these passages.', name)
        : vscode.l10n.t('These are the report’s passages from {0}.', name),
    );
    actions.push(createOpenFileAction(uri, passage?.page));
  } else {
    const change = describeChange(name, await (isNotebook ? revealInNotebook : revealInText)(uri, passage, isModified));
    messages.push(change ?? false);
    if (change) actions.push({ label: vscode.l10n.t('Show Saved Passage'), run: showSaved });
  }
  const message = messages.filter(Boolean).join(' ');
  if (message) showNotification('info', { message, actions });
}
