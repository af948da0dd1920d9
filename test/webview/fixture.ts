import { expect as expectOfPage } from '@playwright/test';
import { test as base, expect } from 'vitest';
import { getSkipReason } from '../support/tools.ts';
import { openHarness, type PageHarness } from './harness.ts';

const skipMessage = getSkipReason('chromium');

/** Assertions that wait for the page. */
export const expectPage = expectOfPage.configure({ timeout: 20_000 });

/** One browser for a file. A test fails if its page throws, breaks the policy or fetches anything. */
export const test = base.extend<{ shared: PageHarness | undefined; harness: PageHarness }>({
  shared: [
    async ({}, use) => {
      const harness = skipMessage ? undefined : await openHarness();
      await use(harness);
      await harness?.close();
    },
    { scope: 'file' },
  ],
  harness: async ({ shared, skip }, use) => {
    if (!shared) return skip(skipMessage);
    await use(shared);
    expect(shared.errors.splice(0)).toEqual([]);
  },
});
