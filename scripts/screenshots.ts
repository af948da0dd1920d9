// Captures docs/images from the installed package. The model is a mock, and each caption says so.
import path from 'node:path';
import { serveMockClaude } from '../test/support/claude.ts';
import { MODELS } from '../test/support/claude/models.ts';
import { DEFAULT_TEXT, getPromptText } from '../test/support/claude/reply.ts';
import { createUrlSettings, startEditor } from '../test/support/editor.ts';
import { projectRoot } from '../test/support/tools.ts';
import { startWiki } from '../test/support/wiki.ts';
import { installChromium, installCodeServer } from './install.ts';

const CAPTION = 'Answers and costs here come from a test mock, not from Claude. Text: Wikipedia, CC BY-SA 4.0';
const MOCK_MODEL_ID = 'mock';

/** The first sentence under each of the prompt's first headings, with its citation. */
function quotePassages(prompt: string): string {
  const sentences = [...prompt.matchAll(/^\[(\d+)\] ([A-Z][^:|\n[\]()]{50,220}?[a-z]{2})\. /gm)].map(
    ([, number, sentence]) => `${sentence} [${number}].`,
  );
  return [0, 3, 6]
    .map((start) => sentences.slice(start, start + 3).join(' '))
    .join('\n\n')
    .trim();
}

installCodeServer();
await installChromium();
const models = [...MODELS, ...MODELS.slice(0, 1).map((model) => ({ ...model, id: MOCK_MODEL_ID }))];
const [claude, wiki] = await Promise.all([serveMockClaude({ models }), startWiki()]);
claude.setReply((body) => quotePassages(getPromptText(body)) || DEFAULT_TEXT);
const everything = path.join(projectRoot, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const editor = await startEditor({
  viewport: { width: 1280, height: 800 },
  settings: {
    ...createUrlSettings(claude, wiki),
    'precis.servers': { everything: { command: 'node', args: [everything] } },
    'workbench.colorTheme': 'Default Dark Modern',
    'window.title': CAPTION,
    'window.commandCenter': false,
    'precis.claude.model': MOCK_MODEL_ID,
  },
});

async function captureScreenshot(name: string): Promise<void> {
  await editor.execute('notifications.clearAll');
  await editor.page.waitForTimeout(1000);
  await editor.screenshot(path.join(projectRoot, `docs/images/${name}.png`));
}

async function toggleViews(...names: string[]): Promise<void> {
  for (const name of names) await editor.view(name).locator('.pane-header .title').click();
}

try {
  await editor.enterApiKey(claude.apiKey);
  await editor.execute('precis.research', { topic: 'Cat', depth: 'excerpts' });
  await editor.execute('workbench.action.closeAllEditors');
  await editor.execute('precis.reports.focus');
  await toggleViews('Servers');
  await Promise.all([editor.execute('precis.research', { topic: 'Mars' }), editor.pressButton('Allow')]);
  await editor.treeItem('Reports', 'Mars').click();
  await editor.panel().locator('article a').nth(6).hover();
  await captureScreenshot('report');

  await editor.execute('workbench.action.closeAllEditors');
  await toggleViews('Servers', 'Reports', 'Summary');
  const called = editor.execute('precis.runTool', { server: 'everything' });
  await editor.type('sampling-request', 'echo');
  await editor.pick('Run');
  await editor.type('Which planet is red?', /prompt to send/i);
  await Promise.all([called, editor.pressButton('Allow')]);
  await toggleViews('Sampling');
  await editor.treeItem('Servers', 'everything').locator('.monaco-tl-twistie').click();
  await editor.treeItem('Servers', /^Tools/).click();
  await captureScreenshot('servers');

  // Nothing is answered here, so the model and its price can be the real ones.
  await editor.setSettings({ 'precis.claude.model': 'auto' });
  await editor.execute('workbench.action.closeAllEditors');
  await toggleViews('Servers', 'Sampling', 'Reports');
  void editor.execute('precis.research', { topic: 'Cat' });
  await editor.pressButton('Review');
  await editor.panel().getByRole('checkbox').waitFor();
  await captureScreenshot('review');
} finally {
  await editor.close();
  await Promise.all([claude.close(), wiki.close()]);
}
