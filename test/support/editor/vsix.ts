import { execFile } from 'node:child_process';
import { cp, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { listFiles, PackageManager } from '@vscode/vsce';
import { projectRoot } from '../tools.ts';

function runNode(cwd: string, ...args: string[]) {
  return promisify(execFile)(process.execPath, args, { cwd });
}

/** The `.vsix` that `PRECIS_VSIX` names, or else the work tree's, made in `folder` so that runs never share `dist/`. */
export async function obtainVsix(directory: string): Promise<string> {
  if (process.env.PRECIS_VSIX) return path.resolve(process.env.PRECIS_VSIX);

  const stage = path.join(directory, 'stage');
  await runNode(projectRoot, 'scripts/build.ts', '--out', path.join(stage, 'dist'));
  const files = await listFiles({ cwd: projectRoot, packageManager: PackageManager.None });
  for (const file of [...files, '.vscodeignore'].filter((name) => !name.startsWith('dist/'))) {
    await cp(path.join(projectRoot, file), path.join(stage, file));
  }
  // Without its scripts, vsce does not try to build again.
  const manifest = JSON.parse(await readFile(path.join(stage, 'package.json'), 'utf8'));
  await writeFile(path.join(stage, 'package.json'), JSON.stringify({ ...manifest, scripts: undefined }));

  const vsix = path.join(directory, 'precis.vsix');
  await runNode(stage, path.join(projectRoot, 'node_modules/@vscode/vsce/vsce'), 'package', '--out', vsix);
  return vsix;
}
