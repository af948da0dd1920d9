// `npm run bench [-- GROUP...]`. A run of every group rewrites the table in docs/speed.md.
import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, type } from 'node:os';
import path from 'node:path';
import { installChromium, installCodeServer } from '../../scripts/install.ts';
import { exitWithError, runOrFail } from '../../scripts/run.ts';
import { projectRoot } from '../support/tools.ts';
import { measureLibrary, measureLongReport } from './library.ts';
import type { Row } from './measure.ts';
import { measureFirstWord, measureWorkspace } from './research.ts';
import { type Rig, startRig } from './rig.ts';
import { accounting, launch, log, roundTrip } from './sampling.ts';
import { measureActivation, measureTools } from './startUp.ts';
import { toTable } from './table.ts';

const GROUPS: Record<string, (rig: Rig) => Promise<Row[]>> = {
  roundTrip,
  launch,
  firstWord: measureFirstWord,
  activation: measureActivation,
  library: measureLibrary,
  accounting,
  workspace: measureWorkspace,
  longReport: measureLongReport,
  tools: measureTools,
  log,
};

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown) exitWithError(`There is no group "${unknown}". The groups are: ${Object.keys(GROUPS).join(', ')}.`);

installCodeServer();
await installChromium();
const rig = await startRig();
const version = await rig.editor.evaluate((vscode) => vscode.version);
const rows: Row[] = [];
for (const name of chosen.length > 0 ? chosen : Object.keys(GROUPS)) {
  const start = performance.now();
  try {
    rows.push(...(await GROUPS[name]!(rig)));
    console.log(`${name}: measured in ${Math.round((performance.now() - start) / 1000)} s`);
  } catch (error) {
    const picture = path.join(projectRoot, 'test-results', `bench-${name}.png`);
    await rig.editor.screenshot(picture);
    console.error(`${name} failed (see ${picture}):`, error);
    process.exitCode = 1;
  }
  rig.claude.reset();
  rig.wiki.setLatency(0);
  await rig.editor.tidy();
}
await rig.close();

const machine = `${type()} with ${availableParallelism()} cores (${cpus()[0]?.model.trim()})`;
const wiki = rig.wiki.kind === 'mediawiki' ? "MediaWiki holding Wikipedia's pages" : 'a small mock wiki';
const results = `Measured on ${new Date().toISOString().slice(0, 10)}, on ${machine}, in VS Code ${version} (code-server), with ${wiki}.\n\n${toTable(rows)}`;
console.log(`\n${results}`);

if (chosen.length === 0 && !process.exitCode) {
  const page = path.join(projectRoot, 'docs/speed.md');
  const text = await readFile(page, 'utf8');
  await writeFile(
    page,
    text.replace(/(?<=<!-- results -->\n).*(?=<!-- end -->)/s, () => `\n${results}\n\n`),
  );
  runOrFail('npx', ['oxfmt', page]);
}
