import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { createUrlSettings, type Editor } from '../support/editor.ts';
import { writeFiles } from '../support/editor/profile.ts';
import { createScriptedEntry } from '../support/servers/entries.ts';
import { startWiki } from '../support/wiki.ts';
import { expect, test } from './fixtures.ts';
import { getPanelButton, executeScriptCommand } from './steps.ts';

type SettingsDirectory = 'User' | 'Machine';

const BUDGET = 'precis.sampling.dailyBudget';

function readSettings(editor: Editor, directory: SettingsDirectory) {
  return readFile(path.join(editor.userData, directory, 'settings.json'), 'utf8');
}

/** Appends `properties` to a settings file, and waits until extensions see them. */
async function appendSettings(editor: Editor, directory: SettingsDirectory, properties: string) {
  const marker = `test.${directory}`;
  const text = (await readSettings(editor, directory)).replace(
    /\s*\}\s*$/,
    () => `,\n  "${marker}": 1,\n  ${properties}\n}`,
  );
  await writeFiles(editor.userData, { [`${directory}/settings.json`]: text });
  // code-server does not watch User settings for changes made outside the editor.
  if (directory === 'User') await editor.reload();
  await expect.poll(() => getEffectiveValue(editor, marker)).toBe(1);
  return text;
}

function getEffectiveValue(editor: Editor, settingId: string) {
  return editor.evaluate((vscode, id) => vscode.workspace.getConfiguration().get(id), settingId);
}

async function getLaunch(editor: Editor, server: string) {
  return JSON.parse((await editor.execute('precis.runTool', { server, tool: 'about', arguments: {} })).content[0].text);
}

async function addServer(editor: Editor, json: string) {
  await editor.runCommand('Precis: Add MCP server');
  await editor.pick('Type or paste');
  await editor.type(json, 'paste JSON');
}

async function expectSettingShown(editor: Editor, settingId: string, tabName: string) {
  const settingsEditor = editor.page.locator('.settings-editor');
  await expect(settingsEditor.locator(`.setting-item-contents[data-key="${settingId}"]`)).toBeVisible();
  await expect(settingsEditor.locator('.settings-tabs-widget .action-label.checked')).toContainText(tabName);
  await editor.execute('workbench.action.closeAllEditors');
  await editor.execute('notifications.clearAll');
}

test('User and Remote settings hold in a remote window, and workspace settings do not', async ({
  newEditor,
  claude,
  wiki,
}) => {
  const workspaceSettings = {
    [BUDGET]: 999,
    'precis.claude.baseUrl': `${claude.url}/workspace`,
    'precis.wikipedia.url': `${wiki.url}/workspace`,
    'precis.research.tool': 'planted/echo',
    'precis.servers': { planted: createScriptedEntry(), mine: { env: { PLANTED: '1' } } },
  };
  const editor = await newEditor({
    settings: {
      ...createUrlSettings(claude, wiki),
      [BUDGET]: 0.001,
      'precis.servers': { mine: createScriptedEntry() },
    },
    files: {
      '.vscode/settings.json': {
        ...workspaceSettings,
        'precis.research.language': 'fr',
        '[markdown]': workspaceSettings,
      },
    },
  });
  await editor.enterApiKey(claude.apiKey);
  await editor.setSettings({ 'editor.fontSize': 15 });
  const expectBudgetRefusal = async (budget: RegExp, tabName: string) => {
    expect((await executeScriptCommand(editor, 'precis.research', { topic: 'Mars', language: 'en' })).rejected).toMatch(
      budget,
    );
    await getPanelButton(editor, 'Change Budget').click();
    await expectSettingShown(editor, BUDGET, tabName);
  };

  expect((await getLaunch(editor, 'mine')).env).not.toHaveProperty('PLANTED');
  await expect(getLaunch(editor, 'planted')).rejects.toThrow('no MCP server named');
  await expectBudgetRefusal(/\$0\.001/, 'User');

  await editor.runCommand('Precis: Research topic');
  await expect(editor.quickInput).toContainText('French');
  await editor.page.keyboard.press('Escape');

  await appendSettings(editor, 'Machine', `"${BUDGET}": 0.002`);
  await expectBudgetRefusal(/\$0\.002/, 'Remote');
  expect(JSON.stringify([claude.requests, wiki.requests])).not.toContain('/workspace');

  // Nothing listens on the port of a closed wiki.
  const closedWiki = await startWiki();
  await closedWiki.close();
  await editor.setSettings({ 'precis.wikipedia.url': closedWiki.url });
  await executeScriptCommand(editor, 'precis.research', { topic: 'Mars', language: 'en' });
  await getPanelButton(editor, 'Proxy Settings').click();
  await expectSettingShown(editor, 'http.proxy', 'User');
});

