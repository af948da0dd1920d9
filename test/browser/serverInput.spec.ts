// What the user sends to a server, and when.
import path from 'node:path';
import type { Editor } from '../support/editor.ts';
import { createScriptedEntry } from '../support/servers/entries.ts';
import { projectRoot } from '../support/tools.ts';
import { expect, test } from './fixtures.ts';
import { getPanelButton } from './steps.ts';

const ID = '1234567890123456789';
const EXACT_SERVER = {
  command: process.execPath,
  args: [path.join(projectRoot, 'test/support/servers/exactNumbers.mjs')],
};

async function runTool(editor: Editor, server: string, tool: string, args?: unknown): Promise<string> {
  return (await editor.execute('precis.runTool', { server, tool, arguments: args })).content[0].text;
}

async function elicit(editor: Editor, params: object) {
  return JSON.parse(await runTool(editor, 'asker', 'ask', { method: 'elicitation/create', params }));
}

test('keystrokes go to the editor while a form and then a link wait, even with notifications cleared', async ({
  editor,
}, info) => {
  await editor.setSettings({ 'precis.servers': { asker: createScriptedEntry() } });
  await editor.writeFiles({ 'draft.txt': '' });
  await editor.evaluate(
    async (vscode, file) => void (await vscode.window.showTextDocument(vscode.Uri.file(file))),
    path.join(editor.workspace, 'draft.txt'),
  );
  await editor.page.locator('.editor-instance .monaco-editor').click();
  const typeLine = (text: string) => editor.page.keyboard.type(`${text}\n`);
  const getText = () => editor.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText());

  const properties = { confirm: { type: 'boolean', default: false } };
  const form = elicit(editor, { message: 'Delete all rows?', requestedSchema: { type: 'object', properties } });
  await expect(editor.notification('Delete all rows?')).toBeVisible();
  const link = elicit(editor, { mode: 'url', message: 'Confirm the order', url: 'http://127.0.0.1:9/order' });
  await typeLine('1');
  await expect.poll(getText).toBe('1\n');
  await editor.screenshot(info.outputPath('waiting.png'));

  await editor.execute('notifications.clearAll');
  await editor.statusBar.getByText('1 server question waiting').click();
  await expect(editor.quickRow('Decline')).toContainText('Delete all rows?');
  await editor.screenshot(info.outputPath('statusBar.png'));
  await editor.pick('Answer…');
  await expect(editor.quickRow('confirm')).toContainText('= false');
  await expect(editor.quickRow('Decline')).toBeVisible();
  await editor.screenshot(info.outputPath('form.png'));
  await editor.pick('confirm');
  await expect(editor.quickRow('current')).toContainText('false');
  await editor.page.keyboard.press('Enter');
  await editor.pick('Send');
  expect(await form).toEqual({ action: 'accept', content: { confirm: false } });

  await expect(editor.notification('Confirm the order')).toBeVisible();
  await expect(editor.quickInput).toBeHidden();
  await editor.pressButton('Decline', 'Confirm the order');
  expect(await link).toEqual({ action: 'decline' });
  await expect(editor.statusBar).not.toContainText('question');

  const withdrawn = elicit(editor, { message: 'Still there?', requestedSchema: { type: 'object', properties } }).catch(
    String,
  );
  await expect(editor.statusBar).toContainText('1 server question waiting');
  await editor.execute('precis.stopServer', { server: 'asker' });
  expect(await withdrawn).toContain('was stopped');
  await expect(editor.statusBar).not.toContainText('question');
  await editor.pressButton('Answer…', 'Still there?');
  // The editor shows at most three toasts in quick succession. The notification center lists them all.
  await editor.execute('notifications.showList');
  await expect(editor.notification('no longer waiting')).toBeVisible();
  await editor.execute('notifications.hideList');
  await editor.execute('workbench.action.files.saveAll');
});

test('numbers are sent and shown as typed, also after a reload', async ({ editor }, info) => {
  await editor.setSettings({ 'precis.servers': { exact: EXACT_SERVER } });
  const expected = `{"id":${ID},"filter":{"versions":[3.10]},"account":${ID}}`;
  const openForm = async () => {
    await editor.runCommand('Precis: Run MCP tool');
    await editor.pick('exact');
    await editor.pick('echo');
  };
  const page = editor.panel().locator('body');

  await openForm();
  await editor.pick(/^\s*id/);
  await editor.type(ID, '· id');
  await editor.pick('filter');
  await editor.type('{"versions": [3.10]}', '· filter');
  await editor.pick('account');
  await expect(editor.quickRow('Leave out')).toBeVisible();
  await editor.pick(ID);
  await editor.pick(/^\s*Run/);
  await expect(page).toContainText(expected);
  await expect(page).toContainText(new RegExp(`"ID": ${ID},\\s+"VERSION": 3\\.10`));
  const firstRun = await page.locator('.verbatim').first().textContent();
  await getPanelButton(editor, 'Run Again').click();
  await expect(page.locator('.verbatim').first()).not.toHaveText(firstRun!);
  await expect(page).toContainText(expected);
  await editor.screenshot(info.outputPath('result.png'));

  await editor.execute('workbench.action.closeAllEditors');
  await editor.reload();
  await openForm();
  await expect(editor.quickRow('filter')).toContainText('{"versions":[3.10]}');
  await editor.screenshot(info.outputPath('arguments.png'));
  await editor.pick('Edit as JSON');
  await expect(editor.quickInput.locator('input.input')).toHaveValue(expected);
  await editor.page.keyboard.press('Enter');
  await editor.pick(/^\s*Run/);
  await expect(page).toContainText(expected);

  expect(await runTool(editor, 'exact', 'echo', expected)).toContain(expected);
  const answer = runTool(editor, 'exact', 'ask');
  await editor.pressButton('Answer…');
  await expect(editor.quickInput).toContainText('Which row?');
  await editor.pick(/^\s*version/);
  await editor.type('3.10', '· version');
  await editor.pick('Send');
  expect(await answer).toContain(`{"id":${ID},"version":3.10}`);
  await expect(runTool(editor, 'exact', 'echo', '3.10')).rejects.toThrow('must be a JSON object');
});
