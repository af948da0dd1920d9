import { defineConfig } from '@playwright/test';

// Workers inherit this, and two runs at once keep their screenshots apart.
process.env.PRECIS_RUN ??= String(process.pid);

export default defineConfig({
  testMatch: '*.spec.ts',
  globalSetup: './packageOnce.ts',
  outputDir: `../../test-results/${process.env.PRECIS_RUN}`,
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  // The editor can move the focus or redraw a picker late. A test that passes its retry is listed as flaky.
  retries: process.env.CI === 'true' ? 1 : 0,
  forbidOnly: process.env.CI === 'true',
  reporter: 'list',
});
