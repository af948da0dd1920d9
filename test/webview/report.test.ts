import { expect } from 'vitest';
import {
  createDeepReport,
  HOSTILE,
  createReport,
  createReportFilledWith,
  createSection,
  createWorkspaceReport,
} from '../report/samples.ts';
import { expectPage, test } from './fixture.ts';
import { GALLERY, createReportPage, createResultPage, createDraftPage } from './states.ts';

const createPageWithDraft = (markdown: string) =>
  createDraftPage(createReport({ sections: [createSection(markdown)] }));

test('a citation shows its passage on hover, and links to its section', async ({ harness }) => {
  const { page } = harness;
  await harness.open(createReportPage());
  const citation = page.getByRole('link', { name: '[2] Tide › Cycles › Highs & lows' });
  await citation.hover();
  const card = page.getByRole('tooltip');
  await expectPage(card).toContainText('high twice a day');
  await card.hover();
  for (const link of [citation, card.getByRole('link')]) {
    await expectPage(link).toHaveAttribute('href', 'https://wiki.test/wiki/Tide#Highs_%26_lows');
  }
  await page.mouse.move(0, 0);
  await expectPage(card).toBeHidden();
});

test('the keyboard reaches each card, and Escape closes it', async ({ harness }) => {
  const { page } = harness;
  await harness.open(createReportPage({ toolbar: [] }));
  await page.keyboard.press('Tab');
  await expectPage(page.locator(':focus')).toHaveAccessibleDescription(/the Moon and the Sun pull on it/);
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press('Tab');
  await expectPage(page.getByRole('tooltip')).toHaveText(/not found in the cited passages: 19\..*not of truth/);
  await page.keyboard.press('Escape');
  await expectPage(page.getByRole('tooltip')).toBeHidden();
});

test('a long passage’s card stays in a small window and scrolls by keyboard', async ({ harness }) => {
  const { page } = harness;
  const passages = [{ number: 1, source: 0, section: [], text: 'Water moves. '.repeat(300) }];
  await harness.open({ page: 'summary', report: createReport({ passages }) });
  await page.setViewportSize({ width: 260, height: 300 });
  await page.locator('.citation').first().focus();
  await expectPage(page.getByRole('tooltip')).toBeInViewport({ ratio: 1 });
  await page.keyboard.press('ArrowDown');
  expect(await page.getByRole('tooltip').evaluate((card) => card.scrollTop)).toBeGreaterThan(0);
});

test('a workspace citation asks the editor to open its file', async ({ harness }) => {
  await harness.open(createReportPage({ report: createWorkspaceReport() }));
  await harness.page.getByRole('button', { name: '[1] docs/release.md:12' }).press('Enter');
  await harness.page.getByRole('button', { name: 'docs/release.md', exact: true }).click();
  expect(await harness.sent()).toEqual([
    { type: 'openSource', source: 0, passage: 1 },
    { type: 'openSource', source: 0 },
  ]);
});

test('a report shows its flags, sources, licence and cost', async ({ harness }) => {
  await harness.open(createReportPage());
  const text = await harness.page.locator('main').innerText();
  for (const expected of ['mock-model', '3,412 tokens in, 388 out', '$0.011', 'Sentences flagged: 1.']) {
    expect(text).toContain(expected);
  }
  expect(text).toContain('revision 1201, read 2027-01-02 · CC BY-SA 4.0');
  expect((await harness.page.locator('.flagged').allInnerTexts()).join('')).toBe('The largest range is 19 metres .');
});

test('hostile text is shown as text on every page', async ({ harness }) => {
  const hostile = createReportFilledWith(HOSTILE);
  for (const state of [
    createReportPage({ title: HOSTILE, report: hostile, banners: [{ tone: 'error', message: HOSTILE, actions: [] }] }),
    createReportPage({ report: { ...hostile, kind: 'text' } }),
    { page: 'summary', report: hostile } as const,
    createResultPage({ blocks: [{ type: 'text', text: HOSTILE }] }),
  ]) {
    await harness.open(state);
    if (state.page === 'result') await harness.page.getByLabel('Show text as Markdown').check();
    await expectPage(harness.page.locator('.prose')).toContainText('<script>alert(1)</script>');
    await expectPage(harness.page.locator('main :is(img, script, a:not([href^="https://wiki.test/"]))')).toHaveCount(0);
  }
});

test('a draft shows no marker without a passage, and none half written', async ({ harness }) => {
  const article = harness.page.locator('article');
  await harness.open(createPageWithDraft('High [9]. Low [1]. Slack [2'));
  await expectPage(article).toHaveText('High. Low [1]. Slack');
  const passages = [...createReport().passages, { number: 9, source: 0, section: [], text: 'Late.' }];
  await harness.show(
    createDraftPage(createReport({ passages, sections: [createSection('High [9]. Low [1]. Slack [2')] })),
  );
  await expectPage(article).toHaveText('High [9]. Low [1]. Slack');
  await harness.page.getByRole('button', { name: 'Cancel' }).press('Enter');
  expect(await harness.sent()).toEqual([{ type: 'act', action: 'cancel' }]);
});

