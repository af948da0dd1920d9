import { createUrlSettings } from '../support/editor.ts';
import { QUIET_SETTINGS } from '../support/editor/profile.ts';
import { python } from '../support/tools.ts';
import { expect, test } from './fixtures.ts';
import { followReadme, readTutorialSettings, runTutorialTool, typeUserSettings } from './newUser.ts';
import { runApprovedResearch, CITED_TEXT, getPanelButton, showSidebar } from './steps.ts';

test('a new user follows the README, the tutorial and the tour, with everything in User settings', async ({
  newEditor,
  claude,
  wiki,
}) => {
  const editor = await newEditor();
  await typeUserSettings(
    editor,
    { ...QUIET_SETTINGS, ...createUrlSettings(claude, wiki) },
    await readTutorialSettings(),
  );
  await expect
    .poll(() => editor.evaluate((vscode) => vscode.workspace.getConfiguration('precis.servers').has('summarizer')))
    .toBe(true);
  await followReadme(editor, claude);
  await runTutorialTool(editor, claude, 'summarizer');
  if (python) await runTutorialTool(editor, claude, 'summarizer-py');

  await editor.execute('precis.openTour');
  const tour = editor.page.locator('.gettingStartedDetailsContent');
  await tour.getByText('Give Wikipedia a contact').click();
  await tour.getByRole('button', { name: 'Set a Contact' }).click();
  const contactInput = editor.page.locator('[data-key="precis.wikipedia.contact"] input');
  await contactInput.fill('ada@example.org');
  await contactInput.press('Tab');
  await expect(tour.locator('[data-done-step-id$=contact]')).toHaveClass(/complete/);
  await editor.execute('precis.research', { topic: 'Phobos', depth: 'excerpts' });
  expect(JSON.stringify(wiki.requests.at(-1))).toContain('ada@example.org');
});

test('in French, the welcome views lead to the tour and to a report', async ({ newEditor, claude }) => {
  const editor = await newEditor({ locale: 'fr', settings: { 'precis.research.language': 'en' } });
  await showSidebar(editor);
  await editor.view('Rapports').getByText('Suivez le guide').click();
  const tour = editor.page.locator('.gettingStartedDetailsContent');
  await expect(tour).toContainText(/Définir votre clé.*Indiquer un contact.*Rechercher un sujet.*Ajouter un serveur/s);
  await tour.getByRole('button', { name: 'Définir la clé d’API Anthropic' }).click();
  await editor.typePassword(claude.apiKey);
  await expect(tour.locator('[data-done-step-id$=key]')).toHaveClass(/complete/);

  claude.script({ reply: CITED_TEXT });
  await editor.view('Rapports').getByRole('button', { name: 'Rechercher un sujet' }).last().click();
  await editor.type('Mars', /Wikipedia · .*anglais · .*Bref/);
  await editor.pressButton('Autoriser', 'veut envoyer des invites');
  await expect(editor.panel().locator('body')).toContainText(/jetons en entrée.*Vérification des citations/s);
  await expect(getPanelButton(editor, 'Copier en Markdown')).toBeVisible();
});

test('a selection’s context menu offers the research', async ({ editor }) => {
  await editor.evaluate(async (vscode) => {
    const document = await vscode.workspace.openTextDocument({ content: 'Olympus Mons' });
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(0, 0, 0, 12) });
  });
  await editor.page.keyboard.press('Shift+F10');
  await editor.page.getByRole('menuitem', { name: 'Research topic' }).hover();
  await editor.page.keyboard.press('Enter');
  await expect(editor.quickInput.locator('input.input')).toHaveValue('Olympus Mons');
  await editor.page.keyboard.press('Escape');
  await editor.execute('workbench.action.revertAndCloseActiveEditor');
});

test('the find widget finds a report’s text', async ({ editor, claude }) => {
  claude.script({ reply: CITED_TEXT });
  await runApprovedResearch(editor, { topic: 'Phobos' });
  await editor.panel().locator('article').click();
  await editor.page.keyboard.press('Control+f');
  await editor.page.locator('.simple-find-part.visible input').fill('mock text');
  await editor.page.keyboard.press('Enter');
  await expect
    .poll(() =>
      editor
        .panel()
        .locator('body')
        .evaluate(() => String(getSelection())),
    )
    .toBe('mock text');
});
