import { findAssignedHeading, getPromptText } from '../support/claude/reply.ts';
import { expect, test } from './fixtures.ts';
import {
  runApprovedResearch,
  CITED_TEXT,
  createExampleServerEntry,
  findFilesContaining,
  createGate,
  getPanelButton,
  executeScriptCommand,
  showSidebar,
  startResearch,
} from './steps.ts';

test('from install to a cited report takes the topic, the key and one Allow', async ({ newEditor, claude }) => {
  const editor = await newEditor({ files: { 'notes.md': 'Mars' } });
  const writing = createGate();
  claude.script({
    reply: `${CITED_TEXT} It claims 987654 moons [1]. The end is here [1].`,
    pauseUntil: writing.opened,
  });

  await editor.evaluate(async (vscode) => {
    const file = vscode.Uri.joinPath(vscode.workspace.workspaceFolders![0]!.uri, 'notes.md');
    await vscode.window.showTextDocument(file, { selection: new vscode.Range(0, 0, 0, 4) });
  });
  await editor.runCommand('Precis: Research topic');
  await expect(editor.quickInput.filter({ hasText: 'Research Topic' }).locator('input.input')).toHaveValue('Mars');
  await editor.page.keyboard.press('Enter');

  await editor.typePassword('sk-ant-wrong');
  await expect(editor.quickInput).toContainText('did not accept the key');
  await editor.typePassword(` ${claude.apiKey} `);

  await expect(editor.notification()).toContainText(
    /Sonnet.*at most \$0\.\d+ in all\. Steps: write a brief.*Wikipedia\. Topic: Mars\./,
  );
  await expect(editor.notification().locator('.monaco-button')).toHaveText(['Allow', 'Allow More…', 'Review', 'Deny']);
  await expect(editor.panel().locator('.progress')).toContainText(/Reading.*Mars.*Waiting for approval/s);
  expect(claude.requests).toEqual([]);
  await editor.pressButton('Allow');

  const article = editor.panel().locator('article');
  await expect(article).toContainText('This mock text');
  await expect(article).not.toContainText('The end is here');
  writing.open();
  await expect(editor.panel().locator('.flag').first()).toBeVisible();
  await expect(editor.panel().locator('body')).toContainText(/CC BY-SA|Creative Commons/);
  await expect(editor.panel().locator('body')).toContainText(/claude-sonnet.*tokens in.*\$0\.\d+/s);
  await editor.panel().locator('.citation').first().hover();
  await expect(editor.panel().locator('.card:visible a').first()).toHaveAttribute('href', /\/wiki\/Mars/);
  expect(claude.requests).toHaveLength(1);

  await showSidebar(editor);
  await editor.reload();
  await expect(article).toContainText('The end is here');
  await expect(editor.treeItem('Reports', 'Mars')).toBeVisible();
  await expect(editor.sidebarPage().locator('body')).toContainText('This mock text');
  expect(await findFilesContaining(editor.userData, claude.apiKey)).toEqual([]);

  await editor.runCommand('Precis: Remove Anthropic API key');
  await expect(editor.notification('has been removed')).toBeVisible();
  await startResearch(editor, 'Cat');
  await editor.quickInput.locator('input[type=password]').press('Escape');
  await expect(editor.panel().locator('body')).toContainText('These are excerpts');
  await expect(getPanelButton(editor, 'Set Key and Summarize')).toBeVisible();
  expect(claude.requests).toHaveLength(1);
});

test('after Deny nothing is sent, and excerpts are offered', async ({ editor, claude }) => {
  const result = executeScriptCommand(editor, 'precis.research', { topic: 'Mars' });
  await editor.pressButton('Deny');
  expect((await result).rejected).toContain('You denied');
  await getPanelButton(editor, 'Show Excerpts').click();
  await expect(editor.panel().locator('body')).toContainText('These are excerpts');
  await expect(editor.panel().locator('.citation').first()).toBeVisible();
  expect(claude.requests).toEqual([]);
});

test('an empty topic is refused in the box', async ({ editor }) => {
  await startResearch(editor, '  ');
  await expect(editor.quickInput).toContainText('The topic is empty');
});

test('the topic box’s buttons change the depth and keep the topic', async ({ editor, claude }) => {
  await editor.runCommand('Precis: Research topic');
  await editor.quickInput.filter({ hasText: 'Research Topic' }).locator('input.input').fill('Phobos');
  await editor.quickInput.getByRole('button', { name: 'Depth: Brief' }).click();
  await editor.pick('Excerpts');
  await expect(editor.quickInput).toContainText('Source: Wikipedia · Language: Automatic · Depth: Excerpts');
  await editor.page.keyboard.press('Enter');
  await expect(editor.panel().locator('article')).toContainText('Stickney');
  expect(claude.requests).toEqual([]);

  // The choice is remembered, also by the tests that share this editor.
  await editor.runCommand('Precis: Research topic');
  await editor.quickInput.getByRole('link', { name: 'Depth: Excerpts' }).click();
  await editor.pick('Brief');
  await expect(editor.quickInput).toContainText('Depth: Brief');
});

