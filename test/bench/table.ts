import type { Row } from './measure.ts';

const HEADER = `| Work | Baseline | Precis | Baseline time | Ratio | Longest pause of the host |
|---|---|--:|--:|---|--:|`;

function formatMilliseconds(time: number): string {
  return `${time.toLocaleString('en', { maximumFractionDigits: time < 20 ? 1 : 0 })} ms`;
}

function formatRatio({ ours, theirs, isScaling }: Row): string {
  return ours <= theirs && !isScaling
    ? `${(theirs / ours).toFixed(1)}× faster`
    : `${(ours / theirs).toFixed(1)}× as long`;
}

export function toTable(rows: readonly Row[]): string {
  const lines = rows.map((row) => {
    const [ours, theirs] = (row.pauses ?? []).map((pause) => formatMilliseconds(Math.round(pause)));
    const pauses = theirs ? `${ours} (${theirs})` : (ours ?? '');
    return `| ${[row.work, row.beside, formatMilliseconds(row.ours), formatMilliseconds(row.theirs), formatRatio(row), pauses].join(' | ')} |`;
  });
  return [HEADER, ...lines].join('\n');
}
