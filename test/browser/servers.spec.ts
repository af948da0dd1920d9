import type { Editor } from '../support/editor.ts';
import { writeFiles } from '../support/editor/profile.ts';
import { createEverythingEntry, createModernEntry, createScriptedEntry } from '../support/servers/entries.ts';
import { isAlive } from '../support/servers/isAlive.ts';
import { createModernHttpHandler } from '../support/servers/http.ts';
import { startProtectedServer } from '../support/servers/oauth.ts';
import { expect, test } from './fixtures.ts';
import { pressOnRow } from './steps.ts';

const row = (editor: Editor, text: string | RegExp) => editor.treeItem('Servers', text).first();

async function call(editor: Editor, server: string, tool: string, args = {}) {
  return JSON.parse((await editor.execute('precis.runTool', { server, tool, arguments: args })).content[0].text);
}

const press = (editor: Editor, text: string | RegExp, action: string) => pressOnRow(editor, row(editor, text), action);

const currentLine = (editor: Editor) =>
  editor.evaluate(({ window: { activeTextEditor: active } }) => active?.document.lineAt(active.selection.active).text);

/** Gives the Servers view the sidebar's height for one test. */
async function withServersView(editor: Editor, steps: () => Promise<void>) {
  await editor.execute('precis.servers.focus');
  const open = await editor.page.locator('.part.sidebar .pane-header.expanded .title').allTextContents();
  const toggleOthers = async () => {
    for (const name of open.filter((title) => title !== 'Servers'))
      await editor.view(name).locator('.pane-header .title').click();
  };
  await toggleOthers();
  await steps();
  await toggleOthers();
}

test('the view starts a server, and runs its tools, prompts and resources', async ({ editor }) => {
  await editor.setSettings({ 'precis.servers': { everything: createEverythingEntry(), broken: { args: [] } } });
  await withServersView(editor, async () => {
    await expect(row(editor, 'broken')).toContainText('invalid config');
    await expect(row(editor, 'everything')).toContainText('stopped · settings');
    await press(editor, 'everything', 'Start MCP server');
    await expect(row(editor, 'everything')).toContainText('running · settings · 2025-11-25');

    await row(editor, /^Prompts/).click();
    await press(editor, 'simple-prompt', 'Get prompt');
    await expect(editor.panel().getByText('This is a simple prompt')).toBeVisible();
    await row(editor, /^Prompts/).click();

    await row(editor, /^Resources/).click();
    await press(editor, 'Dynamic Text Resource', 'Read resource');
    await editor.type('7', 'resourceId');
    await expect(editor.panel().getByText('Resource 7')).toBeVisible();
    await row(editor, /^Resources/).click();

    await row(editor, /^Tools/).click();
    await expect(row(editor, 'simulate-research-query')).toContainText('needs MCP tasks');
    await press(editor, 'get-sum', 'Run MCP tool');
    await editor.type('two', 'First number');
    await expect(editor.quickInput).toContainText('Type a number');
    await editor.type('2');
    await editor.type('3', 'Second number');
    await expect(editor.panel().getByText('The sum of 2 and 3 is 5')).toBeVisible();

    await press(editor, 'get-sum', 'Run MCP tool');
    await expect(editor.quickRow('Second number')).toContainText('3');
    await editor.pick('Edit as JSON');
    await editor.type('{"a": 40, "b": 2}', 'JSON object');
    await editor.pick(/^\s*Run/);
    await expect(editor.panel().getByText('is 42')).toBeVisible();

    await press(editor, 'everything', 'Stop MCP server');
    await expect(row(editor, 'everything')).toContainText('stopped');
  });
});

test('a run shows the sampling that it caused, and one command restarts the server and runs it again', async ({
  editor,
}) => {
  await editor.setSettings({ 'precis.servers': { author: createModernEntry() } });
  const { pid } = await call(editor, 'author', 'about');
  await editor.runCommand('Precis: Run MCP tool');
  await editor.pick('author');
  await editor.pick('sample');
  await editor.type('["Name a colour"]', 'texts');
  await editor.pressButton('Allow', 'Name a colour');
  await expect(editor.panel().getByText('endTurn')).toBeVisible();

  await editor.runCommand('Precis: Restart server and run last tool again');
  await editor.pressButton('Deny', 'Name a colour');
  await expect(editor.panel().getByRole('alert')).toBeVisible();
  expect(isAlive(pid)).toBe(false);
});

