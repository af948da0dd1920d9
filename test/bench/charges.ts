// `node test/bench/charges.ts`: what each kind of interruption is charged, against what the mock Claude bills.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { INTERRUPTIONS, measureCharge } from '../claude/interruptions.ts';

const TOKENS_PER_SECOND = [60, 80, 100];

const storageDir = await mkdtemp(path.join(tmpdir(), 'precis-charges-'));
console.log(
  `| Interruption | ${TOKENS_PER_SECOND.map((rate) => `Charged ÷ billed at ${rate} tokens/s`).join(' | ')} |`,
);
console.log(`|---|${'--:|'.repeat(TOKENS_PER_SECOND.length)}`);
const rows = await Promise.all(
  INTERRUPTIONS.map(async (interruption) => {
    const cells: string[] = [];
    for (const rate of TOKENS_PER_SECOND) {
      const { usage, billed } = await measureCharge(interruption, rate, storageDir);
      const ratio = (usage?.cost ?? 0) / billed;
      const isInRange = ratio >= 1 && ratio <= 2;
      if (!isInRange) process.exitCode = 1;
      cells.push(isInRange ? ratio.toFixed(2) : `**${ratio.toFixed(2)}: not between 1 and 2**`);
    }
    return `| ${interruption.name} | ${cells.join(' | ')} |`;
  }),
);
console.log(rows.join('\n'));
await rm(storageDir, { recursive: true, force: true });
