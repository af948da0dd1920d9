// Usage: node test/bench/parsers/throughput.ts [DIRECTORY]... Parses real files beside an FTS5 index of their blocks.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { ParseError } from '../../../src/research-server/parsers/errors.ts';
import { getFormat } from '../../../src/research-server/parsers/formats.ts';
import { parseDocument } from '../../../src/research-server/parsers/parseDocument.ts';

const MAX_FILE_COUNT = 5000;
const { signal } = new AbortController();
const directories = process.argv.length > 2 ? process.argv.slice(2) : ['node_modules'];
const files = directories
  .flatMap((directory) => readdirSync(directory, { recursive: true, withFileTypes: true }))
  .flatMap((entry) => (entry.isFile() ? path.join(entry.parentPath, entry.name) : []));

/** The least CPU time of three runs in seconds, which other load on the machine changes little. */
async function measureCpuTime(run: () => unknown): Promise<number> {
  const times: number[] = [];
  while (times.length < 3) {
    const start = process.cpuUsage();
    await run();
    const { user, system } = process.cpuUsage(start);
    times.push((user + system) / 1e6);
  }
  return Math.min(...times);
}

console.log('| Format | Files | MB | Parsing and masking | FTS5 |\n|---|--:|--:|--:|--:|');
for (const format of ['markdown', 'code', 'text', 'restructuredText']) {
  const candidates = files.filter((fileName) => getFormat({ fileName }) === format);
  const step = Math.ceil(candidates.length / MAX_FILE_COUNT);
  const inputs: { fileName: string; bytes: Buffer; texts: string[] }[] = [];
  for (const fileName of candidates.filter((_, index) => index % step === 0)) {
    const bytes = readFileSync(fileName);
    try {
      const { blocks } = await parseDocument(bytes, { fileName }, signal);
      inputs.push({ fileName, bytes, texts: blocks.map(({ text }) => text) });
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
    }
  }
  if (inputs.length === 0) continue;
  const megabytes = inputs.reduce((sum, { bytes }) => sum + bytes.length, 0) / 1e6;
  const parseTime = await measureCpuTime(async () => {
    for (const { bytes, fileName } of inputs) await parseDocument(bytes, { fileName }, signal);
  });
  const indexTime = await measureCpuTime(() => {
    const database = new DatabaseSync(':memory:');
    database.exec('CREATE VIRTUAL TABLE blocks USING fts5(text); BEGIN');
    const insert = database.prepare('INSERT INTO blocks VALUES (?)');
    for (const { texts } of inputs) for (const text of texts) insert.run(text);
    database.exec('COMMIT');
    database.close();
  });
  const rates = [parseTime, indexTime].map((seconds) => `${(megabytes / seconds).toFixed(0)} MB/s`);
  console.log(`| ${format} | ${inputs.length} | ${megabytes.toFixed(1)} | ${rates.join(' | ')} |`);
}