test('a server’s form is reviewed before it is sent, and closes when the server is stopped', async ({ editor }) => {
  await editor.setSettings({ 'precis.servers': { asker: createScriptedEntry() } });
  const properties = {
    name: { type: 'string', title: 'Your name' },
    age: { type: 'integer', default: 36, description: 'In years' },
    pets: { type: 'array', items: { type: 'string', enum: ['cat', 'dog'] } },
  };
  const params = {
    message: 'Who [are](command:x) you?',
    requestedSchema: { type: 'object', properties, required: ['name'] },
  };
  const ask = (question: object) => call(editor, 'asker', 'ask', { method: 'elicitation/create', params: question });

  const answer = ask(params);
  await editor.pressButton('Answer…');
  await editor.pick('Your name');
  await editor.type('Ada', "Press 'Enter'");
  await editor.pick('pets');
  await editor.pick('dog');
  await editor.quickInput.getByRole('button', { name: 'OK' }).click();
  await expect(editor.quickRow('pets')).toContainText('dog');
  await editor.pick('Send');
  expect(await answer).toEqual({ action: 'accept', content: { name: 'Ada', age: 36, pets: ['dog'] } });

  const link = ask({
    mode: 'url',
    elicitationId: '1',
    message: 'Confirm the order',
    url: 'http://127.0.0.1:9/order?id=1',
  });
  await editor.pressButton('Review Link…');
  await expect(editor.quickRow('Open 127.0.0.1:9')).toContainText('/order?id=1');
  await editor.pick('Decline');
  expect(await link).toEqual({ action: 'decline' });

  const withdrawn = ask(params).catch(String);
  await editor.pressButton('Answer…');
  await expect(editor.quickRow('Your name')).toBeVisible();
  await editor.execute('precis.stopServer', { server: 'asker' });
  expect(await withdrawn).toContain('was stopped');
  await expect(editor.quickInput).toBeHidden();
});

test('a workspace’s server starts only after its whole command is agreed to, and its mistakes are marked', async ({
  editor,
}) => {
  const define = (servers: object) => {
    const inputs = [{ id: 'word', type: 'promptString', password: true, description: 'The magic word' }];
    return editor.writeFiles({ '.vscode/mcp.json': JSON.stringify({ inputs, servers }, null, 2) });
  };
  await define({ cloned: createScriptedEntry({ WORD: '${input:word}' }) });
  const first = call(editor, 'cloned', 'about');
  await expect(editor.dialog('cloned')).toContainText('scripted.mjs');
  await editor.pressButton('Start Server');
  await editor.typePassword('please');
  expect((await first).env.WORD).toBe('please');

  await define({ cloned: createScriptedEntry({ WORD: 'changed' }), unset: { command: '${env:NOT_SET_ANYWHERE}' } });
  const second = call(editor, 'cloned', 'about').catch(String);
  await expect(editor.dialog('cloned')).toContainText('WORD=changed');
  await editor.pressButton('Cancel', 'cloned');
  expect(await second).toContain('Canceled');

  const marked = () =>
    editor.evaluate(async (vscode) => {
      const all = vscode.languages
        .getDiagnostics()
        .flatMap(([uri, list]) => list.map((diagnostic) => ({ uri, diagnostic })));
      const ours = all.filter(({ diagnostic }) => diagnostic.source === 'Precis');
      return Promise.all(
        ours.map(async ({ uri, diagnostic }) =>
          (await vscode.workspace.openTextDocument(uri)).getText(diagnostic.range),
        ),
      );
    });
  await expect.poll(marked).toEqual(['${env:NOT_SET_ANYWHERE}']);
  await editor.execute('precis.editServer', { server: 'unset' });
  await expect.poll(() => currentLine(editor)).toContain('"unset"');
  await define({});
  await expect.poll(marked).toEqual([]);
});

test('a server is added from pasted JSON or from another tool, and its secret stays out of the settings', async ({
  editor,
}) => {
  await editor.setSettings({ 'precis.servers': {} });
  await editor.runCommand('Precis: Add MCP server');
  await expect(editor.quickRow('Import')).toBeVisible();
  await editor.pick('Type or paste');
  await editor.type(
    JSON.stringify({ mcpServers: { 'my.pasted': createScriptedEntry({ API_KEY: 'made-up-secret' }) } }),
    'paste JSON',
  );
  await expect(editor.notification('Added to your settings')).toBeVisible();
  expect((await call(editor, 'my.pasted', 'about')).env.API_KEY).toBe('made-up-secret');

  await writeFiles(editor.home, { '.cursor/mcp.json': { mcpServers: { imported: createScriptedEntry() } } });
  await editor.runCommand('Precis: Add MCP server');
  await editor.pick('Import');
  await editor.pick('imported');
  await editor.quickInput.getByRole('button', { name: 'OK' }).click();
  await expect(editor.notification('imported')).toBeVisible();
  expect(await call(editor, 'imported', 'echo', { a: 1 })).toEqual({ a: 1 });

  await editor.execute('precis.editServer', { server: 'my.pasted' });
  await expect.poll(() => currentLine(editor)).toContain('"my.pasted"');
  const settings = await editor.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText());
  expect(settings).toContain('${input:API_KEY}');
  expect(settings).not.toContain('made-up-secret');
});