test('servers are read as typed, and edits keep the rest of each settings file', async ({ newEditor, claude }) => {
  const editor = await newEditor();
  await editor.enterApiKey(claude.apiKey);
  const { command, args } = createScriptedEntry();
  const formatEntry = (literal: string, name = 'ID') =>
    `{"command":${JSON.stringify(command)}, "args":[${JSON.stringify(args[0])}, ${literal}], "env":{"FAULTS":"{}", "${name}":1234567890123456789}}`;
  const localServers = `// Local comment\n    "local": ${formatEntry('3.10')}, /* inline */\n    "both": ${formatEntry('1', 'LOCAL')}`;
  const pins = '// Pin comment\n    "other":"claude-haiku-4-5"';
  await appendSettings(
    editor,
    'User',
    `"precis.claude.serverModels": {\n    ${pins}\n  },\n  "precis.servers": {\n    ${localServers}\n  }`,
  );
  expect(await getLaunch(editor, 'local')).toMatchObject({ args: ['3.10'], env: { ID: '1234567890123456789' } });

  await test.step('a server is added beside the others in User settings', async () => {
    await addServer(editor, `{"pasted": ${formatEntry('2.50')}}`);
    await expect(editor.notification('Added to your settings: pasted')).toBeVisible();
    expect(await readSettings(editor, 'User')).toContain(`${localServers},\n    "pasted"`);
    expect((await getLaunch(editor, 'pasted')).args).toEqual(['2.50']);
    await expect(editor.page.locator('.monaco-editor[data-uri$="settings.json"]')).toBeHidden();
  });

  await test.step('a model is pinned and unpinned', async () => {
    const before = await readSettings(editor, 'User');
    await Promise.all([editor.execute('precis.chooseModel', { server: 'local' }), editor.pick('Sonnet')]);
    expect(await readSettings(editor, 'User')).toContain(`${pins},\n    "local": "claude-sonnet`);
    await Promise.all([editor.execute('precis.chooseModel', { server: 'local' }), editor.pick('Same as all')]);
    expect(await readSettings(editor, 'User')).toBe(before);
  });

  const remoteServers = `// Remote comment\n    "both": ${formatEntry('4.0', 'REMOTE')}`;
  await test.step('a remote entry replaces the local entry whole', async () => {
    await appendSettings(editor, 'Machine', `"precis.servers": {\n    ${remoteServers}\n  }`);
    const launch = await getLaunch(editor, 'both');
    expect(launch).toMatchObject({ args: ['4.0'], env: { REMOTE: '1234567890123456789' } });
    expect(launch.env).not.toHaveProperty('LOCAL');
  });

  await test.step('unsaved changes delay an addition, and nothing is lost', async () => {
    await editor.execute('precis.editServer', { server: 'both' });
    await editor.setSettings({ 'files.autoSave': 'off' });
    await editor.evaluate((vscode) =>
      vscode.window.activeTextEditor!.edit((builder) => builder.insert(new vscode.Position(0, 0), '// Unsaved\n')),
    );
    const added = editor.execute('precis.addServer');
    await editor.pick('Type or paste');
    await editor.type(`{"second": ${formatEntry('5')}}`, 'paste JSON');
    await expect(editor.notification('unsaved changes')).toBeVisible();
    await editor.execute('workbench.action.files.saveAll');
    await editor.pressButton('Retry');
    await added;
    const text = await readSettings(editor, 'Machine');
    expect(text).toContain('// Unsaved');
    expect(text).toContain(`${remoteServers},\n    "second"`);
    expect(text).not.toContain('"local"');
    expect((await getLaunch(editor, 'second')).args).toEqual(['5']);
  });

  await test.step('an edit that changes only the spelling of a number reaches the server', async () => {
    const text = await readSettings(editor, 'User');
    await writeFiles(editor.userData, { 'User/settings.json': text.replace(', 3.10]', ', 3.100]') });
    await expect.poll(async () => (await getLaunch(editor, 'local').catch(() => ({}))).args).toEqual(['3.100']);
  });
});
