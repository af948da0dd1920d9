import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { settle } from '../bench/measure.ts';
import { createReport, createSection } from '../report/samples.ts';
import { expect, test } from './fixtures.ts';
import { CITED_TEXT, readClipboard, getPanelButton, pressOnRow, showSidebar } from './steps.ts';

test('the library lists, searches, pins, renames, exports and deletes', async ({ newEditor }) => {
  const saved = (id: string, title: string, text: string) => [
    `reports/${id}.json`,
    createReport({ id, title, topic: title, sections: [createSection(text)] }),
  ];
  const editor = await newEditor({
    storageFiles: Object.fromEntries([
      saved('1', 'Otters', 'They hold hands [1].'),
      saved('2', 'Wombats', 'They dig burrows [1].'),
      ['reports/0.json', '{"version":1,'],
    ]),
  });
  const rows = editor.view('Reports').locator('.monaco-list-row');
  await showSidebar(editor);
  await expect(rows).toContainText(['Wombats', 'Otters', 'Damaged report']);
  await editor.treeItem('Reports', 'Otters').click();
  await expect(editor.sidebarPage().locator('body')).toContainText('They hold hands');
  await pressOnRow(editor, editor.treeItem('Reports', 'Otters'), 'Pin');
  await expect(rows).toContainText(['Otters', 'Wombats', 'Damaged report']);
  await editor.treeItem('Reports', 'Damaged').click();
  await expect(editor.panel().locator('.banner')).toContainText('left as it is');

  await editor.runCommand('Precis: Search reports');
  await editor.quickInput.filter({ hasText: 'Search Reports' }).locator('input.input').fill('BURROWS');
  await expect(editor.quickRow(/./)).toContainText(['Wombats']);
  await editor.pick('Wombats');
  await expect(editor.panel().locator('article')).toContainText('They dig burrows');

  await getPanelButton(editor, 'Rename…').click();
  await editor.type('Diggers', 'Rename Report');
  await expect(editor.tab('Diggers')).toBeVisible();
  await getPanelButton(editor, 'Copy as Markdown').click();
  await expect.poll(() => readClipboard(editor)).toMatch(/# Diggers.*\[\^1\].*CC BY-SA/s);

  await getPanelButton(editor, 'Export…').click();
  await editor.pick('HTML');
  await expect(editor.quickInput.locator('input.input')).toHaveValue(/Diggers\.html$/);
  await editor.quickInput.getByRole('button', { name: 'OK' }).click();
  await expect(editor.notification('exported')).toBeVisible();
  expect(await readFile(path.join(editor.workspace, 'Diggers.html'), 'utf8')).toContain('They dig burrows');

  await getPanelButton(editor, 'Delete').click();
  await expect(rows).toHaveCount(2);
  await editor.pressButton('Undo');
  await expect(rows).toContainText(['Otters', 'Diggers', 'Damaged report']);
  await expect(editor.treeItem('Reports', 'Diggers')).toHaveAttribute('aria-selected', 'true');
  await expect(editor.panel().locator('article')).toContainText('They dig burrows');
});

test('the search and rename boxes keep what was typed when the report’s page takes the focus', async ({
  newEditor,
}) => {
  const editor = await newEditor({ storageFiles: { 'reports/1.json': createReport({ id: '1' }) } });
  const node = { kind: 'report', id: '1' };
  await editor.execute('precis.openReport', node);
  await expect(editor.panel().locator('article')).toBeVisible();
  await settle(editor);
  for (const [command, title] of [
    ['precis.searchReports', 'Search Reports'],
    ['precis.renameReport', 'Rename Report'],
  ] as const) {
    const closed = editor.execute(command, node);
    const box = editor.quickInput.filter({ hasText: title }).locator('input.input');
    await box.fill('half a wo');
    await editor
      .panel()
      .locator('article')
      .click({ position: { x: 1, y: 1 } });
    await expect(box).not.toBeFocused();
    await settle(editor);
    await expect(box).toBeVisible();
    await expect(box).toHaveValue('half a wo');
    await box.press('Escape');
    await closed;
  }
});

test('an agent researches under the same consent, and finds the report again', async ({ newEditor, claude }) => {
  const editor = await newEditor({ settings: { 'chat.disableAIFeatures': false } });
  await editor.enterApiKey(claude.apiKey);
  const invoke = (name: string, input: object) =>
    editor.evaluate(
      async (vscode, call) => {
        const { content } = await vscode.lm.invokeTool(call.name, {
          input: call.input,
          toolInvocationToken: undefined,
        });
        return content.map((part: any) => part.value).join('');
      },
      { name, input },
    );
  claude.script({ reply: CITED_TEXT });
  const research = invoke('precis_research', { topic: 'Mars' });
  await expect(editor.notification('wants to send')).toBeVisible();
  expect(claude.requests).toEqual([]);
  await editor.pressButton('Allow', 'wants to send');
  expect(await research).toContain('This mock text');
  expect(await invoke('precis_searchReports', { query: 'mock' })).toContain('This mock text');

  // The editor's own MCP client is offered the bundled server, and can start it.
  await expect
    .poll(async () => {
      await editor.execute('workbench.mcp.startServer', '*', { waitForLiveTools: true });
      return editor.evaluate((vscode) => vscode.lm.tools.map(({ name }) => name).join(' '));
    })
    .toContain('research_and_summarize');
});

test('the config copied for another client starts the server from outside the extension’s folder', async ({
  editor,
}) => {
  const copying = editor.execute('precis.copyServerConfig');
  await editor.pick('Cursor');
  await copying;
  const { command, args, env } = JSON.parse(await readClipboard(editor)).mcpServers.precis;
  expect(args).toEqual([path.join(editor.storage, 'server.cjs')]);
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'other', version: '1' } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
  expect(JSON.parse(execFileSync(command, args, { env, input, encoding: 'utf8' })).result.capabilities).toHaveProperty(
    'tools',
  );
});
