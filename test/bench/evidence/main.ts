// From a question to the sampling prompt, through the built server and a real MediaWiki.
// Options: --half tuning|held-out, --sample N, --only LANGUAGE, --file SQUAD_FORMAT.json (with --only),
// --only workspace|wikipedia for the multi-hop sets alone, and with it --file SET.json.gz for another such set.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { getEncoding } from 'js-tiktoken';
import { bundleServer, launchServer, getPromptText, createTextResult } from '../../research-server/launch.ts';
import { sharedWikipedia, getSkipReason } from '../../support/tools.ts';
import { startMediaWiki } from '../../support/wikiEngine.ts';
import { createBaseline } from './baseline.ts';
import { measureMultiHop } from './multiHop.ts';
import { sampleItems } from './seeded.ts';
import { containsAnswerText, containsAnswerInContext, loadSet, listSavedPages, SETS, type Question } from './sets.ts';

const { values: options } = parseArgs({
  options: {
    half: { type: 'string', default: 'held-out' },
    sample: { type: 'string', default: '1000' },
    only: { type: 'string' },
    file: { type: 'string' },
  },
});
const reason = getSkipReason('sharedWikipedia', 'mediaWiki');
if (reason || !sharedWikipedia) throw new Error(reason);
const shared = sharedWikipedia;

const encoding = getEncoding('o200k_base');
const lineTokens = new Map<string, number>();
/** Memoized by line, since lines repeat and the tokenizer is slow. This can only overestimate. */
function countTokens(text: string): number {
  return text.split(/(?<=\n|^\[\d+\])/m).reduce((sum, line) => {
    if (!lineTokens.has(line)) lineTokens.set(line, encoding.encode(line, 'all').length);
    return sum + (lineTokens.get(line) ?? 0);
  }, 0);
}
const computeMean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const formatPercent = (share: number): string => `${(share * 100).toFixed(1)}%`;

function formatSummary(questions: Question[], prompts: string[]): string {
  const formatRecall = (containsAnswer: (prompt: string, question: Question) => boolean): string =>
    formatPercent(computeMean(questions.map((question, index) => Number(containsAnswer(prompts[index], question)))));
  return `${formatRecall(containsAnswerText)} (${formatRecall(containsAnswerInContext)}) in ${Math.round(computeMean(prompts.map(countTokens)))}`;
}

const server = bundleServer();
const questionRows: object[] = [];
const topicRows: object[] = [];
const multiHopSources = (['workspace', 'wikipedia'] as const).filter(
  (source) => source === (options.only ?? (options.file ? '' : source)),
);
const sets =
  options.file && multiHopSources.length === 0
    ? [{ name: path.basename(options.file), language: options.only ?? 'en', file: path.resolve(options.file) }]
    : SETS.filter(({ language }) => language === (options.only ?? language));

for (const { name, language, file } of sets) {
  const set = loadSet(shared, file, language);
  const wiki = await startMediaWiki(shared, set.wiki);
  const client = await launchServer(server.file, wiki.url, { model: () => createTextResult('Done.') });
  const baseline = createBaseline(wiki.url);
  async function research(topic: string) {
    const { report } = await client.research(topic, { language });
    const request = client.sampled.pop();
    return { report, prompt: request ? `${request.systemPrompt}\n${getPromptText(request)}` : '' };
  }

  try {
    const questions = sampleItems<Question>(set.halves[options.half], Number(options.sample), ({ text }) => text);
    const ours: string[] = [];
    const theirs: string[] = [];
    for (const { text } of questions) {
      const [{ prompt }, articles] = await Promise.all([research(text), baseline(text)]);
      ours.push(prompt);
      theirs.push(articles.join('\n'));
    }
    questionRows.push({
      set: name,
      questions: questions.length,
      baseline: formatSummary(questions, theirs),
      precis: formatSummary(questions, ours),
    });

    for (const page of listSavedPages(shared, language)) {
      const topic = path.basename(page, '.html').replaceAll('_', ' ');
      const { report, prompt } = await research(topic);
      const { outline } = (await client.call('read_article', { title: topic, language })).report;
      const sections = new Set(outline.map((place) => place.split(' > ')[0]));
      const own = report.passages.filter(({ source }) => report.sources[source].title === topic);
      const touched = new Set(own.flatMap(({ section }) => section[0] ?? []));
      topicRows.push({
        topic: `${language}: ${topic.slice(0, 30)}`,
        baseline: countTokens((await baseline(topic)).join('\n')),
        precis: countTokens(prompt),
        sections: `${touched.size} of ${sections.size}`,
      });
    }
  } finally {
    await client.close();
    await wiki.close();
  }
}
const multiHopRows: object[] = [];
const multiHopFiles = options.file
  ? [path.resolve(options.file)]
  : ['hotpotqa', '2wiki'].map((name) => path.join(shared, `../datasets/retrieval/${name}.json.gz`));
for (const source of multiHopSources) {
  for (const file of multiHopFiles) {
    const common = { serverFile: server.file, sharedWikipedia: shared, half: options.half, countTokens };
    multiHopRows.push(await measureMultiHop({ ...common, file, source, sampleSize: Number(options.sample) }));
  }
}
server.remove();
console.log(`All the evidence of a multi-hop question is in the prompt, for the ${options.half} half:`);
console.table(multiHopRows);
console.log(`The answer is in the prompt (with its own context), and the mean tokens, for the ${options.half} half:`);
console.table(questionRows);
console.log('Tokens in the prompt for a broad topic, and the top-level sections that it touches:');
console.table(topicRows);