test('the editor’s own mcp.json is followed, and a failed start leads to the log', async ({ editor }) => {
  await editor.execute('precis.servers.focus');
  await writeFiles(editor.userData, {
    'User/mcp.json': { servers: { dying: createScriptedEntry({}, { start: 'die' }) } },
  });
  await withServersView(editor, async () => {
    await expect(row(editor, 'dying')).toContainText('user mcp.json');
    await press(editor, 'dying', 'Start MCP server');
    await expect(editor.notification('exited with code 3')).toContainText('out of cheese');
    await editor.pressButton('Show Log');
    await expect(editor.page.locator('.part.panel')).toContainText(/fatal:\sout\sof\scheese/);
  });
  await writeFiles(editor.userData, { 'User/mcp.json': {} });
  await editor.execute('workbench.action.closePanel');
});

test('a slow start and a long call show progress, and can be cancelled', async ({ editor }) => {
  await editor.setSettings({
    'precis.servers': { slow: createScriptedEntry({}, { start: 'hang' }), everything: createEverythingEntry() },
  });
  const start = editor.execute('precis.startServer', { server: 'slow' }).catch(String);
  await editor.pressButton('Cancel', 'Starting slow');
  expect(await start).toContain('Canceled');

  await editor.runCommand('Precis: Run MCP tool');
  await editor.pick('everything');
  await expect(editor.quickRow('echo')).toBeVisible();
  await editor.type('trigger-long-running');
  await editor.pick('Edit as JSON');
  await editor.type('{"duration": 100, "steps": 200}', 'JSON object');
  await editor.pick(/^\s*Run/);
  await expect(editor.notification('Running trigger-long')).toContainText('/200');
  await editor.pressButton('Cancel', 'Running trigger-long');
  await expect(editor.notification('Running trigger-long')).toBeHidden();
});

test('a server gets the user’s proxy, and never the workspace’s', async ({ editor }) => {
  await editor.writeFiles({ '.vscode/settings.json': { 'http.proxy': 'http://127.0.0.1:7' } });
  const proxy = { 'http.proxy': 'http://127.0.0.1:9', 'http.noProxy': ['127.0.0.1', 'intranet'] };
  await editor.setSettings({ ...proxy, 'precis.servers': { proxied: createScriptedEntry() } });
  const { env } = await call(editor, 'proxied', 'about');
  await editor.writeFiles({ '.vscode/settings.json': {} });
  expect(env).toMatchObject({
    HTTPS_PROXY: 'http://127.0.0.1:9',
    NO_PROXY: '127.0.0.1,intranet',
    NODE_USE_SYSTEM_CA: '1',
  });
});

test('a remote server is signed in to through the browser', async ({ editor }) => {
  const server = await startProtectedServer(createModernHttpHandler());
  // code-server rewrites links to loopback, so the page gets a made-up address that the browser answers itself.
  server.state.authorizeAt = 'https://sign-in.test/authorize';
  await editor.page.context().route('https://sign-in.test/**', (route) => {
    const target = route.request().url().replace('https://sign-in.test', server.issuer.origin);
    return route.fulfill({ status: 302, headers: { location: target } });
  });
  try {
    await editor.setSettings({ 'precis.servers': { remote: { url: server.url } } });
    const result = call(editor, 'remote', 'log');
    await expect(editor.dialog('asks you to sign in')).toContainText('https://sign-in.test');
    const opened = editor.page.context().waitForEvent('page');
    await editor.pressButton('Sign In');
    await editor.pressButton('Open', 'external website');
    const browser = await opened;
    await expect(browser.locator('body')).toContainText('go back to the editor');
    await browser.close();
    expect(await result).toBeNull();
  } finally {
    server.close();
  }
});

test('in Restricted Mode a cloned repository changes nothing, and closing the window ends its servers', async ({
  newEditor,
}) => {
  const files = {
    '.mcp.json': { mcpServers: { cloned: createScriptedEntry() } },
    '.vscode/settings.json': { 'precis.servers': { planted: createScriptedEntry() } },
  };
  const editor = await newEditor({
    trusted: false,
    files,
    settings: { 'precis.servers': { mine: createScriptedEntry() } },
  });
  await expect(call(editor, 'cloned', 'echo')).rejects.toThrow('Restricted Mode');
  await expect(call(editor, 'planted', 'echo')).rejects.toThrow('no MCP server named');
  const pids = [(await call(editor, 'mine', 'about')).pid, await call(editor, 'mine', 'breed')];
  await editor.reload();
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
});
