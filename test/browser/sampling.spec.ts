import { serveMockClaude } from '../support/claude.ts';
import { getPromptText } from '../support/claude/reply.ts';
import type { Editor } from '../support/editor.ts';
import { createScriptedEntry } from '../support/servers/entries.ts';
import { expect, test } from './fixtures.ts';
import {
  readClipboard,
  createExampleServerEntry,
  findFilesContaining,
  getPanelButton,
  pressOnRow,
  executeScriptCommand,
  showSidebar,
} from './steps.ts';

const summarize = (editor: Editor, text: string) =>
  executeScriptCommand(editor, 'precis.runTool', { server: 'example', tool: 'summarize', arguments: { text } });
const ANSWERED = { content: [{ type: 'text', text: expect.stringContaining('mock') }] };

async function openLogEntry(editor: Editor, label: RegExp) {
  await editor.execute('precis.sampling.focus');
  // The editor drops a click that arrives while the tree refreshes.
  await expect(async () => {
    await editor.treeItem('Sampling', label).first().click();
    await expect(editor.tab('Request: example')).toBeVisible({ timeout: 5000 });
  }).toPass();
}

test.beforeEach(({ editor }) => editor.setSettings({ 'precis.servers': { example: createExampleServerEntry() } }));

test('a dismissed approval request still waits in the status bar and the sidebar, and either answers it', async ({
  editor,
  claude,
}) => {
  const first = summarize(editor, '[Click](command:workbench.action.quit)');
  await expect(editor.notification('wants to send')).toContainText('command:workbench.action.quit');
  await expect(editor.notification().locator('.notification-list-item-message a')).toHaveCount(0);
  await editor.execute('notifications.clearAll');
  await expect(
    editor.page
      .locator('.activitybar .action-item', { has: editor.page.locator('[aria-label^=Precis]') })
      .locator('.badge-content'),
  ).toHaveText('1');
  expect(claude.requests).toEqual([]);
  await editor.statusBar.getByText('1 request waiting').click();
  await editor.pick('Allow');
  expect(await first).toMatchObject(ANSWERED);
  await expect(editor.statusBar).not.toContainText('waiting');

  await showSidebar(editor);
  const second = summarize(editor, 'again');
  await expect(editor.treeItem('Waiting', 'example')).toBeVisible();
  await pressOnRow(editor, editor.treeItem('Waiting', 'example'), 'Deny');
  expect(await second).toMatchObject({ isError: true });
  await editor.pressButton('Allow', 'again');
  await expect(editor.notification('no longer waiting')).toBeVisible();
  expect(claude.requests).toHaveLength(1);
});

test('a row’s Allow that arrives without its row allows nothing unseen', async ({ editor, claude }) => {
  const result = summarize(editor, 'unseen');
  await expect(editor.notification('wants to send')).toBeVisible();
  const allowing = editor.execute('precis.allowRequest', null);
  await expect(editor.quickInput).toContainText('wants to send');
  await editor.pick('Deny');
  await allowing;
  expect(await result).toMatchObject({ isError: true });
  expect(claude.requests).toEqual([]);
});

test('the user edits the prompt, the model, the limit and then the answer', async ({ editor, claude }) => {
  const result = summarize(editor, 'The password is hunter2.\u200b');
  await editor.pressButton('Review');
  const page = editor.panel();
  await expect(page.locator('body')).toContainText('U+200B');
  await page.locator('textarea').first().fill('Summarize nothing secret.');
  await page.getByLabel('Model').selectOption('claude-haiku-5-5');
  await page.getByLabel('Token limit').fill('77');
  await page.getByRole('checkbox').check();
  await getPanelButton(editor, 'Allow').click();

  await expect(page.getByRole('heading', { name: 'Review the answer' })).toBeVisible();
  expect(claude.requests[0]?.body).toMatchObject({ model: 'claude-haiku-5-5', max_tokens: 77 });
  expect(getPromptText(claude.requests[0]!.body)).toBe('Summarize nothing secret.');
  await page.locator('textarea').last().fill('My own answer.');
  await getPanelButton(editor, 'Send to Server').click();
  expect(await result).toMatchObject({ content: [{ text: 'My own answer.' }] });
  await expect(editor.tab('Review')).toHaveCount(0);
  await openLogEntry(editor, /example.*Answered.*Haiku/);
  await expect(editor.panel().locator('body')).toContainText(/as you edited it.*My own answer.*original answer.*mock/s);
});

