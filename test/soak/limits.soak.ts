import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startMockClaude, createTempDirectory } from '../sampling/fixture.ts';
import { bundleTestProgram } from '../sampling/servers.ts';
import { bundleServer } from '../research-server/launch.ts';
import { runInMemory } from '../support/crash.ts';
import { createScriptedEntry } from '../support/servers/entries.ts';
import { listen } from '../support/wikiEngine.ts';

const MEGABYTES = 400;

/** The error details of a call, with the client and its server each under the memory limit. */
async function callWithMemoryLimit(server: object, tool: string, args: object = {}) {
  const claude = await startMockClaude();
  const storageDir = createTempDirectory();
  const job = path.join(storageDir, 'job.json');
  const access = { baseUrl: claude.url, apiKey: claude.apiKey };
  writeFileSync(job, JSON.stringify({ server, tool, args, access, storageDir }));
  const [line] = await runInMemory([await bundleTestProgram('caller', storageDir), job], MEGABYTES);
  return JSON.parse(line!);
}

/** Researches on a wiki whose one article unpacks to 2 GB. */
async function researchWithMemoryLimit(topic: string) {
  const article = Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(10e6, 'a'))));
  const wiki = createServer(({ url }, response) => {
    if (url!.includes('api.php')) response.end(JSON.stringify({ query: { pages: [{ title: 'Phobos' }] } }));
    else response.writeHead(200, { 'content-encoding': 'gzip' }).end(article);
  });
  const { file, remove } = bundleServer();
  onTestFinished(remove);
  onTestFinished(() => wiki.close().closeAllConnections());
  const env = { PRECIS_WIKI_URL: `http://127.0.0.1:${await listen(wiki)}` };
  return callWithMemoryLimit({ command: process.execPath, args: [file], env }, 'research_and_summarize', { topic });
}

describe(`within ${MEGABYTES} MB and 20 s`, { timeout: 20_000 }, () => {
  test.beforeEach(({ skip }) => {
    if (process.platform !== 'linux') skip('Only Linux enforces the cap on memory.');
  });

  test.for([
    ['endless', { code: 'messageTooLarge', megabytes: 32 }],
    ['deep', { code: 'messageTooDeep', limit: 200 }],
  ] as const)('a message that is %s is refused', async ([fault, expected]) => {
    expect(await callWithMemoryLimit(createScriptedEntry({}, { 'tools/call': fault }), 'echo')).toMatchObject(expected);
  });

  test('20,000 requests that nobody answers are refused past the first thousand', async () => {
    expect(await callWithMemoryLimit(createScriptedEntry(), 'sample', { count: 20_000 })).toEqual({
      code: 'queueFull',
      limit: 1000,
    });
  });

  test('an article of 2 GB is refused', async () => {
    expect(await researchWithMemoryLimit('Phobos')).toMatchObject({ detail: 'the page is larger than 20 MB' });
  });

  test('a topic of five million characters is refused', async () => {
    expect(await researchWithMemoryLimit('moon '.repeat(1e6))).toEqual({ code: 'topicTooLong', limit: 10_000 });
  });
});
