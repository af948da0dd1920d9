// One editor window, as a process, whose user answers no approval request. It calls a tool and prints the first error.
import { readFileSync } from 'node:fs';
import { createClaudeProvider } from '../../../src/claude/provider.ts';
import { createSamplingService } from '../../../src/sampling/pipeline.ts';
import { createClient } from '../../support/servers/host.ts';
import { SETTINGS } from '../requests.ts';

// A file, because the arguments can be longer than a command line.
const { server, tool, args, access, storageDir } = JSON.parse(readFileSync(process.argv[2]!, 'utf8'));
const keys = { getStoredCredentials: async () => access, requestCredentials: async () => access };
const settings = { ...SETTINGS, requestsPerMinute: 1e6 };
const provider = createClaudeProvider({ keys, storageDir });
const sampler = createSamplingService({ provider, settings: () => settings, storageDir });

// Waiting requests keep the call open, so the refusal of the last one ends the trial.
let refuseLast: (details: unknown) => void;
const lastRefusal = new Promise((resolve) => (refuseLast = resolve));
let requests = 0;
const client = createClient(
  { server },
  {
    sample(params, origin) {
      const answer = sampler.createMessage(params, origin);
      if (++requests === args.count) answer.catch(({ details }) => refuseLast(details));
      return answer;
    },
  },
);
const call = client.callTool('server', tool, args).then(
  ({ _meta }) => _meta?.['precis/problem'],
  ({ details }) => details,
);
console.log(JSON.stringify(await Promise.race([call, lastRefusal])));
await client.close();
