// `check_citations` against human labels, beside a word-overlap baseline.
// Options: --half tuning|held-out, --server BUNDLE (another build), then claim files (default: the shared sets).
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { isStopWord } from '../../../src/research-server/text/stopWords.ts';
import { projectRoot } from '../../support/tools.ts';
import { sampleItems } from '../evidence/seeded.ts';
import { formatPercent, startChecker } from './checker.ts';
import { buildReport, loadClaimSet, type LabelledClaim } from './claimSets.ts';

const { values: options, positionals } = parseArgs({
  options: { half: { type: 'string', default: 'held-out' }, server: { type: 'string' } },
  allowPositionals: true,
});
const directory = path.join(projectRoot, '../shared/datasets/claims');
const files = positionals.length > 0 ? positionals : readdirSync(directory).map((name) => path.join(directory, name));

const splitWords = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function measureOverlap({ claim, passages }: LabelledClaim): number {
  const passageWords = new Set(splitWords(passages.join(' ')));
  const words = splitWords(claim).filter((word) => !isStopWord(word, 'en'));
  return words.filter((word) => passageWords.has(word)).length / (words.length || 1);
}

function computeRates(claims: LabelledClaim[], predictions: boolean[]) {
  const getFlagRate = (supported: boolean): number => {
    const group = predictions.filter((_, index) => claims[index].supported === supported);
    return group.filter(Boolean).length / group.length;
  };
  const [recall, falsePositiveRate] = [getFlagRate(false), getFlagRate(true)];
  return { recall, falsePositiveRate, balancedAccuracy: (recall + 1 - falsePositiveRate) / 2 };
}

function scoreBaseline(claims: LabelledClaim[], threshold: number) {
  const predictions = claims.map((claim) => measureOverlap(claim) < threshold);
  return computeRates(claims, predictions);
}

const sets = files.map((file) => ({ name: path.basename(file, '.json.gz'), halves: loadClaimSet(file) }));
// The baseline gets the one threshold with the best mean balanced accuracy on the tuning halves.
const [{ threshold }] = Array.from({ length: 19 }, (_, index) => (index + 1) / 20)
  .map((value) => ({
    threshold: value,
    score: sets.reduce((sum, { halves }) => sum + scoreBaseline(halves.tuning, value).balancedAccuracy, 0),
  }))
  .toSorted((a, b) => b.score - a.score);

const checker = await startChecker(options.server);

/** The check's tolerance depends on the rest of a report, so `claimsPerReport` changes the result. */
async function predictFlags(claims: LabelledClaim[], claimsPerReport: number): Promise<boolean[]> {
  const predictions: boolean[] = [];
  for (let index = 0; index < claims.length; index += claimsPerReport) {
    const { report, ranges } = buildReport(claims.slice(index, index + claimsPerReport));
    const { flags } = await checker.check(report);
    predictions.push(...ranges.map(({ start, end }) => flags.some((flag) => flag.start >= start && flag.start < end)));
  }
  return predictions;
}

const rows: object[] = [];
for (const { name, halves } of sets) {
  // Shuffled, because a set lists the variants of one claim together.
  const claims = sampleItems<LabelledClaim>(halves[options.half], Infinity, (claim) => JSON.stringify(claim));
  const methods = {
    'one claim per report': computeRates(claims, await predictFlags(claims, 1)),
    '12 claims per report': computeRates(claims, await predictFlags(claims, 12)),
    [`overlap < ${threshold}`]: scoreBaseline(claims, threshold),
  };
  for (const [method, rates] of Object.entries(methods)) {
    const percentages = Object.entries(rates).map(([key, rate]) => [key, formatPercent(rate)]);
    rows.push({ set: name, claims: claims.length, method, ...Object.fromEntries(percentages) });
  }
}
await checker.close();
console.table(rows);