test('an undone edit is not sent, and the option to review the answer survives a hidden panel', async ({
  editor,
  claude,
}) => {
  const result = summarize(editor, 'one');
  await editor.pressButton('Review');
  const box = editor.panel().locator('textarea').first();
  const original = await box.inputValue();
  await box.fill('Pasted by mistake');
  await expect(editor.panel().locator('body')).toContainText('You edited this request');
  await box.fill(original);
  await editor.panel().getByRole('checkbox').check();
  // Messages arrive in order, so once this one has had its effect, those before it have too.
  await editor.panel().getByLabel('Model').selectOption('claude-haiku-5-5');
  await expect(editor.panel().locator('.action-bar')).toContainText('Haiku');
  await editor.execute('workbench.action.closeActiveEditor');
  await editor.execute('precis.allowRequest');
  await editor.pressButton('Withhold');
  expect(await result).toMatchObject({ isError: true });
  expect(getPromptText(claude.requests[0]!.body)).toBe(original);
});

test('an emptied text keeps its box when the review is hidden and shown again', async ({ editor, claude }) => {
  const turns = ['first', 'second'].map((text) => ({ role: 'user', content: { type: 'text', text } }));
  const asked = { method: 'sampling/createMessage', params: { messages: turns, maxTokens: 20 } };
  await editor.setSettings({ 'precis.servers': { scripted: createScriptedEntry() } });
  const result = executeScriptCommand(editor, 'precis.runTool', { server: 'scripted', tool: 'ask', arguments: asked });
  await editor.pressButton('Review');
  await editor.panel().locator('textarea').first().fill('');
  await expect(editor.panel().locator('body')).toContainText('You edited this request');
  await editor.execute('workbench.action.files.newUntitledFile');
  await expect(editor.panel().locator('textarea')).toHaveCount(0);
  await editor.tab('Review').click();
  await expect(editor.panel().locator('textarea')).toHaveCount(2);
  await editor.panel().locator('textarea').first().pressSequentially('typed again', { delay: 50 });
  await getPanelButton(editor, 'Allow').click();
  await result;
  expect(getPromptText(claude.requests[0]!.body)).toMatch(/^typed again\s+second$/);
});

test('Always survives a reload, not a changed definition, and can be revoked', async ({ editor }) => {
  const first = summarize(editor, 'one');
  await editor.pressButton('Allow More…');
  await expect(editor.quickInput.locator('.monaco-list-row .label-name')).toHaveText([
    'This run',
    'This session',
    'Always',
    'In every folder',
  ]);
  await editor.pick('Always');
  expect(await first).toMatchObject(ANSWERED);
  await editor.reload();
  expect(await summarize(editor, 'two')).toMatchObject(ANSWERED);

  const expectAsked = async (text: string) => {
    const result = summarize(editor, text);
    await editor.pressButton('Deny', text);
    expect(await result).toMatchObject({ isError: true });
  };
  await editor.setSettings({ 'precis.servers': { example: createExampleServerEntry({ CHANGED: '1' }) } });
  await expectAsked('three');
  await editor.setSettings({ 'precis.servers': { example: createExampleServerEntry() } });
  const managing = editor.execute('precis.manageGrants');
  await editor.pick('Always allowed');
  await editor.quickInput.getByRole('button', { name: 'OK' }).click();
  await managing;
  await expectAsked('four');
});

test('a blocked server is refused without an approval request, until the block is undone', async ({
  editor,
  claude,
}) => {
  await editor.execute('precis.blockServer', { server: 'example' });
  expect(await summarize(editor, 'one')).toMatchObject({ isError: true });
  expect(claude.requests).toEqual([]);
  await editor.pressButton('Undo');
  await showSidebar(editor);
  await expect(editor.treeItem('Servers', 'example')).not.toContainText('Blocked');
  const result = summarize(editor, 'two');
  await editor.pressButton('Allow');
  expect(await result).toMatchObject(ANSWERED);
});

test('a refusal for the budget names the limit and offers to change it', async ({ editor, claude }) => {
  await editor.setSettings({ 'precis.sampling.dailyBudget': 0 });
  expect(await summarize(editor, 'one')).toMatchObject({ isError: true });
  await expect(
    editor.notification('whole daily budget of $0.00').getByRole('button', { name: 'Change Budget' }),
  ).toBeVisible();
  expect(claude.requests).toEqual([]);
});

