import { getPromptText } from '../support/claude/reply.ts';
import { expect, test } from './fixtures.ts';
import { createGate, executeScriptCommand, getPanelButton } from './steps.ts';

const DEEP_REQUEST = { topic: 'Mars', depth: 'deep' };
const PLAN = JSON.stringify({
  sections: ['Moons', 'Climate', 'Soil'].map((heading) => ({ heading, search: `Mars ${heading}` })),
});

test.beforeEach(({ editor: _, claude }) => {
  claude.setReply((body) => `A mock section [${/^\[(\d+)\]/m.exec(getPromptText(body))?.[1]}].`);
});

test('one Allow covers a deep report, and a follow-up needs its own', async ({ editor, claude }, info) => {
  claude.script({ reply: PLAN });
  const report = executeScriptCommand(editor, 'precis.research', DEEP_REQUEST);
  await expect(editor.notification()).toContainText(
    /Haiku.*Sonnet.*at most \$0\.\d\d in all\. Steps: plan the report, write up to 6 sections.*Wikipedia\. Topic: Mars\./,
  );
  await expect(editor.notification()).not.toContainText('You plan');
  await expect(getPanelButton(editor, 'Allow')).toBeVisible();
  await editor.screenshot(info.outputPath('deep.png'));
  await editor.pressButton('Allow');
  expect((await report).sections).toHaveLength(4);
  expect(claude.requests).toHaveLength(5);

  await editor.panel().locator('.follow-up textarea').fill('How high is Olympus Mons?');
  await editor.panel().locator('.follow-up textarea').press('Enter');
  await expect(editor.notification('answer the follow-up')).toBeVisible();
  await editor.screenshot(info.outputPath('followUp.png'));
  await editor.pressButton('Deny');
  await expect(editor.panel().locator('.foot .banner')).toContainText('denied');
  expect(claude.requests).toHaveLength(5);
});

test('after Review each step asks, and Cancel withdraws the approval request', async ({ editor, claude }, info) => {
  claude.script({ reply: PLAN });
  const report = executeScriptCommand(editor, 'precis.research', DEEP_REQUEST);
  await editor.pressButton('Review');
  await expect(editor.panel().locator('body')).toContainText(
    /Review before sending.*a prompt to .*Haiku.*per attempt/s,
  );
  await editor.screenshot(info.outputPath('review.png'));
  await getPanelButton(editor, 'Allow').click();
  await editor.pressButton('Allow', '3 prompts');
  await expect(editor.notification(/a prompt to .*Sonnet.*Topic: Mars/)).toBeVisible();
  await getPanelButton(editor, 'Cancel').click();
  expect((await report).sections).toHaveLength(3);
  await expect(editor.statusBar).not.toContainText('waiting');
  expect(claude.requests).toHaveLength(4);
});

test('a run that needs more than was allowed asks again', async ({ editor, claude }, info) => {
  const planning = createGate();
  claude.script({ reply: PLAN, pauseUntil: planning.opened });
  const report = executeScriptCommand(editor, 'precis.research', DEEP_REQUEST);
  await editor.pressButton('Allow');
  await editor.setSettings({ 'precis.claude.model': 'claude-opus-5-6' });
  planning.open();
  await expect(editor.notification('more than you allowed')).toContainText(/Opus.*at most \$\d\.\d\d more/);
  await editor.screenshot(info.outputPath('second.png'));
  expect(claude.requests).toHaveLength(1);
  await editor.pressButton('Allow');
  expect((await report).sections).toHaveLength(4);
});
