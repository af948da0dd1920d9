import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { SavedReport } from '../../src/report/schema.ts';
import type { Editor } from '../support/editor.ts';
import { writeFiles } from '../support/editor/profile.ts';
import {
  computeMedian,
  findFastest,
  repeat,
  type Row,
  createScalingRow,
  settle,
  measureDuration,
  measureOnHost,
  waitUntil,
} from './measure.ts';
import type { Rig } from './rig.ts';
import { generateSavedReport } from './texts.ts';

async function fillLibrary(editor: Editor, reports: SavedReport[]): Promise<void> {
  const folder = path.join(editor.storage, 'reports');
  await rm(folder, { recursive: true, force: true });
  await writeFiles(folder, Object.fromEntries(reports.map((report) => [`${report.id}.json`, JSON.stringify(report)])));
}

export async function measureLibrary({ editor }: Rig): Promise<Row[]> {
  const box = editor.quickInput.locator('input.input');
  // The oldest reports are the last that a search comes to.
  const find = async (seed: number) => {
    await box.fill(`mark${seed}end`);
    await waitUntil(editor.quickRow(`Report ${seed}`).filter({ hasText: `Mark${seed}end` }));
  };
  const withReports = async (count: number) => {
    await fillLibrary(
      editor,
      Array.from({ length: count }, (_, seed) => generateSavedReport(seed, 1)),
    );
    const turns = await repeat(2, async () => {
      await editor.execute('workbench.view.explorer');
      await editor.reload();
      await settle(editor);
      const paint = await measureOnHost(editor, async () => {
        await editor.execute('precis.reports.focus');
        await waitUntil(editor.treeItem('Reports', `Report ${count - 1}`));
      });
      const first = await measureOnHost(editor, async () => {
        void editor.execute('precis.searchReports');
        await find(0);
      });
      await settle(editor);
      let seed = 0;
      const later = { time: computeMedian(await repeat(7, () => measureDuration(() => find(++seed)))) };
      await editor.tidy();
      return { paint, first, later };
    });
    return {
      paint: findFastest(turns, 'paint'),
      first: findFastest(turns, 'first'),
      later: findFastest(turns, 'later'),
    };
  };
  const [usual, large] = [await withReports(200), await withReports(2000)];
  return [
    createScalingRow("The sidebar's first paint, with 2,000 reports", '200 reports', large.paint, usual.paint),
    createScalingRow('A search of 2,000 reports, at once after that paint', '200 reports', large.first, usual.first),
    createScalingRow('A later search of 2,000 reports', '200 reports', large.later, usual.later),
  ];
}

export async function measureLongReport({ editor }: Rig): Promise<Row[]> {
  const withSections = async (count: number) => {
    const report = generateSavedReport(count, count);
    await fillLibrary(editor, [report]);
    const node = { kind: 'report', id: report.id };
    await editor.tidy();
    await settle(editor);
    const open = await measureOnHost(editor, async () => {
      await editor.execute('precis.openReport', node);
      await waitUntil(editor.panel().getByText(`end${count - 1}.`));
    });
    const exportAs = async (format: string, ending: string) => {
      const file = path.join(editor.workspace, `${report.title}.${ending}`);
      // A page that is still taking the focus back would close the picker.
      await settle(editor);
      const exported = editor.execute('precis.exportReport', node);
      await editor.pick(format);
      const save = editor.quickInput.getByRole('button', { name: 'OK' });
      await save.waitFor();
      await settle(editor);
      const timing = await measureOnHost(editor, () => Promise.all([editor.page.keyboard.press('Enter'), exported]));
      if (!existsSync(file)) throw new Error(`${file} was not written.`);
      return timing;
    };
    return { open, markdown: await exportAs('Markdown', 'md'), html: await exportAs('HTML', 'html') };
  };
  // The first page and the first export also load their code.
  await withSections(1);
  const [usual, large] = [await withSections(10), await withSections(100)];
  return [
    createScalingRow('Opening a report of 25,000 words', '2,500 words', large.open, usual.open),
    createScalingRow('Exporting it as Markdown', '2,500 words', large.markdown, usual.markdown),
    createScalingRow('Exporting it as HTML', '2,500 words', large.html, usual.html),
  ];
}
