import * as fc from 'fast-check';
import { expect } from 'vitest';
import { countInvisible, fromEditable, toEditable } from '../../src/webview/invisible.ts';
import { splitIntoChunks } from '../../src/webview/chunks.ts';
import { expectPage, test } from './fixture.ts';
import type { PageHarness } from './harness.ts';
import { GALLERY, createRequestView, createRequestPage, toolLoop } from './states.ts';

const getQuestionBox = ({ page }: PageHarness) => page.getByRole('textbox', { name: 'Turn 1: user' });

/** Allows, and gives the last changes that went out before that. */
async function clickAllow(harness: PageHarness) {
  await harness.page.locator('.action-bar .primary').click();
  const sent = await harness.sent();
  expect(sent.at(-1)).toEqual({ type: 'act', action: 'allow' });
  return sent.findLast((message) => message.type === 'revise')?.edits;
}

test('any text comes back exactly from its editable form, and from its pieces', async () => {
  const tricky = fc.constantFrom('⟦', 'U+', '200B', '⟧', '⟦U+0041⟧', '⟦U+110000⟧', '\r', '\n', ' ', '\uD83D', '\uDE00');
  const anyText = fc.array(fc.oneof(tricky, fc.string({ unit: 'binary', maxLength: 2 })), { size: 'medium' });
  await fc.assert(
    fc.property(anyText, (parts) => {
      const text = parts.join('');
      expect(countInvisible(toEditable(text))).toBe(0);
      expect(fromEditable(toEditable(text))).toBe(text);
      expect(splitIntoChunks(text, 8).join('')).toBe(text);
      expect(splitIntoChunks(text.toWellFormed(), 8).every((piece) => piece.isWellFormed())).toBe(true);
    }),
    { seed: 20_270_102, numRuns: 1000 },
  );
});

test('everything that is sent is shown, with no character hidden', async ({ harness }) => {
  const { page } = harness;
  await harness.open(GALLERY.logged);
  const text = await page.locator('main').innerText();
  for (const expected of ['foreU+200Bcaster.U+202E', 'must call a tool', '"Brest"', 'Drizzle', 'theU+2060 weather']) {
    expect(text).toContain(expected);
  }
  for (const expected of ['"object"', 'required', '"\\nEND"', 'temperature was left out', 'Yes.']) {
    expect(text).toContain(expected);
  }
  expect(countInvisible(text)).toBe(0);
  await expectPage(page.getByRole('img')).toHaveJSProperty('naturalWidth', 96);
  await expectPage(page.getByRole('textbox')).toHaveCount(0);
  await page.getByText('The request as the server sent it').press('Enter');
  await expectPage(page.locator('main')).toContainText('"temperature": 0.2');

  await harness.open(createRequestPage([toolLoop]));
  await expectPage(page.getByRole('textbox', { name: 'System prompt' })).toHaveValue(
    'You are a fore⟦U+200B⟧caster.⟦U+202E⟧',
  );
});

test('an edit changes only what was typed', async ({ harness }) => {
  const original = 'a\r\nb\u200B ⟦U+0041⟧\u00A0\uD800';
  await harness.open(createRequestPage([createRequestView(original)]));
  await harness.page.getByRole('textbox', { name: 'System prompt' }).focus();
  await getQuestionBox(harness).press('Control+End');
  await harness.page.keyboard.insertText('\u2060!');
  await harness.page.keyboard.type('?');
  await expectPage(getQuestionBox(harness)).toHaveValue(/⟦U\+2060⟧!\?$/);
  expect(await clickAllow(harness)).toEqual({ texts: { question: `${original}\u2060!?` } });
});

test('an edit reaches the editor at once, since a tab can be hidden at any moment', async ({ harness }) => {
  await harness.open(createRequestPage([createRequestView('Rain?')]));
  const sentByThen = await getQuestionBox(harness).evaluate((box: HTMLTextAreaElement) => {
    box.value = 'Snow?';
    box.dispatchEvent(new InputEvent('input'));
    return Reflect.get(globalThis, 'sent').at(-1);
  });
  expect(sentByThen).toEqual({ type: 'revise', request: 'r1', edits: { texts: { question: 'Snow?' } } });
});