test('a stream is rendered once per frame, keeps the focus, and is not announced', async ({ harness }) => {
  const { page } = harness;
  await harness.open(createPageWithDraft('First [1].\n\nThen'));
  await page.locator('.citation').focus();
  const states = Array.from({ length: 200 }, (_, count) =>
    createPageWithDraft(`First [1].\n\nThen${' more'.repeat(count + 1)}`),
  );
  const counts = await page.evaluate(async (all) => {
    const seen = { redraws: 0, announcements: 0 };
    const everything = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => seen.redraws++).observe(document.querySelector('article')!, everything);
    new MutationObserver(() => seen.announcements++).observe(document.querySelector('[role=status]')!, everything);
    for (const [index, state] of all.entries()) {
      dispatchEvent(new MessageEvent('message', { data: { type: 'state', state } }));
      await (index % 20 === 19 ? new Promise(requestAnimationFrame) : Promise.resolve());
    }
    return seen;
  }, states);
  expect(counts).toEqual({ redraws: 10, announcements: 0 });
  await expectPage(page.locator('.citation')).toBeFocused();
  await expectPage(page.locator('article')).toContainText(' more'.repeat(200));
  await expectPage(page.getByRole('status')).toHaveText('Writing');
  await harness.show(createReportPage());
  await expectPage(page.getByRole('status')).toHaveText('The report is ready.');
});

test('a follow-up keeps its text through an error and a hidden tab, until it is answered', async ({ harness }) => {
  const box = harness.page.getByRole('textbox', { name: 'Ask a follow-up question' });
  await harness.open(createReportPage());
  await box.press('Enter');
  await box.fill(' Why? ');
  await box.press('Enter');
  expect(await harness.sent()).toEqual([{ type: 'followUp', question: 'Why?' }]);

  const answered = createReport({
    sections: [...createReport().sections, createSection('So [1].', {}, { role: 'followUp', heading: 'Why?' })],
  });
  await harness.show(createDraftPage(answered, { report: createReport() }));
  await expectPage(box).not.toBeEditable();
  await harness.reopen(createReportPage({ banners: [{ tone: 'error', message: 'Overloaded.', actions: [] }] }));
  await expectPage(box).toHaveValue(' Why? ');
  await expectPage(harness.page.getByRole('alert')).toBeInViewport();
  expect(await harness.page.evaluate('acquireVsCodeApi().getState()')).toMatchObject({ id: 'tides' });

  await harness.show(createReportPage({ report: answered }));
  await expectPage(box).toHaveValue('');
});

test('a new question stays in the box when the failed one before it is answered', async ({ harness }) => {
  const box = harness.page.getByRole('textbox', { name: 'Ask a follow-up question' });
  await harness.open(createReportPage());
  await box.fill('Why?');
  await box.press('Enter');
  await harness.show(createReportPage({ banners: [{ tone: 'error', message: 'Overloaded.', actions: [] }] }));
  const otherAnswer = createSection('From another window [1].', {}, { role: 'followUp', heading: 'How?' });
  await harness.show(
    createReportPage({ report: createReport({ sections: [...createReport().sections, otherAnswer] }) }),
  );
  await expectPage(harness.page.locator('.follow-up-answer')).toContainText('From another window');
  await expectPage(box).toHaveValue('Why?');
  await box.fill('And when?');
  const answered = createReport({
    sections: [...createReport().sections, createSection('So [1].', {}, { role: 'followUp', heading: 'Why?' })],
  });
  await harness.show(createReportPage({ report: answered }));
  await expectPage(harness.page.locator('.follow-up-answer')).toBeVisible();
  await expectPage(box).toHaveValue('And when?');
});

test('only a long report has an outline, which leads to its sections', async ({ harness }) => {
  const { page } = harness;
  await harness.open(createReportPage());
  await expectPage(page.getByRole('navigation')).toHaveCount(0);
  const text = 'The sea rises and falls twice a day [1][2]. '.repeat(40);
  const sections = Array.from({ length: 100 }, (_, at) =>
    createSection(text, {}, { role: 'body', heading: `Part ${at}` }),
  );
  await harness.show(createReportPage({ report: createReport({ sections }) }));
  const entry = page.locator('nav a', { hasText: 'Part 70' });
  await entry.press('Enter');
  await expectPage(page.locator(':focus')).toHaveText('Part 70');
  await expectPage(page.locator(':focus')).toBeInViewport();
  await expectPage(entry).toHaveAttribute('aria-current', 'location');
});

test('excerpts are labelled, and Arabic is right-to-left', async ({ harness }) => {
  await harness.open(GALLERY.excerpts);
  await expectPage(harness.page.getByText('These are excerpts, not a summary')).toBeVisible();
  await expectPage(harness.page.locator('article p')).toHaveCSS('direction', 'rtl');
});

test('the sidebar shows the lead alone, in the editor’s language', async ({ harness }) => {
  const bundle = { 'Open Report': 'Ouvrir le rapport', '{0} tokens in, {1} out': '{0} jetons lus, {1} écrits' };
  await harness.open({ page: 'summary', report: createDeepReport() }, { language: 'fr', bundle });
  await expectPage(harness.page.locator('article')).toHaveText(/^Tides are .* metres \[3\]\.$/);
  await expectPage(harness.page.locator('.facts')).toContainText('3 412 jetons lus, 388 écrits');
  await harness.page.getByRole('button', { name: 'Ouvrir le rapport' }).click();
  expect(await harness.sent()).toEqual([{ type: 'act', action: 'open' }]);
});

test('a tool’s result shows each kind of block, and its text as Markdown on request', async ({ harness }) => {
  const { page } = harness;
  const json = String.raw`{"path": "C:\\a_b_\\*c*"}`;
  await harness.open(createResultPage({ blocks: [...createResultPage().blocks, { type: 'text', text: json }] }));
  await expectPage(page.locator('main')).toContainText('**noon**');
  await expectPage(page.getByRole('img')).toHaveJSProperty('naturalWidth', 96);
  for (const expected of ['hour,mm', '"rain": true', json])
    await expectPage(page.locator('main')).toContainText(expected);
  await page.getByLabel('Show text as Markdown').check();
  await expectPage(page.locator('.prose')).toContainText('Drizzle until noon [1].');
  await page.getByRole('button', { name: 'Show Request' }).click();
  expect(await harness.sent()).toEqual([{ type: 'act', action: 'r1' }]);
});
