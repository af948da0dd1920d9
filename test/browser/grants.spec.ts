import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { expect, test } from './fixtures.ts';
import { createExampleServerEntry, executeScriptCommand } from './steps.ts';

test('Always and Block hold across folders, and a grant that cannot names its folder', async ({
  newEditor,
  claude,
}, info) => {
  const local = { ...createExampleServerEntry(), args: [...createExampleServerEntry().args, '${workspaceFolder}'] };
  const editor = await newEditor({ settings: { 'precis.servers': { mine: createExampleServerEntry(), local } } });
  await editor.enterApiKey(claude.apiKey);
  const [folderA, folderB] = [editor.workspace, path.join(editor.workspace, '..', 'other')];
  await mkdir(folderB);
  const getFolder = () => editor.evaluate((vscode) => vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? 'none');
  const openFolder = async (folder?: string) => {
    const query = folder === undefined ? 'ew=true' : `folder=${encodeURIComponent(folder)}`;
    await editor.page.goto(new URL(`/?${query}`, editor.page.url()).href);
    await expect(async () => expect(await getFolder()).toBe(folder ?? 'none')).toPass({ timeout: 60_000 });
  };
  const summarize = (server: string) =>
    executeScriptCommand(editor, 'precis.runTool', { server, tool: 'summarize', arguments: { text: 'Cats' } });
  const grantAlways = async (server: string, expectedScope: string) => {
    const result = summarize(server);
    await editor.pressButton('Allow More…');
    await expect(editor.quickRow('Always')).toContainText(expectedScope);
    await editor.screenshot(info.outputPath(`choice-${server}.png`));
    await editor.pick('Always');
    expect(await result).not.toHaveProperty('isError', true);
  };

  await grantAlways('mine', 'In every folder');
  await grantAlways('local', `Only in ${folderA}`);
  await openFolder(folderB);
  await summarize('mine');
  expect(claude.requests).toHaveLength(3);
  await grantAlways('local', `Only in ${folderB}`);

  const managing = editor.execute('precis.manageGrants');
  for (const scope of ['In every folder', `Only in ${folderA}`, `Only in ${folderB}`])
    await expect(editor.quickRow(scope)).toHaveCount(1);
  await editor.screenshot(info.outputPath('grants.png'));
  await editor.page.keyboard.press('Escape');
  await managing;

  await editor.execute('precis.blockServer', { server: 'mine' });
  await openFolder();
  await editor.execute('precis.blockServer', { server: 'local' });
  await openFolder(folderA);
  for (const server of ['mine', 'local']) expect(await summarize(server)).toMatchObject({ isError: true });
  expect(claude.requests).toHaveLength(4);
  await editor.execute('precis.servers.focus');
  await expect(editor.treeItem('Servers', 'Blocked')).toHaveCount(2);
  await editor.screenshot(info.outputPath('blocked.png'));
});