test('an edit that is taken back sends the first text again', async ({ harness }) => {
  await harness.open(createRequestPage([createRequestView('Rain?')]));
  await getQuestionBox(harness).fill('Snow?');
  await harness.show(createRequestPage([createRequestView('Snow?')]));
  await getQuestionBox(harness).fill('Rain?');
  expect(await clickAllow(harness)).toEqual({ texts: { question: 'Rain?' } });
});

test('typing survives late states, new requests, and its block being dropped as blank', async ({ harness }) => {
  await harness.open(createRequestPage([createRequestView('Rain?')]));
  await getQuestionBox(harness).fill('');
  await harness.show(
    createRequestPage([createRequestView('', { prompt: { ...createRequestView('').prompt!, turns: [] } })]),
  );
  await harness.page.keyboard.type('Sn');
  await harness.show(createRequestPage([createRequestView('S'), createRequestView('Other', { id: 'r2' })]));
  await harness.page.keyboard.type('ow');
  await expectPage(getQuestionBox(harness).first()).toHaveValue('Snow');
  expect(await clickAllow(harness)).toEqual({ texts: { question: 'Snow' } });
});

test('the model, the limit and the wish to see the answer outlive a hidden tab', async ({ harness }) => {
  const { page } = harness;
  await harness.open(createRequestPage([createRequestView('Rain?')]));
  await getQuestionBox(harness).fill('Snow?');
  await page.getByLabel('Model').selectOption('large');
  await expectPage(page.getByLabel('Model')).toHaveAccessibleDescription(/^Price unknown/);
  await page.getByLabel('Review the answer before the server gets it').press('Space');

  await harness.reopen(createRequestPage([createRequestView('Snow?', { model: 'large' })]));
  await page.getByLabel('Token limit').fill('-4');
  await expectPage(page.getByLabel('Token limit')).toHaveAccessibleDescription(
    /positive integer.*effective limit is 1000/,
  );
  await page.getByLabel('Token limit').fill('2,000');
  expect(await clickAllow(harness)).toEqual({ texts: { question: 'Snow?' }, model: 'large', maxTokens: 2000 });
  expect(await harness.sent()).toContainEqual({ type: 'reviewAnswer', enabled: true });
});

test('the answer is edited apart from the prompt', async ({ harness }) => {
  await harness.open(createRequestPage([createRequestView('Rain?')]));
  await getQuestionBox(harness).fill('Snow?');
  await clickAllow(harness);
  const answer = [{ type: 'text', text: 'Yes.', key: 'answer' }] as const;
  await harness.show(createRequestPage([createRequestView('Snow?', { answer })], { editing: 'answer' }));
  await harness.page.getByRole('textbox').fill('No.');
  expect(await clickAllow(harness)).toEqual({ texts: { answer: 'No.' } });
});

test('a megabyte can be read to its end and edited there, with the buttons in sight', async ({ harness }) => {
  const text = `${'A line of a very long prompt, as a pasted log would have.\n'.repeat(18_000)}The end`;
  await harness.open(createRequestPage([createRequestView(text)], { editing: undefined }));
  expect(await harness.page.locator('.verbatim').last().textContent()).toBe(text);

  await harness.open(createRequestPage([createRequestView(text)]));
  await harness.page.locator('textarea').last().press('Control+End');
  await harness.page.keyboard.type('!');
  await expectPage(harness.page.locator('.action-bar .primary')).toBeInViewport();
  expect((await clickAllow(harness))?.texts?.question === `${text}!`).toBe(true);
});

test('a hundred requests are listed, and each opens', async ({ harness }) => {
  const { page } = harness;
  await harness.open(
    createRequestPage(
      Array.from({ length: 100 }, (_, at) => createRequestView(`Day ${at + 1}?`, { id: `r${at + 1}` })),
    ),
  );
  await expectPage(getQuestionBox(harness)).toHaveCount(3);
  await page.locator('summary', { hasText: 'Request 100 of 100Day 100?' }).press('Enter');
  await expectPage(getQuestionBox(harness)).toHaveCount(4);
  await getQuestionBox(harness).last().fill('Never?');
  await page.getByRole('button', { name: 'Expand All' }).click();
  await expectPage(page.locator('textarea:visible')).toHaveCount(200);
  expect(await harness.sent()).toEqual([{ type: 'revise', request: 'r100', edits: { texts: { question: 'Never?' } } }]);
});