test('an ambiguous topic asks which meaning', async ({ editor }) => {
  const report = executeScriptCommand(editor, 'precis.research', { topic: 'Mercury', depth: 'excerpts' });
  await editor.pressButton('Answer…');
  await editor.pick('Mercury (element)');
  expect((await report).sources[0].title).toBe('Mercury (element)');
});

test('no results, a 403 and a 429 each name their cause and keep the topic', async ({ editor, wiki, claude }) => {
  const banner = editor.panel().locator('.banner');
  await startResearch(editor, 'Zzyzxqwv');
  await expect(banner).toContainText('Nothing was found for “Zzyzxqwv”');
  wiki.injectError({ kind: 'forbidden' });
  await getPanelButton(editor, 'Edit Topic').click();
  await expect(editor.quickInput.locator('input.input')).toHaveValue('Zzyzxqwv');
  await editor.type('Olympus Mons');
  await expect(banner).toContainText(/403.*Set a Contact/s);
  wiki.injectError({ kind: 'rateLimited' });
  await getPanelButton(editor, 'Try Again').click();
  await expect(banner).toContainText(/429.*Set a Contact/s);
  expect(claude.requests).toEqual([]);
});

test('without a network the workspace is offered, and its citations open the file at the line', async ({
  editor,
  claude,
}) => {
  const { startWiki } = await import('../support/wiki.ts');
  const gone = await startWiki();
  await gone.close();
  await editor.setSettings({ 'precis.wikipedia.url': gone.url });
  await editor.writeFiles({
    'trips/ferry.md': '# Trips\n\nTrains are fine.\n\n## Ferry\n\nThe Quillon ferry leaves at dawn.\n',
  });
  claude.setReply(
    (body) => `The Quillon ferry leaves at dawn [${/\[(\d+)\] The Quillon/.exec(getPromptText(body))?.[1]}].`,
  );
  await startResearch(editor, 'Quillon ferry');
  await expect(editor.panel().locator('.banner')).toContainText('could not be reached');
  await getPanelButton(editor, 'Research the Workspace').click();
  await editor.pressButton('Allow', 'This includes documents and code from workspace');
  await expect(editor.panel().locator('.follow-up')).toBeVisible();
  await editor.panel().locator('.citation').first().click();
  await expect(editor.tab('ferry.md')).toBeVisible();
  await expect(editor.statusBar).toContainText('Ln 7');
});

for (const [fault, times, cause, button] of [
  ['wrongKey', 1, 'did not accept the key', 'Set API Key'],
  ['noCredit', 1, 'no credit left', 'Open Billing'],
  ['overloaded', 4, 'overloaded', 'Choose Model'],
  ['cut', 4, 'interrupted before Claude finished', 'Show Requests'],
] as const) {
  test(`${fault} gives its cause and the next step, and the run can be tried again`, async ({ editor, claude }) => {
    claude.script(...Array(times).fill(fault), { reply: CITED_TEXT });
    const result = executeScriptCommand(editor, 'precis.research', { topic: 'Phobos' });
    await editor.pressButton('Allow');
    expect((await result).rejected).toContain(cause);
    await expect(getPanelButton(editor, button)).toBeVisible();
    await getPanelButton(editor, 'Try Again').click();
    await getPanelButton(editor, 'Allow').click();
    await expect(editor.panel().locator('.follow-up')).toBeVisible();
    await expect(editor.panel().locator('article')).toContainText('This mock text');
  });
}

test('Cancel stops the fetching, and closing the panel stops the spending', async ({ editor, wiki, claude }) => {
  wiki.injectError({ kind: 'stall' });
  await startResearch(editor, 'Valles Marineris');
  await expect.poll(() => wiki.requests.length).toBeGreaterThan(0);
  await getPanelButton(editor, 'Cancel').click();
  await expect.poll(() => wiki.requests.every(({ aborted }) => aborted)).toBe(true);

  wiki.injectError(undefined);
  claude.script({ reply: `This text is cited [1]. ${CITED_TEXT}`, fault: 'stall' });
  await getPanelButton(editor, 'Try Again').click();
  await editor.pressButton('Allow');
  await expect(editor.panel().locator('article')).toContainText('This text');
  await editor.execute('workbench.action.closeActiveEditor');
  await expect.poll(() => claude.requests[0]?.aborted).toBe(true);
});

