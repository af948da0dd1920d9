// `npm run bench:index [-- speed|large|trees|recall...]`: the workspace index through the built server, beside SQLite's
// FTS5. It needs `../shared/datasets`, and Linux for the server's CPU time and memory. `tenfold` runs only if named.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getEncoding } from 'js-tiktoken';
import {
  bundleServer,
  createTempDirectory,
  createTextResult,
  getPromptText,
  launchServer,
} from '../../research-server/launch.ts';
import { projectRoot } from '../../support/tools.ts';
import { hasAllEvidence, loadMultiHopSet, writeWorkspace } from '../evidence/multiHopSets.ts';
import { buildFts5Index } from './fts5.ts';

const FILE_CHARACTERS = 11_600;
const QUERY_COUNT = 20;
const TOKEN_SAMPLE_INTERVAL = 25;
const CLOCK_TICK_MS = 10;

const loadSet = (name: string) =>
  loadMultiHopSet(path.join(projectRoot, `../shared/datasets/retrieval/${name}.json.gz`));
const [hotpot, twoWiki, cosqa] = ['hotpotqa', '2wiki', 'cosqa'].map(loadSet);
const queries = hotpot.halves['held-out'].slice(0, QUERY_COUNT).map(({ question }) => question);
const server = bundleServer({ hasParserWorker: true });
const temporary = createTempDirectory();

/** Files of 12 kB: four in five hold Wikipedia paragraphs, and the rest Python functions. */
function writeCorpus(fileCount: number): string {
  const directory = path.join(temporary.directory, `corpus-${fileCount}`);
  const prose = [...hotpot.documents, ...twoWiki.documents].map(({ title, text }) => `## ${title}\n\n${text}\n\n`);
  const code = cosqa.documents.map(({ text }) => `${text}\n\n`);
  for (let index = 0, cursor = 0; index < fileCount; index++) {
    const [parts, extension] = index % 5 === 4 ? [code, 'py'] : [prose, 'md'];
    let text = `# Note ${index}\n\n`;
    while (text.length < FILE_CHARACTERS) text += parts[(cursor++ * 7919) % parts.length];
    mkdirSync(path.join(directory, String(index % 100)), { recursive: true });
    writeFileSync(path.join(directory, `${index % 100}/${index}.${extension}`), text);
  }
  return directory;
}

async function measureTime(getCpuMs: () => number, work: () => unknown, count = 1) {
  const [cpuStart, start] = [getCpuMs(), performance.now()];
  await work();
  return { wall: Math.round((performance.now() - start) / count), cpu: Math.round((getCpuMs() - cpuStart) / count) };
}

async function startServer(directory: string, cache?: string) {
  const args = ['--folder', directory, ...(cache ? ['--cache-dir', cache] : [])];
  const session = await launchServer(server.file, 'none', { args, model: () => createTextResult('Done.') });
  const readProc = (name: string) => readFileSync(`/proc/${(session.client.transport as any).pid}/${name}`, 'utf8');
  const getCpuMs = () =>
    readProc('stat')
      .split(' ')
      .slice(13, 17)
      .reduce((sum, ticks) => sum + Number(ticks) * CLOCK_TICK_MS, 0);
  async function getPrompt(query: string): Promise<string> {
    const { errorDetails, isError, text } = await session.research(
      query,
      { source: 'workspace', language: 'en' },
      { timeout: 600_000 },
    );
    if (isError && errorDetails?.code !== 'noResults') throw new Error(text);
    const request = session.sampled.pop();
    return request ? `${request.systemPrompt}\n${getPromptText(request)}` : '';
  }
  async function runQueries(texts: string[]): Promise<void> {
    for (const query of texts) await getPrompt(query);
  }
  return {
    getPrompt,
    timeQueries: (texts: string[]) => measureTime(getCpuMs, () => runQueries(texts), texts.length),
    getPeakMegabytes: () => Math.round((Number(/VmHWM:\s*(\d+)/.exec(readProc('status'))?.[1]) * 1024) / 1e6),
    close: session.close,
  };
}

