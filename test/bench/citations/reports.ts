// The false flag rate on faithful reports. DIRECTORY holds pairs: NAME.json, a report with the passages of a prompt,
// and NAME.md, an answer to that prompt. Usage: reports.ts DIRECTORY [--verbose] [--server BUNDLE]
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { findClaims } from '../../../src/research-server/citations/claims.ts';
import { formatPercent, startChecker } from './checker.ts';

const { values: options, positionals } = parseArgs({
  options: { verbose: { type: 'boolean' }, server: { type: 'string' } },
  allowPositionals: true,
});
const [directory] = positionals;
const answerFiles = readdirSync(directory).filter((name) => /^\w+\.md$/.test(name) && name !== 'README.md');
if (answerFiles.length === 0) throw new Error(`${directory} has no answer files (NAME.md).`);

const checker = await startChecker(options.server);
const totals = { sentences: 0, labels: 0, flagged: 0, unchecked: 0 };
for (const name of answerFiles) {
  const report = JSON.parse(readFileSync(path.join(directory, name.replace(/md$/, 'json')), 'utf8'));
  report.sections = [{ role: 'lead', markdown: readFileSync(path.join(directory, name), 'utf8'), flags: [] }];
  const { markdown, flags, unchecked = [] } = await checker.check(report);
  for (const { isLabel } of findClaims(markdown)) totals[isLabel ? 'labels' : 'sentences']++;
  totals.flagged += flags.length;
  totals.unchecked += unchecked.length;
  for (const { start, end, ...details } of options.verbose ? [...flags, ...unchecked] : []) {
    console.log(name, JSON.stringify(details), markdown.slice(start, end));
  }
}
await checker.close();
console.table([{ ...totals, flagRate: formatPercent(totals.flagged / totals.sentences) }]);
