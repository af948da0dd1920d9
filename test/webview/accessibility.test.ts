import axe from 'axe-core';
import { expect } from 'vitest';
import { renderReportHtml } from '../../src/report/render/exportHtml.ts';
import { createDeepReport } from '../report/samples.ts';
import { test } from './fixture.ts';
import { type PageHarness, THEMES } from './harness.ts';
import { GALLERY } from './states.ts';

async function findViolations({ page }: PageHarness, options: axe.RunOptions = {}) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const run = `axe.run(${JSON.stringify({ ...options, preload: false })}).then((result) => result.violations)`;
  const found = await page.evaluate<axe.Result[]>(run);
  return found.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

for (const [name, state] of Object.entries(GALLERY)) {
  test(`${name}: axe finds nothing in any theme, and it fits a narrow window`, async ({ harness }) => {
    const { page } = harness;
    await harness.open(state);
    if (name === 'report') await page.locator('.citation').first().focus();
    expect(await findViolations(harness)).toEqual([]);
    // A theme changes only colours, so only the rules about colour are run again.
    for (const theme of THEMES) {
      await harness.setTheme(theme);
      expect(await findViolations(harness, { runOnly: ['color-contrast', 'link-in-text-block'] }), theme).toEqual([]);
    }
    await page.setViewportSize({ width: 240, height: 600 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(240);
  });
}

test('the HTML export is styled under its own policy, and axe finds nothing in it', async ({ harness }) => {
  const { page } = harness;
  await page.goto('about:blank');
  await page.setContent(renderReportHtml(createDeepReport()));
  expect(await page.locator('main').evaluate((main) => getComputedStyle(main).maxWidth)).toBe('704px');
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await findViolations(harness), colorScheme).toEqual([]);
  }
});