/** Times run from the tool call to its result, in a server that has started. */
async function measurePrecis(directory: string, texts = queries) {
  const cache = path.join(temporary.directory, `cache-${path.basename(directory)}`);
  const first = await startServer(directory, cache);
  const build = await first.timeQueries(texts.slice(0, 1));
  const query = await first.timeQueries(texts.slice(1));
  const peakMegabytes = first.getPeakMegabytes();
  while (readdirSync(cache, { recursive: true, encoding: 'utf8' }).some((name) => name.endsWith('.tmp')))
    await sleep(200);
  await first.close();
  const second = await startServer(directory, cache);
  const restart = await second.timeQueries(texts.slice(0, 1));
  await second.close();
  return { build, restart, query, peakMegabytes };
}

const formatTime = ({ wall, cpu }) => `${wall} ms (CPU ${cpu})`;

async function printScale(name: string, directory: string, texts?: string[]): Promise<void> {
  const { build, restart, query, peakMegabytes } = await measurePrecis(directory, texts);
  console.log(
    `${name}: first index ${formatTime(build)}, restart ${formatTime(restart)}, later query ${formatTime(query)}, peak ${peakMegabytes} MB`,
  );
}

const GROUPS = {
  async speed() {
    const directory = writeCorpus(5000);
    // The server also hashes a file that was written in the last two seconds.
    await sleep(2200);
    const getCpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
    let fts5: ReturnType<typeof buildFts5Index>;
    const build = await measureTime(getCpuMs, () => (fts5 = buildFts5Index(directory)));
    const query = await measureTime(getCpuMs, () => queries.slice(1).map(fts5.search), QUERY_COUNT - 1);
    fts5!.close();
    const ours = await measurePrecis(directory);
    const createRow = (precis, baseline, goal: number) => ({
      Precis: formatTime(precis),
      FTS5: formatTime(baseline),
      ratio: `${(precis.wall / baseline.wall).toFixed(2)} (CPU ${(precis.cpu / baseline.cpu).toFixed(2)})`,
      'at most': goal,
    });
    console.table({
      'First index of 5,000 files, 60 MB': createRow(ours.build, build, 1.5),
      'First answer after a restart': createRow(ours.restart, build, 0.25),
      'A later query': createRow(ours.query, query, 0.5),
    });
    console.log(`Peak memory: ${ours.peakMegabytes} MB (at most 300)`);
  },
  large: () => printScale('196 MB (at most 600 MB of memory)', writeCorpus(16_300)),
  async trees() {
    const texts = [
      'How are retries configured?',
      'Where is the timeout handled?',
      'What happens when a stream is aborted?',
    ];
    for (const name of ['playwright-core', '@anthropic-ai/sdk', '@azure'])
      await printScale(`node_modules/${name}`, path.join(projectRoot, 'node_modules', name), texts);
  },
  async recall() {
    const encoding = getEncoding('o200k_base');
    for (const [name, set] of Object.entries({ CoSQA: cosqa, HotpotQA: hotpot, '2Wiki': twoWiki })) {
      const directory = path.join(temporary.directory, name);
      mkdirSync(directory);
      if (set !== cosqa) writeWorkspace(set, directory);
      else for (const { title, text } of set.documents) writeFileSync(path.join(directory, title), `${text}\n`);
      const session = await startServer(directory);
      const questions = set.halves['held-out'];
      const tokenCounts: number[] = [];
      let foundCount = 0;
      for (const [index, question] of questions.entries()) {
        const prompt = await session.getPrompt(question.question);
        foundCount += Number(hasAllEvidence(prompt, question));
        if (index % TOKEN_SAMPLE_INTERVAL === 0) tokenCounts.push(encoding.encode(prompt, 'all').length);
      }
      await session.close();
      const meanTokens = Math.round(tokenCounts.reduce((sum, count) => sum + count) / tokenCounts.length);
      console.log(
        `${name}, held-out half: ${((100 * foundCount) / questions.length).toFixed(1)}% in about ${meanTokens} tokens`,
      );
    }
  },
  tenfold: () => printScale('50,000 files, 600 MB', writeCorpus(50_000)),
};

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : ['speed', 'large', 'trees', 'recall'])
    await GROUPS[name]();
} finally {
  server.remove();
  temporary.remove();
}
