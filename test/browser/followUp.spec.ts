import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { writeFiles } from '../support/editor/profile.ts';
import { Workbench } from '../support/editor/workbench.ts';
import { expect, test } from './fixtures.ts';
import { findFilesContaining, createGate, getPanelButton, executeScriptCommand } from './steps.ts';

const ANSWER = 'The ferry leaves at dawn [1].';
const STALLED = { reply: `It leaves at 99 [1]. ${'It then goes on and on '.repeat(5)}[1].`, fault: 'stall' } as const;
const REFUSAL = { reply: { text: 'Partial text [1]. More', stopReason: 'refusal', refusalCategory: 'bio' } };

async function askFollowUp(window: Workbench, question: string) {
  await window.panel().locator('.follow-up textarea').fill(question);
  await window.panel().locator('.follow-up textarea').press('Enter');
}

test('one workspace report through a refusal, a cancel, a reload, two windows and another project', async ({
  newEditor,
  claude,
}, info) => {
  test.slow();
  const editor = await newEditor({
    files: { 'ferry.md': 'The ferry leaves at dawn.' },
    settings: { 'chat.disableAIFeatures': false },
  });
  await editor.enterApiKey(claude.apiKey);
  const article = editor.panel().locator('article');
  const footBanner = editor.panel().locator('.foot .banner');
  const saveScreenshot = (window: Workbench, name: string) => window.screenshot(info.outputPath(`${name}.png`));
  claude.setReply(() => ANSWER);

  await test.step('a refused brief is retried on another model', async () => {
    claude.script(REFUSAL);
    const result = executeScriptCommand(editor, 'precis.research', { topic: 'ferry', source: 'workspace' });
    await editor.pressButton('Allow More…');
    await editor.pick('Always');
    expect((await result).rejected).toContain('category: bio');
    await expect(editor.panel().locator('body')).not.toContainText(/Partial|No sentence was flagged/);
    await getPanelButton(editor, 'Try Another Model…').click();
    await editor.pick('Haiku');
    await expect(editor.panel().locator('.follow-up')).toBeVisible();
    expect(claude.requests.at(-1)!.body.model).toContain('haiku');
  });

  await test.step('a refused follow-up and a cancelled one are explained beside the box', async () => {
    claude.script(REFUSAL, STALLED);
    await askFollowUp(editor, 'When?');
    await expect(footBanner).toContainText(/category: bio.*Try Another Model/s);
    await saveScreenshot(editor, 'refused');
    await getPanelButton(editor, 'Try Again').click();
    await expect(article).toContainText('It then');
    await getPanelButton(editor, 'Cancel').click();
    await expect(footBanner).toContainText('has been kept');
    await expect(article).toContainText(/It leaves at 99 \[1\]\.\s*Unfinished/);
    await saveScreenshot(editor, 'cancelled');
  });

  await test.step('a reload keeps and checks the sentences on screen', async () => {
    claude.script(STALLED);
    await askFollowUp(editor, 'And after a reload?');
    await expect(article).toContainText('It then');
    await editor.reload();
    await expect(article).toContainText(/And after a reload\?\s*It leaves at 99 \[1\]\.\s*Unfinished/);
    await expect(article.locator('.flag')).toHaveCount(2);
  });

  await test.step('closing the panel saves the whole sentences on screen', async () => {
    claude.script(STALLED);
    await askFollowUp(editor, 'And after closing?');
    await expect(article).toContainText('It then');
    await editor.execute('workbench.action.closeAllEditors');
    const listSavedFiles = async () =>
      (await findFilesContaining(path.join(editor.storage, 'reports'), 'And after closing?')).filter((file) =>
        file.endsWith('.json'),
      );
    await expect.poll(listSavedFiles).toHaveLength(1);
    const [file] = await listSavedFiles();
    await editor.execute('precis.openReport', { kind: 'report', id: path.basename(file!, '.json') });
    await expect(article).toContainText(/And after closing\?\s*It leaves at 99 \[1\]\.\s*Unfinished/);
    await expect(article.locator('.flag')).toHaveCount(3);
  });

  const other = new Workbench(await editor.page.context().newPage());
  const openReportInFolder = async (folder: string) => {
    const getHostPid = () => editor.evaluate(() => process.pid).catch(() => undefined);
    const previousPid = await getHostPid();
    await other.page.goto(new URL(`/?folder=${encodeURIComponent(folder)}`, editor.page.url()).href);
    // The driver connects to the newest window's extension host.
    await expect.poll(async () => (await getHostPid()) ?? previousPid, { timeout: 90_000 }).not.toBe(previousPid);
    const [file] = await readdir(path.join(editor.storage, 'reports'));
    await editor.execute('precis.openReport', { kind: 'report', id: path.basename(file!, '.json') });
  };

  await test.step('two windows add to one report', async () => {
    await openReportInFolder(editor.workspace);
    const writing = createGate();
    claude.script({ reply: ANSWER, pauseUntil: writing.opened });
    const requestCount = claude.requests.length;
    await askFollowUp(editor, 'From the first window?');
    await expect.poll(() => claude.requests.length).toBe(requestCount + 1);
    await askFollowUp(other, 'From the second window?');
    await expect(other.panel().locator('.follow-up textarea')).toHaveValue('');
    writing.open();
    for (const window of [editor, other]) {
      await expect(window.panel().locator('article')).toContainText(/second window.*first window/s);
    }
    await saveScreenshot(other, 'merged');
  });

  await test.step('in another project a follow-up searches nothing, and an agent needs a confirmation', async () => {
    const otherProject = path.join(editor.workspace, '..', 'other');
    await writeFiles(otherProject, { 'secret.md': 'The ferry password is walrus.' });
    await openReportInFolder(otherProject);
    await askFollowUp(other, 'What is the password?');
    await expect(other.panel().locator('.foot .banner')).toContainText(`not open: ${editor.workspace}`);

    const invokeTool = (name: string, input: object) =>
      editor.evaluate(
        async (vscode, call) =>
          (await vscode.lm.invokeTool(call.name, { input: call.input, toolInvocationToken: undefined })).content
            .map((part: any) => part.value)
            .join(''),
        { name, input },
      );
    const withheld = invokeTool('precis_searchReports', { query: 'dawn' });
    await expect(other.dialog()).toContainText(editor.workspace);
    await saveScreenshot(other, 'confirmation');
    await other.page.keyboard.press('Enter');
    expect(await withheld).toBe('The user withheld reports from other projects.');
    const shared = invokeTool('precis_searchReports', { query: 'dawn' });
    await other.pressButton('Share');
    expect(await shared).toContain('ferry.md');
    const research = invokeTool('precis_research', { topic: 'ferry', depth: 'excerpts', source: 'workspace' });
    await expect(other.dialog('give the passages to the agent')).toContainText('Search Workspace for “ferry”');
    await other.page.keyboard.press('Escape');
    expect(await research.catch(String)).not.toContain('walrus');
  });
});
