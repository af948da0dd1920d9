import { expect } from 'vitest';
import { renderReportMarkdown } from '../../src/report/render/exportMarkdown.ts';
import { checkReport } from '../../src/research-server/citations/checkReport.ts';
import { createReport } from '../report/samples.ts';
import { expectPage, test } from './fixture.ts';
import { createReportPage } from './states.ts';

function createCheckedReport(markdown: string) {
  const passages = [
    'Phobos orbits close to Mars. Its surface is covered with fine dust. Asaph Hall discovered it in 1877.',
    'Deimos takes thirty hours to complete one orbit around the planet.',
  ].map((text, index) => ({ number: index + 1, source: 0, section: [], text }));
  const report = createReport({ passages, sections: [{ role: 'lead', markdown, flags: [] }] });
  return { ...report, ...checkReport(report) };
}

test('each card highlights the words that match its own sentence', async ({ harness }) => {
  const report = createCheckedReport('Fine dust covers the surface [1]. Asaph Hall discovered it in 1877. [1]');
  await harness.open(createReportPage({ report }));
  const card = harness.page.getByRole('tooltip');
  for (const [index, expected] of ['surface is covered with fine dust', 'Asaph Hall discovered it in 1877'].entries()) {
    await harness.page.locator('.citation').nth(index).focus();
    await expectPage(card.locator('mark')).toHaveText([expected]);
    await expectPage(card.locator('blockquote')).toHaveText(report.passages[0].text);
  }
});

test('the page lists unchecked sentences, and an export counts them', async ({ harness }) => {
  const report = createCheckedReport('Phobos orbits close to Mars [1]. The passages do not say how it formed.');
  const expected = 'No sentence was flagged. Sentences that could not be fully checked: 1.';
  expect(renderReportMarkdown(report)).toContain(expected);
  await harness.open(createReportPage({ report }));
  await expectPage(harness.page.locator('main')).toContainText(expected);
  await harness.page.getByText('Not fully checked (1)').click();
  await expectPage(harness.page.locator('.appendix q')).toHaveText('The passages do not say how it formed.');
});

test('the passage that a wrongPassage flag names can be read', async ({ harness }) => {
  const report = createCheckedReport('Deimos takes thirty hours to complete one orbit [1].');
  await harness.open(createReportPage({ report }));
  await expectPage(harness.page.locator('.flagged-sentence')).toContainText('matches passage 2');
  await harness.page.getByText('Cited passages (2)').click();
  await expectPage(harness.page.getByText(report.passages[1].text)).toBeVisible();
});
