// Builds the last commit from a clone, deletes the clone, and does the main job in the oldest and the newest editor.
import { mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect as defaultExpect } from '@playwright/test';
import { installChromium, installCodeServer } from '../../scripts/install.ts';
import { runOrFail } from '../../scripts/run.ts';
import { serveMockClaude } from '../support/claude.ts';
import { createUrlSettings, startEditor } from '../support/editor.ts';
import { CODE_SERVER_VERSION, projectRoot } from '../support/tools.ts';
import { startWiki } from '../support/wiki.ts';

const VERSIONS = [CODE_SERVER_VERSION, '4.109.2'];
const SUMMARY = 'Mars is the fourth planet from the Sun';
const expect = defaultExpect.configure({ timeout: 60_000 });

for (const version of VERSIONS) installCodeServer(version);
await installChromium();

const folder = await mkdtemp(path.join(tmpdir(), 'precis-clone-'));
const clone = path.join(folder, 'clone');
const vsix = path.join(folder, 'precis.vsix');
runOrFail('git', ['clone', '--quiet', pathToFileURL(projectRoot).href, clone]);
runOrFail('npm', ['ci', '--no-audit', '--no-fund'], clone);
runOrFail('npm', ['run', 'package'], clone);
await rename(path.join(clone, 'precis.vsix'), vsix);
await rm(clone, { recursive: true });

const [claude, wiki] = await Promise.all([serveMockClaude(), startWiki()]);
claude.setReply(() => `${SUMMARY} [1].`);
try {
  for (const version of VERSIONS) {
    const editor = await startEditor({ vsix, version, settings: createUrlSettings(claude, wiki) });
    try {
      await editor.runCommand('Precis: Research topic');
      await editor.type('Mars', /research/i);
      await editor.typePassword(claude.apiKey);
      await editor.pressButton('Allow');
      await expect(editor.panel().locator('body')).toContainText(SUMMARY);
      await editor.execute('precis.reports.focus');
      await expect(editor.treeItem('Reports', 'Mars')).toBeVisible();
      await expect(editor.sidebarPage().locator('body')).toContainText(SUMMARY);
      console.log(
        `✓ A cited report, in the panel and the sidebar, on VS Code ${await editor.evaluate((vscode) => vscode.version)}`,
      );
    } finally {
      await editor.close();
    }
  }
} finally {
  await Promise.all([claude.close(), wiki.close(), rm(folder, { recursive: true })]);
}
