import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { ReportStore } from '../../src/research/reportStore.ts';
import { createReport, createSection } from '../report/samples.ts';

export async function createTestStore() {
  const parent = await mkdtemp(path.join(tmpdir(), 'precis-library-'));
  onTestFinished(() => rm(parent, { recursive: true, force: true }));
  const directory = path.join(parent, 'reports');
  const store = new ReportStore(directory);
  const addReport = (id: string, title = id, text = 'Some text [1].') =>
    store.save(createReport({ id, title, topic: title, sections: [createSection(text)] }));
  return { parent, directory, store, addReport };
}
