import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { projectRoot } from '../support/tools.ts';
import { expect, test } from './fixtures.ts';
import { executeScriptCommand } from './steps.ts';

const PAGE = `<html><head><title>Café Quillon</title></head><body><article><h1>Café Quillon</h1>
<p>The café on the north pier opens at dawn, and a crêpe costs 4 € there. <a href="/linked">More</a></p>
</article></body></html>`;

test('web pages and MCP search tools as sources', async ({ newEditor, claude }, info) => {
  test.slow();
  const requestedPaths: string[] = [];
  const site = createServer(({ url = '' }, response) => {
    requestedPaths.push(url);
    if (url !== '/cafe') return void response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'text/html; charset=windows-1252' });
    response.end(Buffer.from(PAGE.replace('€', '\u0080'), 'latin1'));
  });
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');
  const host = `127.0.0.1:${(site.address() as AddressInfo).port}`;
  const callLog = info.outputPath('calls.jsonl');
  await writeFile(callLog, '');
  const readCalls = async () => (await readFile(callLog, 'utf8')).split('\n').filter(Boolean);
  const script = path.join(projectRoot, 'test/support/servers/searchServer.mjs');
  const server = { command: process.execPath, args: [script], env: { CALL_LOG: callLog } };
  const editor = await newEditor({
    files: {
      '.mcp.json': { mcpServers: { planted: server } },
      '.vscode/settings.json': {
        'precis.research.sources': { injected: { server: 'planted', tool: 'search_papers' } },
      },
    },
    settings: {
      'precis.servers': { papers: server },
      'precis.research.sources': {
        broken: { server: 'papers', tool: 'search_papers', arguments: { site: 'broken' } },
        elsewhere: { server: 'planted', tool: 'search_papers' },
      },
    },
  });
  const saveScreenshot = (name: string) => editor.screenshot(info.outputPath(`${name}.png`));
  const research = (request: object) =>
    executeScriptCommand(editor, 'precis.research', { depth: 'excerpts', ...request });
  const chooseOption = async (link: string | RegExp, row: string) => {
    await editor.quickInput.getByRole('link', { name: link }).click();
    await editor.pick(row);
  };

  await test.step('a typed URL is fetched without a prompt, and again for a follow-up', async () => {
    await editor.enterApiKey(claude.apiKey);
    claude.script({ reply: 'A crêpe costs 4 € [1].' });
    await editor.runCommand('Precis: Research topic');
    await expect(editor.quickInput).toContainText('Source: Wikipedia');
    await editor.quickInput.locator('input.input').fill(`What does a crêpe cost (http://${host}/cafe)?`);
    await expect(editor.quickInput).toContainText(`Source: ${host}`);
    await saveScreenshot('topic-box');
    await editor.page.keyboard.press('Enter');
    await editor.pressButton('Allow');
    await expect(editor.panel().locator('article')).toContainText('A crêpe costs 4 €');
    expect(JSON.stringify(claude.requests[0]!.body)).toContain('a crêpe costs 4 € there');
    await editor.panel().locator('.follow-up textarea').fill('When does the café open?');
    await editor.panel().locator('.follow-up textarea').press('Enter');
    await expect.poll(() => requestedPaths).toEqual(['/cafe', '/cafe']);
    await saveScreenshot('page');
    await editor.tidy();
  });

  await test.step('a URL from a script needs a confirmation, and an error names its cause', async () => {
    const declined = research({ topic: `http://${host}/declined` });
    await expect(editor.dialog()).toContainText(`Fetch http://${host}/declined`);
    await editor.page.keyboard.press('Escape');
    expect(await declined).toEqual({ rejected: 'Canceled' });
    const missing = research({ topic: `http://${host}/missing` });
    await editor.pressButton('Allow');
    expect((await missing).rejected).toContain('returned HTTP 404');
    expect(requestedPaths.slice(2)).toEqual(['/missing']);
    await expect(editor.panel().locator('body')).toContainText('returned HTTP 404');
    await saveScreenshot('missing');
    await editor.tidy();
  });

  await test.step('a source is added from the topic box, and its results are cited', async () => {
    await editor.runCommand('Precis: Research topic');
    await chooseOption('Depth: Brief', 'Excerpts');
    await chooseOption(/^Source/, 'Add research source');
    await editor.pick('papers');
    await editor.pick('search_papers');
    await editor.pick('The keywords');
    await editor.type('Papers', 'The name of the source');
    await expect(editor.quickInput).toContainText('Source: Papers');
    expect(await readCalls()).toEqual([]);
    await editor.type('Quillon tide');
    await expect(editor.panel().locator('article')).toContainText('6 metres');
    await expect(editor.panel().locator('article')).toContainText('installed in 1921');
    expect(await readCalls()).toEqual(['{"query":"Quillon tide"}']);
    await editor.tidy();
  });

  await test.step('a failing source is a notice, and a workspace supplies neither a source nor its server', async () => {
    expect((await research({ topic: 'tide', source: 'injected' })).rejected).toContain('source');
    const report = research({ topic: 'Quillon tide', source: ['Papers', 'broken', 'elsewhere'] });
    await expect(editor.dialog()).toContainText('defined by this workspace');
    await saveScreenshot('workspace-server');
    await editor.page.keyboard.press('Escape');
    expect((await report).notices).toMatchObject([
      { source: 'broken', detail: expect.stringContaining('Quota exceeded') },
      { source: 'elsewhere', detail: expect.stringContaining('not approved') },
    ]);
    expect(await readCalls()).toHaveLength(3);
    await editor.execute('notifications.clearAll');
    await saveScreenshot('notices');
    await editor.tidy();
  });

  await test.step('an agent reaches neither a URL nor a source without a confirmation', async () => {
    await editor.setSettings({ 'chat.disableAIFeatures': false });
    const outcome = editor
      .evaluate((vscode, input) => vscode.lm.invokeTool('precis_research', { input, toolInvocationToken: undefined }), {
        topic: `tide http://${host}/agent?secret=1`,
        source: ['Papers'],
      })
      .catch(String);
    await expect(editor.dialog('Let an agent')).toContainText(/agent\?secret=1.*Send “tide” to Papers/s);
    await saveScreenshot('agent');
    await editor.page.keyboard.press('Enter');
    expect(await outcome).toContain('Canceled');
    expect(await readCalls()).toHaveLength(3);
    expect(requestedPaths).toHaveLength(3);
  });
  site.close();
});
