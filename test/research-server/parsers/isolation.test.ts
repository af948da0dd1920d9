import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { buildParserWorker } from '../../../scripts/parserWorker.ts';
import { ParserProcess } from '../../../src/research-server/parsers/isolation/parserProcess.ts';
import { createPdf, drawLines, signal } from './helpers.ts';

const page = { format: 'html', text: '<p>Text.' } as const;
const parsedPage = { blocks: [{ text: 'Text.' }] };

test('a PDF that decompresses past the memory limit is refused, and the next document is parsed', async () => {
  const parser = new ParserProcess({ maxBytes: 250e6 });
  const bytes = createPdf(Buffer.alloc(250e6, ' '));
  await expect(parser.parse({ format: 'pdf', bytes }, signal)).rejects.toThrow('more than 250 MB of memory');
  expect(await parser.parse(page, signal)).toMatchObject(parsedPage);
});

test('parsing ends at the timeout', async () => {
  await expect(new ParserProcess({ timeoutMs: 1 }).parse(page, signal)).rejects.toThrow('more than 0.001 s of parsing');
});

test('a cancellation rejects with its reason, and does not affect a queued document', async () => {
  const parser = new ParserProcess();
  const controller = new AbortController();
  const cancelled = parser.parse({ format: 'pdf', bytes: createPdf(drawLines(9, 9, 'Other.')) }, controller.signal);
  const queued = parser.parse(page, signal);
  setImmediate(() => controller.abort(new Error('Cancelled')));
  await expect(cancelled).rejects.toThrow('Cancelled');
  expect(await queued).toMatchObject(parsedPage);
});

test('one bundled file parses PDF, Word and HTML away from node_modules, and then exits', () => {
  const directory = mkdtempSync(path.join(tmpdir(), 'precis-parsers-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const contents = `import { parseFile } from './helpers.ts';
    import { readFileSync } from 'node:fs';
    for (const file of process.argv.slice(2))
      parseFile(file.replace('.txt', ''), readFileSync(file)).then(({ title }) => console.log(title));`;
  const outfile = path.join(directory, 'bundle.js');
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile, bundle: true, platform: 'node', logLevel: 'error', define: buildParserWorker(1).define });
  const files = ['pdf', 'docx', 'htm.txt'].map((extension) =>
    path.join(import.meta.dirname, `fixtures/lease.${extension}`),
  );
  expect(execFileSync(process.execPath, [outfile, ...files], { cwd: directory, encoding: 'utf8' })).toBe(
    'Lease\n'.repeat(3),
  );
});
