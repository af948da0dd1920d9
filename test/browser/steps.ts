import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Locator } from '@playwright/test';
import { settle } from '../bench/measure.ts';
import type { Editor } from '../support/editor.ts';
import { projectRoot } from '../support/tools.ts';
import { expect } from './fixtures.ts';

export const CITED_TEXT = 'This mock text is about Mars [1].';

/** The TypeScript example, an older-era server with the tool `summarize({text})`. */
export function createExampleServerEntry(env: Record<string, string> = {}) {
  return { command: process.execPath, args: [path.join(projectRoot, 'examples/sampling-server.ts')], env };
}

export async function startResearch(editor: Editor, topic: string) {
  await editor.runCommand('Precis: Research topic');
  await editor.type(topic, 'Research Topic');
}

/** Starts a command as a script would, and gives its result or its error's message without ever rejecting. */
export function executeScriptCommand(editor: Editor, command: string, argument: object): Promise<any> {
  return editor.execute(command, argument).catch((error: Error) => ({ rejected: error.message }));
}

export function getPanelButton(editor: Editor, name: string) {
  return editor.panel().getByRole('button', { name, exact: true });
}

export async function runApprovedResearch(editor: Editor, argument: object) {
  const report = executeScriptCommand(editor, 'precis.research', argument);
  await editor.pressButton('Allow');
  expect(await report).toHaveProperty('id');
  return report;
}

export async function showSidebar(editor: Editor) {
  await editor.execute('workbench.view.extension.precis');
}

/** The editor drops the row of a click that lands while its tree refreshes, so this waits for the host to be idle. */
export async function pressOnRow(editor: Editor, row: Locator, action: string) {
  await settle(editor);
  await row.hover();
  await row.getByRole('button', { name: action }).click();
}

export function readClipboard(editor: Editor) {
  return editor.evaluate((vscode) => vscode.env.clipboard.readText());
}

export async function findFilesContaining(folder: string, text: string) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
  const contents = await Promise.all(files.map((file) => readFile(file).catch(() => Buffer.alloc(0))));
  return files.filter((_, index) => contents[index]!.includes(text));
}

/** A promise that the test fulfils, to hold the mock in mid-answer. */
export function createGate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
