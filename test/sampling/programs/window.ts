// One editor window's sampling, as a process. Each job prints a line for each thing that it has finished.
import { writeSync } from 'node:fs';
import { createClaudeProvider } from '../../../src/claude/provider.ts';
import { createSamplingService } from '../../../src/sampling/pipeline.ts';
import { createParams, SETTINGS } from '../requests.ts';

const { job, storageDir, access, dailyBudget, name } = JSON.parse(process.argv[2]!);
const keys = { getStoredCredentials: async () => access, requestCredentials: async () => access };
const settings = { ...SETTINGS, dailyBudget, requestsPerMinute: 1e6 };
const sampler = createSamplingService({
  provider: createClaudeProvider({ keys, storageDir }),
  settings: () => settings,
  storageDir,
});
const origin = { server: { name, identity: name }, calls: [], signal: new AbortController().signal };
const report = (line: string) => writeSync(1, `${line}\n`);

sampler.approvals.onDidChange(() => {
  for (const { id } of sampler.approvals.list()) {
    sampler.approvals
      .decide(id, { verdict: 'allow', grant: 'always' })
      .catch((error) => report(`grant ${error.details.code}`));
  }
});

async function sampleUntilRefused(): Promise<void> {
  try {
    for (;;) {
      await sampler.createMessage(createParams(), origin);
      report('answered');
    }
  } catch (error) {
    report((error as { details: { code: string } }).details.code);
  }
}

/** A block is stored exactly as a grant is, and needs no approval request. */
async function saveGrant(count: number): Promise<void> {
  const identity = `${name}-${count % 3}`;
  await sampler.grants.block({ name, identity });
  report(`saved ${identity}`);
}

async function saveGrantsWithoutEnd(): Promise<void> {
  for (let count = 1; ; count++) await saveGrant(count);
}

if (job === 'serial') await sampleUntilRefused();
else if (job === 'parallel') await Promise.all(Array.from({ length: 8 }, sampleUntilRefused));
else {
  // Both have worked once by the first line, so that a kill finds them at work however slow the machine.
  await sampler.createMessage(createParams(), origin);
  await saveGrant(0);
  await Promise.all([sampleUntilRefused(), sampleUntilRefused(), saveGrantsWithoutEnd()]);
}
