import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { escapeMarkdown } from '../../../src/report/markers.ts';
import { findSentences } from '../../../src/research-server/text/sentences.ts';
import { createReport } from '../../research-server/reports.ts';
import { getSeededRandom } from '../evidence/seeded.ts';

export interface LabelledClaim {
  claim: string;
  passages: string[];
  supported: boolean;
}

/** Splits a set by the start of each claim's evidence, so that variants of one passage stay in one half. */
export function loadClaimSet(file: string): Record<'tuning' | 'held-out', LabelledClaim[]> {
  const claims: LabelledClaim[] = JSON.parse(gunzipSync(readFileSync(file)).toString());
  const isTuning = ({ passages }: LabelledClaim): boolean => getSeededRandom(passages.join('').slice(0, 16)) < 0.5;
  return { tuning: claims.filter(isTuning), 'held-out': claims.filter((claim) => !isTuning(claim)) };
}

function formatClaim({ claim, passages }: LabelledClaim, firstNumber: number): string {
  const markers = passages.map((_, index) => `[${firstNumber + index}]`).join('');
  const text = claim.replace(/\s*\[\d+\]/g, '').replace(/\s+/g, ' ');
  const sentences = findSentences(text).map(({ start, end }) => `${escapeMarkdown(text.slice(start, end))} ${markers}`);
  return `${sentences.join('\n\n')}\n\n`;
}

/** A report in which every sentence of a claim cites all of its passages, and each claim's range in the Markdown. */
export function buildReport(claims: LabelledClaim[]) {
  const passages: string[] = [];
  let markdown = '';
  const ranges = claims.map((claim) => {
    const start = markdown.length;
    markdown += formatClaim(claim, passages.length + 1);
    passages.push(...claim.passages);
    return { start, end: markdown.length };
  });
  return { report: createReport(markdown, passages), ranges };
}
