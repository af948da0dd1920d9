// The bundler rewrites each `import()`, so tests of the source cannot show that the package loads its target.
import { copyFile, readFile } from 'node:fs/promises';
import path from 'node:path';
import { LAZY_IMPORTS } from '../package/lazyImports.ts';
import { createEverythingEntry, createScriptedEntry } from '../support/servers/entries.ts';
import { listen, createModernHttpHandler } from '../support/servers/http.ts';
import { expect, test } from './fixtures.ts';
import {
  runApprovedResearch,
  CITED_TEXT,
  readClipboard,
  createExampleServerEntry,
  getPanelButton,
  executeScriptCommand,
} from './steps.ts';

test('every lazily imported part loads from the package, and works', async ({ newEditor, claude }) => {
  const remote = await listen(createModernHttpHandler());
  const servers = {
    local: { ...createScriptedEntry(), envFile: '.env' },
    remote: { url: `${remote.origin}/mcp` },
    everything: createEverythingEntry(),
    example: createExampleServerEntry(),
    papers: {
      command: process.execPath,
      args: [path.join(import.meta.dirname, '../support/servers/searchServer.mjs')],
      env: { CALL_LOG: test.info().outputPath('calls.jsonl') },
    },
  };
  const editor = await newEditor({
    files: { '.env': 'GREETING="from the file"' },
    settings: { 'precis.servers': servers },
  });
  const callTool = async (server: string, tool: string, args = {}) =>
    JSON.parse((await editor.execute('precis.runTool', { server, tool, arguments: args })).content[0].text);

  const steps: Record<keyof typeof LAZY_IMPORTS, () => Promise<void>> = {
    async setApiKey() {
      await editor.enterApiKey(claude.apiKey);
    },
    async startWithEnvFile() {
      expect((await callTool('local', 'about')).env.GREETING).toBe('from the file');
    },
    async callRemoteServer() {
      expect(await callTool('remote', 'about')).toHaveProperty('pid');
    },
    async answerElicitation() {
      const requestedSchema = { type: 'object', properties: { count: { type: 'integer', default: 2 } } };
      const answer = callTool('local', 'ask', {
        method: 'elicitation/create',
        params: { message: 'How many?', requestedSchema },
      });
      await editor.pressButton('Answer…');
      await editor.pick('Send');
      expect(await answer).toEqual({ action: 'accept', content: { count: 2 } });
    },
    async readResourceTemplate() {
      const primitive = { name: 'text', uriTemplate: 'demo://resource/dynamic/text/{resourceId}' };
      const result = editor.execute('precis.readResource', { kind: 'templates', server: 'everything', primitive });
      await editor.type('7', 'resourceId');
      expect((await result).content[0].resource.text).toContain('Resource 7');
    },
    async reviewSampling() {
      const result = executeScriptCommand(editor, 'precis.runTool', {
        server: 'example',
        tool: 'summarize',
        arguments: { text: 'Cats purr' },
      });
      await editor.pressButton('Review');
      await expect(editor.tab('Review: example')).toBeVisible();
      await editor.execute('precis.allowRequest');
      expect((await result).content[0].text).toContain('mock');
    },
    async research() {
      claude.script({ reply: CITED_TEXT });
      await runApprovedResearch(editor, { topic: 'Mars' });
      await expect(editor.panel().locator('article')).toContainText('about Mars');
    },
    async renameReport() {
      await getPanelButton(editor, 'Rename…').click();
      await editor.type('Planet', 'Rename Report');
      await expect(editor.tab('Planet')).toBeVisible();
    },
    async exportReport() {
      await getPanelButton(editor, 'Copy as Markdown').click();
      await expect.poll(() => readClipboard(editor)).toContain('# Planet');
      await getPanelButton(editor, 'Export…').click();
      await editor.pick('HTML');
      await expect(editor.quickInput.locator('input.input')).toHaveValue(/Planet\.html$/);
      await editor.quickInput.getByRole('button', { name: 'OK' }).click();
      await expect(editor.notification('exported')).toBeVisible();
      expect(await readFile(path.join(editor.workspace, 'Planet.html'), 'utf8')).toContain('about Mars');
    },
    async researchWorkspace() {
      const fixtures = path.join(import.meta.dirname, '../research-server/parsers/fixtures');
      const include = ['lease.docx', 'lease.htm', 'lease.pdf'];
      for (const name of include) {
        await copyFile(path.join(fixtures, name.replace('.htm', '.htm.txt')), path.join(editor.workspace, name));
        const request = { topic: 'notice period', source: 'workspace', depth: 'excerpts', include: [name] };
        const { sources, passages } = await editor.execute('precis.research', request);
        expect(sources).toMatchObject([{ title: name }]);
        expect(passages.map(({ text }) => text).join(' ')).toContain('three months');
      }
    },
    async researchToolSource() {
      const added = editor.execute('precis.addResearchSource');
      await editor.pick('papers');
      await editor.pick('search_papers');
      await editor.pick('The keywords');
      await editor.type('Papers', 'The name of the source');
      await added;
      const request = { topic: 'Quillon tide', source: 'Papers', depth: 'excerpts' };
      const { passages } = await editor.execute('precis.research', request);
      expect(passages.map(({ text }) => text).join(' ')).toContain('6 metres');
    },
  };
  try {
    expect(Object.keys(steps)).toEqual(Object.keys(LAZY_IMPORTS));
    for (const [name, runStep] of Object.entries(steps)) await test.step(name, runStep);
  } finally {
    remote.close();
  }

  // The parts that no step loaded are the dependencies' own lazy imports. They must at least load.
  const unusedParts = await editor.evaluate((vscode) => {
    const { extensionUri } = vscode.extensions.getExtension('precis.precis')!;
    const directory = vscode.Uri.joinPath(extensionUri, 'dist/parts').fsPath;
    const resolvePart = (name: string) => require('node:path').join(directory, name);
    const names: string[] = require('node:fs').readdirSync(directory);
    const unused = names.filter((name) => !(resolvePart(name) in require.cache));
    for (const name of unused) require(resolvePart(name));
    return unused;
  });
  const targetNames = Object.values(LAZY_IMPORTS)
    .flat()
    .map((target) => path.parse(target).name);
  expect(unusedParts.filter((part) => targetNames.some((name) => part.startsWith(`${name}-`)))).toEqual([]);
});
