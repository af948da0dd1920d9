import path from 'node:path';
import { launchServer, getPromptText, createTextResult, createTempDirectory } from '../../research-server/launch.ts';
import { startMediaWiki } from '../../support/wikiEngine.ts';
import { createBm25Baseline } from './bm25.ts';
import { hasAllEvidence, loadMultiHopSet, sampleForWiki, toWikiContent, writeWorkspace } from './multiHopSets.ts';

interface MultiHopOptions {
  serverFile: string;
  sharedWikipedia: string;
  /** A set in the format of `../shared/datasets/retrieval`. */
  file: string;
  source: 'workspace' | 'wikipedia';
  half: string;
  sampleSize: number;
  countTokens: (text: string) => number;
}

/** Measures the share of questions whose evidence is all in the first prompt, and BM25's at the same token count. */
export async function measureMultiHop(options: MultiHopOptions): Promise<object> {
  const { source, countTokens } = options;
  const fullSet = loadMultiHopSet(options.file);
  const set = source === 'wikipedia' ? sampleForWiki(fullSet) : fullSet;
  const questions = set.halves[options.half].slice(0, options.sampleSize);
  const searchBaseline = createBm25Baseline(set.documents, countTokens);
  const workspace = createTempDirectory();
  if (source === 'workspace') writeWorkspace(set, workspace.directory);
  const wiki = source === 'wikipedia' ? await startMediaWiki(options.sharedWikipedia, toWikiContent(set)) : undefined;
  const client = await launchServer(options.serverFile, wiki?.url ?? 'http://127.0.0.1:9', {
    model: () => createTextResult('Done.'),
    args: ['--folder', workspace.directory],
  });
  const totals = { baseline: 0, precis: 0, tokens: 0 };
  try {
    for (const question of questions) {
      await client.research(question.question, { source, language: 'en' });
      const request = client.sampled.pop();
      const prompt = request ? `${request.systemPrompt}\n${getPromptText(request)}` : '';
      const tokenCount = countTokens(prompt);
      totals.tokens += tokenCount;
      totals.precis += Number(hasAllEvidence(prompt, question));
      totals.baseline += Number(hasAllEvidence(searchBaseline(question.question, tokenCount), question));
    }
  } finally {
    await client.close();
    await wiki?.close();
    workspace.remove();
  }
  const formatShare = (count: number): string => `${((100 * count) / questions.length).toFixed(1)}%`;
  return {
    set: path.basename(options.file, '.json.gz'),
    source,
    questions: questions.length,
    bm25: formatShare(totals.baseline),
    precis: formatShare(totals.precis),
    tokens: Math.round(totals.tokens / questions.length),
  };
}
