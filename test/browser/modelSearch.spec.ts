import { expect, test } from './fixtures.ts';
import { createGate, executeScriptCommand } from './steps.ts';

test("the panel shows the model's search while it runs, and the report lists it", async ({
  newEditor,
  claude,
  wiki,
}, info) => {
  const editor = await newEditor();
  await editor.enterApiKey(claude.apiKey);
  const preamble = createGate();
  const toolUses = ['Bjarne Stroustrup', '<b>zzz</b>'].map((query) => ({ name: 'search', input: { query } }));
  claude.script(
    { reply: { text: 'Let me search for that first.', toolUses }, pauseUntil: preamble.opened },
    { reply: 'Mars is a planet [1].' },
  );
  const result = executeScriptCommand(editor, 'precis.research', { topic: 'Mars' });
  await editor.pressButton('Allow More…');
  await editor.pick('Always');
  const page = editor.panel().locator('body');
  const activeStep = editor.panel().locator('.progress .active');
  await expect(activeStep).toContainText('Writing');
  await expect(page).not.toContainText('Let me');

  wiki.setLatency(1000);
  preamble.open();
  await expect(activeStep).toContainText('Searching again Bjarne Stroustrup');
  await expect(page).not.toContainText('Let me');
  await editor.screenshot(info.outputPath('searching.png'));
  wiki.setLatency(0);

  expect(await result).toHaveProperty('id');
  await expect(page).toContainText(/Searches by the model“Bjarne Stroustrup” \(new passages: [1-9].*“<b>zzz<\/b>”/);
  await editor.panel().getByText('Searches by the model').scrollIntoViewIfNeeded();
  await editor.screenshot(info.outputPath('report.png'));
});
