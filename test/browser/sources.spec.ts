import { existsSync } from 'node:fs';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { expect, test } from './fixtures.ts';
import { executeScriptCommand, showSidebar } from './steps.ts';

const FERRY = 'The Quillon ferry leaves at dawn from the north pier, and returns before noon.';
const createCell = (source: string) => ({ cell_type: 'markdown', metadata: {}, source });
const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 2,
  metadata: {},
  cells: [createCell('# Setup\nNothing here.'), createCell('# Tides\nThe walrus tide peaks at 6 metres.')],
};

test('selected files, several sources, and citations into files that changed', async ({ newEditor }, info) => {
  test.slow();
  const editor = await newEditor({
    files: {
      '[trips]/ferry.md': `# Trips\n\n${FERRY}\n`,
      'old.md': 'The Quillon ferry to Phobos was cancelled.',
      'tides.ipynb': JSON.stringify(NOTEBOOK),
    },
  });
  const resolve = (name: string) => path.join(editor.workspace, name);
  await writeFile(
    resolve('lease.pdf'),
    await readFile(new URL('../research-server/parsers/fixtures/lease.pdf', import.meta.url)),
  );
  const saveScreenshot = (name: string) => editor.screenshot(info.outputPath(`${name}.png`));
  const chooseOption = async (link: string | RegExp, row: string) => {
    await editor.quickInput.getByRole('link', { name: link }).click();
    await editor.pick(row);
  };
  const openCitation = async () => {
    await editor.execute('workbench.action.closeEditorsInOtherGroups');
    await editor.execute('notifications.clearAll');
    await editor.panel().locator('.citation').first().click();
  };

  await test.step('the Explorer researches the selected directory alone', async () => {
    await editor.execute('workbench.view.explorer');
    await editor.page.locator('.explorer-item', { hasText: '[trips]' }).click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Research with Precis' }).click({ delay: 300 });
    await chooseOption('Depth: Brief', 'Excerpts');
    await expect(editor.quickInput).toContainText(/Source: Workspace \(.*trips.*Depth: Excerpts/);
    await saveScreenshot('topic-box');
    await editor.type('Quillon ferry');
    await expect(editor.panel().locator('article')).toContainText('north pier');
    await expect(editor.panel().locator('body')).not.toContainText('old.md');
  });

  await test.step('a citation follows its passage', async () => {
    await writeFile(resolve('[trips]/ferry.md'), `# Trips\n\nOne.\n\nTwo.\n\n${FERRY}\n`);
    await openCitation();
    await expect(editor.statusBar).toContainText('Ln 7');
    await editor.execute('workbench.action.closeActiveEditor');
    await rename(resolve('[trips]/ferry.md'), resolve('boat.md'));
    await openCitation();
    await expect(editor.notification('boat.md matches it')).toBeVisible();
    await expect(editor.statusBar).toContainText('Ln 7');
    await editor.execute('workbench.action.closeActiveEditor');
    await rm(resolve('boat.md'));
    await openCitation();
    await expect(editor.notification('was moved or deleted')).toBeVisible();
    await expect(editor.page.locator('.editor-instance .view-lines')).toContainText(/north\spier/);
    await saveScreenshot('deleted');
    await editor.execute('workbench.action.closeActiveEditor');
    await writeFile(resolve('[trips]/ferry.md'), `\n${FERRY.replace('dawn', 'dusk')}`);
    await openCitation();
    await expect(editor.notification('closest match')).toBeVisible();
    await expect(editor.statusBar).toContainText('Ln 2');
  });

  await test.step('a citation opens its cell or names its page', async () => {
    const research = async (topic: string, file: string) => {
      await editor.tidy();
      await executeScriptCommand(editor, 'precis.research', { topic, depth: 'excerpts', include: [file] });
      await openCitation();
    };
    await research('walrus', '*.ipynb');
    await expect(editor.statusBar).toContainText('Cell 2 of 2');
    await saveScreenshot('cell');
    await research('notice period', 'lease.pdf');
    await expect(editor.page.locator('.editor-instance .view-lines')).toContainText(/lease\.pdf,\spage\s1/);
    await expect(editor.notification('passages from lease.pdf')).toContainText('Open File');
    await saveScreenshot('page');
  });

  await test.step('several sources are remembered after a reload, and by Research Again', async () => {
    await editor.tidy();
    await editor.runCommand('Precis: Research topic');
    await chooseOption('Source: Wikipedia', 'Several sources');
    await expect(editor.quickInput).toContainText('1 Selected');
    await editor.pick('Workspace');
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.type('Phobos', 'Wikipedia + Workspace');
    await expect(editor.panel().locator('.source', { hasText: 'old.md' })).not.toContainText('CC BY');
    await expect(editor.panel().locator('.source').first()).toContainText(/CC BY|Creative Commons/);
    await showSidebar(editor);
    await expect(editor.treeItem('Reports', 'Phobos')).toContainText('Wikipedia + Workspace');
    await editor.panel().locator('.source').last().scrollIntoViewIfNeeded();
    await saveScreenshot('several');
    await editor.reload();
    await editor.runCommand('Precis: Research topic');
    await editor.quickInput
      .filter({ hasText: 'Depth: Excerpts' })
      .locator('input.input')
      .fill('See http://127.0.0.1:9/a');
    await expect(editor.quickInput).toContainText('Source: 127.0.0.1:9 + Wikipedia + Workspace');
    await editor.page.keyboard.press('Escape');
    await editor.treeItem('Reports', 'Quillon ferry').click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Research again' }).click({ delay: 300 });
    await expect(editor.quickInput).toContainText(/Source: Workspace \(.*trips/);
    await editor.page.keyboard.press('Escape');
  });

  await test.step('the index is kept in global storage, and can be deleted', async () => {
    const indexDirectory = path.join(editor.storage, 'index');
    expect(existsSync(indexDirectory)).toBe(true);
    await editor.runCommand('Precis: Delete workspace index');
    await expect(editor.notification('has been deleted')).toBeVisible();
    expect(existsSync(indexDirectory)).toBe(false);
    const report = await executeScriptCommand(editor, 'precis.research', {
      topic: 'ferry',
      depth: 'excerpts',
      source: 'workspace',
    });
    expect(report.sources).toHaveLength(2);
  });
});