test('a follow-up is a conversation, and its cited answer is added to the report', async ({ editor, claude }) => {
  claude.script({ reply: CITED_TEXT });
  const report = await runApprovedResearch(editor, { topic: 'Mars' });
  claude.setReply((body) => `A mock answer [${/^\[(\d+)\]/m.exec(getPromptText(body))?.[1]}].`);
  await editor.panel().locator('.follow-up textarea').fill('How high is Olympus Mons?');
  await editor.panel().locator('.follow-up textarea').press('Enter');
  await editor.pressButton('Allow');
  await expect(editor.panel().locator('.follow-up textarea')).toHaveValue('');
  await expect(editor.panel().locator('article')).toContainText(
    /mock text.*How high is Olympus Mons\?.*A mock answer/s,
  );
  expect(claude.requests[1]?.body.messages.map(({ role }: { role: string }) => role)).toEqual([
    'user',
    'assistant',
    'user',
  ]);
  expect(await findFilesContaining(editor.storage, 'A mock answer')).toEqual([expect.stringContaining(report.id)]);
});

test('one grant covers a deep run, and cancelling keeps the sections that were paid for', async ({
  editor,
  claude,
}) => {
  // No passage contains these headings, so `findAssignedHeading` counts only the task's mentions.
  const headings = ['Moons (A)', 'Climate (B)', 'Exploration (C)'];
  const sections = headings.map((heading) => ({ heading, search: `Mars ${heading.split(' ')[0]}` }));
  claude.script({ reply: JSON.stringify({ sections }) });
  claude.setReply((body) => {
    const prompt = getPromptText(body);
    if (findAssignedHeading(body, headings) === 'Climate (B)') return createGate().opened.then(() => '');
    return `A mock section [${/^\[(\d+)\]/m.exec(prompt)?.[1]}]. It cites nothing real [9999].`;
  });
  const result = executeScriptCommand(editor, 'precis.research', { topic: 'Mars', depth: 'deep' });
  await editor.pressButton('Allow More…');
  await editor.pick('This run');
  await expect(editor.panel().locator('article')).toContainText(/Moons.*nothing real.*Exploration.*nothing real/s);
  await expect(editor.panel().locator('body')).toContainText('$0.');
  await getPanelButton(editor, 'Cancel').click();
  const report = await result;
  expect(report.sections.map(({ heading }: { heading: string }) => heading)).toEqual(['Moons (A)', 'Exploration (C)']);
  expect(report.notices).toContainEqual({ code: 'unfinished', headings: ['Climate (B)'] });
  expect(report.sections[0].flags).toContainEqual(expect.objectContaining({ reason: 'unknownMarker' }));
  expect(JSON.stringify(report.sections)).not.toContain('[9999]');
  expect(report.usage.cost).toBeGreaterThanOrEqual(claude.getBill().cost);
  await expect(editor.panel().locator('.banner').first()).toContainText('has been kept');
});

test('a reload during a deep run brings back the sections that were paid for', async ({ editor, claude }) => {
  claude.script({
    reply: JSON.stringify({
      sections: ['Moons', 'Climate', 'Soil'].map((heading) => ({ heading, search: `Mars ${heading}` })),
    }),
  });
  claude.script(...Array.from({ length: 3 }, () => ({ reply: CITED_TEXT })));
  claude.setReply(() => createGate().opened.then(() => ''));
  await startResearch(editor, 'Mars');
  await editor.pressButton('Deny');
  await getPanelButton(editor, 'Edit Topic').click();
  await editor.quickInput.getByRole('button', { name: 'Depth: Brief' }).click();
  await editor.pick('Deep');
  await editor.type('Mars', 'Deep');
  await editor.pressButton('Allow', 'Haiku');
  await expect.poll(() => claude.requests.length).toBe(5);
  await editor.reload();
  await expect(editor.panel().locator('article')).toContainText(/Moons.*Climate.*Soil.*mock text/s);
  await expect(editor.panel().locator('body')).toContainText('stopped early');
  await expect(editor.panel().locator('body')).not.toContainText('not been checked');
});

test('another server’s tool can do the research, and its text is shown as Markdown and nothing more', async ({
  editor,
  claude,
}) => {
  await editor.setSettings({
    'precis.servers': { example: createExampleServerEntry() },
    'precis.research.tool': 'example/summarize',
  });
  claude.script({ reply: `A **mock** [run](command:workbench.action.quit) ![x](${claude.url}/x.png) <img src=x>` });
  const report = await runApprovedResearch(editor, { topic: '[Otters](command:workbench.action.quit)' });
  expect(report.kind).toBe('text');
  expect(getPromptText(claude.requests[0]!.body)).toContain('Otters');
  await expect(editor.panel().locator('article strong')).toHaveText('mock');
  await expect(editor.panel().locator('article').locator('img, a[href]')).toHaveCount(0);
});

test('a research server that will not start says why', async ({ editor }) => {
  await editor.setSettings({
    'precis.servers': { broken: { command: 'no-such-program' } },
    'precis.research.tool': 'broken/any',
  });
  await startResearch(editor, 'Mars');
  await expect(editor.panel().locator('.banner')).toContainText(/no-such-program.*Try Again/s);
});
