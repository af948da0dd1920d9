import { serveMockClaude } from '../support/claude.ts';
import { expect, test } from './fixtures.ts';
import { createExampleServerEntry, executeScriptCommand } from './steps.ts';

const ID = 'wrkspc_01Mock';
const TITLE = 'Anthropic Workspace ID';

test('a key that needs a workspace id gets one, at a request or at the key check', async ({ editor }, info) => {
  const atMessage = await serveMockClaude({ workspace: { id: ID, scope: 'messages' } });
  const atKeyCheck = await serveMockClaude({ workspace: { id: 'wrkspc_02Mock', scope: 'all' } });
  const summarize = (text: string) =>
    executeScriptCommand(editor, 'precis.runTool', { server: 'example', tool: 'summarize', arguments: { text } });
  const allowRequest = async (text: string) => {
    const sentCount = atMessage.requests.length;
    await editor.pressButton('Allow', text);
    await expect.poll(() => atMessage.requests.length).toBe(sentCount + 1);
  };
  try {
    await editor.setSettings({
      'precis.servers': { example: createExampleServerEntry() },
      'precis.claude.baseUrl': atMessage.url,
      'precis.claude.workspaceId': undefined,
    });
    await editor.enterApiKey(atMessage.apiKey);

    const dismissed = summarize('dismissed');
    await allowRequest('dismissed');
    await expect(editor.quickInput).toContainText(TITLE);
    await editor.quickInput.locator('input.input').press('Escape');
    expect(await dismissed).toMatchObject({ isError: true });
    await expect(editor.notification('needs a valid workspace ID')).toBeVisible();
    await editor.screenshot(info.outputPath('dismissed.png'));
    await editor.execute('notifications.clearAll');
    // An earlier request would count as the server's automatic retry, and open no box.
    await editor.page.waitForTimeout(1100);

    const first = summarize('first');
    await allowRequest('first');
    const second = summarize('second');
    await allowRequest('second');
    await editor.type(atMessage.apiKey, TITLE);
    await expect(editor.quickInput).toContainText('not its name or the key');
    await editor.type('wrkspc_wrong', TITLE);
    await expect(editor.quickInput).toContainText('does not accept this workspace ID');
    await editor.screenshot(info.outputPath('rejected.png'));
    await editor.type(` ${ID} `, TITLE);
    await expect.poll(() => atMessage.getBill().requests).toBe(2);
    const answered = { content: [{ text: expect.stringContaining('mock') }] };
    expect(await Promise.all([first, second])).toMatchObject([answered, answered]);

    await editor.setSettings({ 'precis.claude.baseUrl': atKeyCheck.url });
    const entered = editor.execute('precis.setApiKey');
    await editor.typePassword(atKeyCheck.apiKey);
    await expect(editor.quickInput).toContainText('did not accept this workspace ID');
    await editor.type('wrkspc_02Mock', TITLE);
    await expect(editor.quickInput).toBeHidden();
    await entered;
    expect(
      await editor.evaluate((vscode) => vscode.workspace.getConfiguration().get('precis.claude.workspaceId')),
    ).toBe('wrkspc_02Mock');
  } finally {
    await Promise.all([atMessage.close(), atKeyCheck.close()]);
  }
});
