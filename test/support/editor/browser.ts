import { chromium as playwright } from '@playwright/test';
import { findChromium } from '../tools.ts';

/** A page in a headless browser that can reach loopback and nothing else. */
export async function openPage(viewport = { width: 1400, height: 900 }) {
  const browser = await playwright.launch({
    executablePath: findChromium(),
    args: ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1'],
  });
  const context = await browser.newContext({ viewport, permissions: ['clipboard-read', 'clipboard-write'] });
  context.setDefaultTimeout(30_000);
  return { browser, page: await context.newPage() };
}