test('the wait before a retry is shown, and can be cancelled', async ({ editor, claude }) => {
  claude.script({ status: 529, type: 'overloaded_error', headers: { 'retry-after': '50' } });
  const result = summarize(editor, 'one');
  await editor.pressButton('Allow');
  await editor.pressButton('Cancel', /overloaded.*Trying again at/);
  expect(await result).toMatchObject({ isError: true });
  expect(claude.requests).toHaveLength(1);
});

test('a refusal names its category, and offers another model', async ({ editor, claude }) => {
  claude.script({ reply: { text: 'Partial text', stopReason: 'refusal', refusalCategory: 'bio' } });
  const result = summarize(editor, 'one');
  await editor.pressButton('Allow');
  expect(JSON.stringify(await result)).not.toContain('Partial');
  await openLogEntry(editor, /Refused by the model \(bio\)/);
  await expect(getPanelButton(editor, 'Choose Model')).toBeVisible();
  await editor.pressButton('Choose Model', 'category: bio');
  await expect(editor.quickInput).toContainText('Model for “example”');
  await editor.page.keyboard.press('Escape');
});

test('requests share one wait for the rate limit, and one Cancel ends them all', async ({ editor, claude }) => {
  // The pause outlasts the test, so it is put on a model that no other test uses.
  await editor.setSettings({ 'precis.claude.model': 'claude-sonnet-5', 'precis.claude.serverModels': {} });
  claude.script({ status: 429, headers: { 'retry-after': '300' } });
  const results = [summarize(editor, 'one')];
  await editor.pressButton('Allow');
  await expect(editor.notification('rate limit')).toContainText('Sending resumes at');
  results.push(summarize(editor, 'two'));
  await editor.pressButton('Allow', 'two');
  await expect(editor.notification('rate limit')).toContainText('2 requests are waiting');
  await openLogEntry(editor, /Waiting for the rate limit/);
  await expect(editor.panel().locator('body')).toContainText('Sending resumes at');
  await editor.pressButton('Cancel', 'rate limit');
  expect(await Promise.all(results)).toMatchObject([{ isError: true }, { isError: true }]);
  await expect(editor.notification('rate limit')).toHaveCount(0);
  expect(claude.requests).toHaveLength(1);
});

test('the sidebar shows the spending and the log, and no prompt is written to disk', async ({ editor }) => {
  const result = summarize(editor, 'a remarkable wombat');
  await editor.pressButton('Allow');
  await result;
  await editor.execute('precis.sampling.focus');
  await expect(editor.treeItem('Sampling', 'Spent today')).toContainText('of $5.00');
  await expect(editor.treeItem('Sampling', /example.*requests?/)).toContainText('$0.');
  // The list is refreshed once a second, so its first row may still be an earlier request.
  await expect(async () => {
    await editor
      .treeItem('Sampling', /example.*Answered/)
      .first()
      .click();
    await expect(editor.panel().locator('body')).toContainText(/a remarkable wombat.*mock/s, { timeout: 5000 });
  }).toPass();
  await getPanelButton(editor, 'Copy as JSON').click();
  await expect.poll(() => readClipboard(editor)).toContain('a remarkable wombat');
  expect(JSON.parse(await readClipboard(editor))).toBeInstanceOf(Object);
  expect(await findFilesContaining(editor.storage, 'wombat')).toEqual([]);
});

test('a pinned model wins', async ({ editor, claude }) => {
  await editor.setSettings({ 'precis.claude.serverModels': {} });
  const choosing = editor.execute('precis.chooseModel', { server: 'example' });
  await editor.pick(/Haiku.5.5/i);
  await choosing;
  const result = summarize(editor, 'one');
  await editor.pressButton('Allow', /Haiku/i);
  await result;
  expect(claude.requests[0]?.body.model).toBe('claude-haiku-5-5');
});

test('the key does not follow the base URL to another origin, where a gateway takes a new one unchecked', async ({
  editor,
  claude,
}) => {
  const gateway = await serveMockClaude({ apiKey: 'gateway-made-up-key', modelsApi: 'absent' });
  try {
    await editor.setSettings({ 'precis.claude.baseUrl': gateway.url });
    const result = summarize(editor, 'one');
    await editor.typePassword(gateway.apiKey);
    await expect(editor.notification('saved unchecked')).toBeVisible();
    await editor.pressButton('Allow');
    expect(await result).toMatchObject(ANSWERED);
    expect(JSON.stringify(gateway.requests)).not.toContain(claude.apiKey);
  } finally {
    await gateway.close();
  }
});
