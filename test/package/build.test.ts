import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { projectRoot } from '../support/tools.ts';

test('the build refuses a folder that holds other files, and leaves them', () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'precis-build-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(path.join(folder, 'notes.md'), 'Mine');
  const { status, stderr } = spawnSync(process.execPath, ['scripts/build.ts', '--out', folder], {
    cwd: projectRoot,
    encoding: 'utf8',
  });
  expect(stderr).toContain('is not empty');
  expect(status).toBe(1);
  expect(readdirSync(folder)).toEqual(['notes.md']);
});
