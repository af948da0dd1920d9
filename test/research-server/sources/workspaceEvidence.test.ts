import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { renderReportMarkdown } from '../../../src/report/render/exportMarkdown.ts';
import { selectPassages } from '../../../src/research-server/retrieval/selection.ts';
import { WorkspaceSource } from '../../../src/research-server/sources/workspace/workspaceSource.ts';
import { bundleServer, launchServer, getPromptText, createTextResult } from '../launch.ts';
import { createWorkspaceDirectory, retrieveDocuments } from './workspaceFixture.ts';

const INTRODUCTION = 'The team met as usual and went through the open items of the walrus project one by one, and';

async function countPassages(files) {
  const retrieved = await retrieveDocuments(new WorkspaceSource([createWorkspaceDirectory(files)]));
  return selectPassages(retrieved, { query: 'walrus', language: 'en', budget: { question: 3000, survey: 3000 } })
    .length;
}

async function launchInWorkspace(root) {
  const server = bundleServer();
  onTestFinished(server.remove);
  const session = await launchServer(server.file, 'none', {
    args: ['--folder', root],
    model: () => createTextResult('Done.'),
  });
  onTestFinished(session.close);
  return session;
}

test('weekly notes that differ only in a figure all reach the prompt', async () => {
  const budgets = ['$41,000', '$47,000', '$52,000'];
  const notes = budgets.map((budget, index) => [`${'abc'[index]}.md`, `${INTRODUCTION} set the budget to ${budget}.`]);
  const session = await launchInWorkspace(createWorkspaceDirectory(Object.fromEntries(notes)));
  await session.research('What is the budget?', { source: 'workspace' });
  for (const budget of budgets) expect(getPromptText(session.sampled[0])).toContain(budget);
});

test.each([
  ['met on 3 May.', 'met on 3 June.'],
  ['chose Ann.', 'chose Bob.'],
  ['did approve it.', 'did not approve it.'],
  ['set it to 500', 'set it to 50'],
  ['set it to -5.', 'set it to 5.'],
])('"%s" and "%s" are not duplicates', async (first, second) => {
  expect(await countPassages({ 'a.md': `${INTRODUCTION} ${first}`, 'b.md': `${INTRODUCTION} ${second}` })).toBe(2);
});

test('a heading or a dated file name distinguishes equal text, and line wrapping does not', async () => {
  const text = 'The walrus budget is 50.';
  expect(await countPassages({ 'a.md': `# Oslo\n${text}`, 'b.md': `# Bergen\n${text}` })).toBe(2);
  expect(await countPassages({ 'week-1.md': text, 'week-3.md': text })).toBe(2);
  expect(await countPassages({ '2025/plan.md': text, '2026/plan.md': text })).toBe(2);
  expect(await countPassages({ 'a.md': text, 'copy.md': text.replace(' ', '\n') })).toBe(1);
});

test('equal text under two headings of one file is two passages', async () => {
  const text = 'The walrus budget is 50.';
  const session = await launchInWorkspace(
    createWorkspaceDirectory({ 'a.md': `## Oslo\n${text}\n\n## Bergen\n${text}` }),
  );
  const { report } = await session.research('walrus budget', { source: 'workspace' });
  expect(report.passages.map(({ section }) => section)).toEqual([['Oslo'], ['Bergen']]);
  expect(getPromptText(session.sampled[0])).toContain('Bergen');
});

test('an exported report is not evidence, and is not reported as skipped', async () => {
  const root = createWorkspaceDirectory({ 'notes.md': 'The budget is $41,000.' });
  const session = await launchInWorkspace(root);
  const first = await session.research('budget', { source: 'workspace', depth: 'excerpts' });
  writeFileSync(path.join(root, 'budget.md'), renderReportMarkdown(first.report));
  writeFileSync(path.join(root, 'notes.md'), 'The budget is now $52,000.');
  const { report } = await session.research('budget', { source: 'workspace', depth: 'excerpts' });
  expect(report).toMatchObject({ passages: [{ text: 'The budget is now $52,000.' }], notices: [] });
});

test('the folders of previousReport restrict the documents and the skipped paths', async () => {
  const root = createWorkspaceDirectory({
    'a/docs/in.md': 'walrus',
    'a/docs-old/out.md': 'walrus',
    'b/out.md': 'walrus',
    'b/binary.md': Buffer.from([0xff]),
  });
  const workspace = new WorkspaceSource([path.join(root, 'a'), path.join(root, 'b')]);
  const directories = [path.join(root, 'a/docs')];
  const retrieved = await workspace.retrieve({
    query: 'walrus',
    language: 'en',
    signal: new AbortController().signal,
    previousReport: { folders: directories, sources: [] },
  });
  expect(retrieved).toMatchObject({ documents: [{ source: { title: 'a/docs/in.md' } }], notices: [] });
  expect((await retrieveDocuments(workspace)).documents).toHaveLength(3);
});
