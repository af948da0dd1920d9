// The real bundle in a real browser, on a loopback page under the policy that the editor gives it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import type { Page } from '@playwright/test';
import * as esbuild from 'esbuild';
import type { PageMessage, PageState, HostMessage } from '../../src/webview/messages.ts';
import { openPage } from '../support/editor/browser.ts';
import { projectRoot } from '../support/tools.ts';
import captured from './themes.json' with { type: 'json' };

export type ThemeName = keyof typeof captured.themes;
export const THEMES = Object.keys(captured.themes) as ThemeName[];

const POLICY = `default-src 'none'; script-src 'nonce-test'; style-src 'self'; font-src 'self'; img-src data:; media-src data:; base-uri 'none'; form-action 'none'`;
const SHELL = `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Precis</title>
<meta http-equiv="Content-Security-Policy" content="${POLICY}"><link rel="icon" href="data:,">
<link rel="stylesheet" href="webview.css"></head>
<body><div id="root"></div><script nonce="test" src="webview.js"></script></body></html>`;

async function serveBundle() {
  const { outputFiles } = await esbuild.build({
    entryPoints: { webview: path.join(projectRoot, 'src/webview/main.tsx') },
    bundle: true,
    minify: true,
    loader: { '.ttf': 'file' },
    outdir: 'unwritten',
    write: false,
  });
  const server = createServer((request, response) => {
    const name = new URL(request.url!, 'http://127.0.0.1').pathname.slice(1);
    response.setHeader('content-type', name.endsWith('.css') ? 'text/css' : name ? 'text/javascript' : 'text/html');
    response.end(outputFiles.find((file) => path.basename(file.path) === name)?.contents ?? SHELL);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}

/** The editor's side of a webview. Its state outlives a reload, as the editor's outlives a hidden tab. */
function installEditorApi() {
  const sent: unknown[] = [];
  Object.assign(globalThis, {
    sent,
    acquireVsCodeApi: () => ({
      postMessage: (message: unknown) => sent.push(JSON.parse(JSON.stringify(message))),
      getState: () => JSON.parse(sessionStorage.getItem('state') ?? 'null') ?? undefined,
      setState: (state: unknown) => sessionStorage.setItem('state', JSON.stringify(state)),
    }),
  });
}

function applyTheme(page: Page, theme: ThemeName) {
  return page.evaluate(({ bodyClass, variables }) => {
    const { style } = document.documentElement;
    style.cssText = 'background: var(--vscode-editor-background)';
    for (const [name, value] of Object.entries(variables)) style.setProperty(name, value);
    document.body.className = bodyClass;
  }, captured.themes[theme]);
}

export type PageHarness = Awaited<ReturnType<typeof openHarness>>;

export async function openHarness() {
  const { server, url } = await serveBundle();
  const { browser, page } = await openPage();
  /** Exceptions, CSP violations, and requests to other origins. */
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || errors.push(request.url()));
  await page.addInitScript(installEditorApi);

  /** Resolves once the page has rendered it. */
  const post = (message: HostMessage) =>
    page.evaluate(async (data) => {
      dispatchEvent(new MessageEvent('message', { data: JSON.parse(data) }));
      await new Promise(requestAnimationFrame);
    }, JSON.stringify(message));
  const show = (state: PageState) => post({ type: 'state', state });

  /** As when a hidden tab is shown again. */
  async function reopen(state: PageState, locale = { language: 'en', bundle: {} }) {
    await page.goto(url);
    await applyTheme(page, 'Dark Modern');
    await post({ type: 'locale', ...locale });
    await show(state);
  }

  return {
    page,
    errors,
    show,
    reopen,
    async open(...args: Parameters<typeof reopen>) {
      if (page.url().startsWith(url)) await page.evaluate(() => sessionStorage.clear());
      await page.setViewportSize({ width: 1100, height: 800 });
      await page.mouse.move(0, 0);
      await reopen(...args);
    },
    setTheme: (theme: ThemeName) => applyTheme(page, theme),
    /** All that the page has sent since it said that it was ready. */
    sent: () => page.evaluate<PageMessage[]>('sent.slice(1)'),
    async close() {
      await browser.close();
      server.close();
    },
  };
}
