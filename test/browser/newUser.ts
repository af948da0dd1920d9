// The steps of README.md and docs/tutorial.md, through the user interface only.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { expect } from '@playwright/test';
import type { MockClaude } from '../support/claude.ts';
import type { Settings } from '../support/editor/profile.ts';
import type { Workbench } from '../support/editor/workbench.ts';
import { projectRoot, python } from '../support/tools.ts';

/** Replaces the User settings with `settings` and the JSON `properties`, in the editor. */
export async function typeUserSettings(workbench: Workbench, settings: Settings, properties = '') {
  const { page } = workbench;
  await workbench.runCommand('Preferences: Open User Settings (JSON)');
  const textEditor = page.locator('.monaco-editor[data-uri$="User/settings.json"]');
  await textEditor.click();
  const text = JSON.stringify(settings, undefined, 2).replace(/\n\}$/, () => `,\n${properties}\n}`);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  for (const shortcut of ['ControlOrMeta+a', 'ControlOrMeta+v']) await page.keyboard.press(shortcut);
  await expect(textEditor).toContainText('precis.');
  await page.keyboard.press('ControlOrMeta+s');
  await page.getByRole('button', { name: /^Close Modal Editor/ }).click();
  await expect(textEditor).toBeHidden();
}

export async function followReadme(workbench: Workbench, claude: MockClaude) {
  claude.script({ reply: 'This mock text is about Mars [1].' });
  await workbench.runCommand('Precis: Research topic');
  await workbench.type('Mars', 'Research Topic');
  await workbench.typePassword(claude.apiKey);
  await workbench.pressButton('Allow');
  await expect(workbench.panel().locator('article')).toContainText('This mock text is about Mars');
  await expect(workbench.panel().getByRole('button', { name: 'Copy as Markdown' })).toBeVisible();
}

/** The tutorial's `precis.servers` block, with the paths of this clone, of Node and of the Python that has `mcp`. */
export async function readTutorialSettings() {
  const tutorial = await readFile(path.join(projectRoot, 'docs/tutorial.md'), 'utf8');
  return /```jsonc\n(.*?)```/s
    .exec(tutorial)![1]!
    .replaceAll('/path/to/precis', projectRoot)
    .replace('"node"', JSON.stringify(process.execPath))
    .replace('"python3"', JSON.stringify(python ?? 'python3'));
}

export async function runTutorialTool(workbench: Workbench, claude: MockClaude, server: string) {
  claude.script({ reply: `A mock summary for ${server}.` });
  await workbench.runCommand('Precis: Run MCP tool');
  await workbench.quickInput.getByText(server, { exact: true }).click();
  await workbench.pick(/summarize(?!r)/);
  await workbench.type('Mars is the fourth planet.', /text/);
  await workbench.pressButton('Allow');
  await expect(workbench.panel().getByText(`A mock summary for ${server}.`).first()).toBeVisible();
}
