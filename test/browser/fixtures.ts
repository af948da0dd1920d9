import { test as base, type TestInfo } from '@playwright/test';
import { type MockClaude, serveMockClaude } from '../support/claude.ts';
import { createUrlSettings, type Editor, type EditorOptions, startEditor } from '../support/editor.ts';
import { startWiki, type TestWiki } from '../support/wiki.ts';

export { expect } from '@playwright/test';

interface Shared {
  claude: MockClaude;
  wiki: TestWiki;
  sharedEditor: Editor;
}

interface PerTest {
  resetServices: void;
  /** One editor for all tests, tidied after each. It starts with the key stored, and keeps what tests store. */
  editor: Editor;
  /** Starts an editor with an empty profile and no key, for this test alone. */
  newEditor: (options?: EditorOptions) => Promise<Editor>;
}

const START = { scope: 'worker', timeout: 300_000 } as const;

async function showIfFailed(editor: Editor, info: TestInfo): Promise<void> {
  if (info.status === info.expectedStatus) return;
  const file = info.outputPath(`editor-${info.attachments.length}.png`);
  await editor.screenshot(file);
  info.attachments.push({ name: 'editor', path: file, contentType: 'image/png' });
}

export const test = base.extend<PerTest, Shared>({
  claude: [
    async ({}, use) => {
      const claude = await serveMockClaude();
      await use(claude);
      await claude.close();
    },
    START,
  ],
  wiki: [
    async ({}, use) => {
      const wiki = await startWiki();
      await use(wiki);
      await wiki.close();
    },
    START,
  ],
  sharedEditor: [
    async ({ claude, wiki }, use) => {
      const editor = await startEditor({ settings: createUrlSettings(claude, wiki) });
      await editor.enterApiKey(claude.apiKey);
      await use(editor);
      await editor.close();
    },
    START,
  ],
  resetServices: async ({ claude, wiki }, use) => {
    claude.reset();
    wiki.requests.length = 0;
    wiki.injectError(undefined);
    wiki.setLatency(0);
    await use();
  },
  editor: async ({ sharedEditor, resetServices: _ }, use, info) => {
    await use(sharedEditor);
    await showIfFailed(sharedEditor, info);
    await sharedEditor.tidy();
  },
  newEditor: async ({ claude, wiki, resetServices: _ }, use, info) => {
    const editors: Editor[] = [];
    await use(async (options = {}) => {
      const editor = await startEditor({
        ...options,
        settings: { ...createUrlSettings(claude, wiki), ...options.settings },
      });
      editors.push(editor);
      return editor;
    });
    for (const editor of editors) await showIfFailed(editor, info).finally(editor.close);
  },
});
