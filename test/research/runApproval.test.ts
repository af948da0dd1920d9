// The real researcher, pool, bundled server and sampler, with a mock wiki and a mock Claude that spends all it may.
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { ReportStore } from '../../src/research/reportStore.ts';
import { Researcher } from '../../src/research/researcher.ts';
import { RunProgress } from '../../src/research/runProgress.ts';
import { bundleServer } from '../research-server/launch.ts';
import { createTempDirectory, createTestSampler } from '../sampling/fixture.ts';
import { createClient, NEVER_ABORTED } from '../support/servers/host.ts';
import { startWiki } from '../support/wiki.ts';

const HEADINGS = ['Moons', 'Climate', 'Soil', 'Orbit', 'Volcanoes', 'Exploration'];
const QUERIES = ['Phobos orbit', 'Olympus Mons height', 'Valles Marineris length'];

const server = bundleServer();
afterAll(server.remove);

test.for(['brief', 'deep'] as const)(
  'a %s report and its follow-up need one approval each, with every search and full-length answers',
  async (depth) => {
    const wiki = await startWiki();
    onTestFinished(() => wiki.close());
    const { sampler, claude } = await createTestSampler();
    const client = createClient(
      {},
      {
        getBundledLaunch: () => ({
          command: process.execPath,
          args: [server.file],
          env: { PRECIS_WIKI_URL: wiki.url },
        }),
        sample: (params, context) => sampler.createMessage(params, context),
      },
    );
    onTestFinished(() => client.close());
    const researcher = new Researcher({
      tools: client.pool,
      store: new ReportStore(createTempDirectory()),
      onRequestChange: sampler.log.onDidChange,
      getConfiguredTool: () => '',
    });
    const ceilings: number[] = [];
    sampler.approvals.onDidChange(() => {
      for (const { id, runOffer } of sampler.approvals.list()) {
        ceilings.push(runOffer!.maxCost);
        void sampler.approvals.decide(id, { verdict: 'allow' });
      }
    });
    const sections = HEADINGS.map((heading) => ({ heading, search: `Mars ${heading}` }));
    if (depth === 'deep') claude.script({ reply: JSON.stringify({ sections }) });
    claude.setReply(({ tools, tool_choice: toolChoice, messages }) => {
      const input = { query: QUERIES[messages.length % QUERIES.length] };
      return tools && toolChoice.type !== 'none'
        ? { toolUses: [{ name: 'search', input }], thinkingTokens: 500 }
        : { text: 'Mars is a planet [1]. '.repeat(170), thinkingTokens: 1000 };
    });

    const request = { topic: 'Mars', language: 'en', depth, source: 'wikipedia' };
    const { report, partialResultError } = await researcher.research(new RunProgress(request), NEVER_ABORTED);
    expect([partialResultError, report.sections.length]).toEqual([undefined, depth === 'deep' ? 7 : 1]);
    expect(ceilings).toHaveLength(1);
    const { cost } = claude.getBill();
    expect(cost).toBeLessThan(ceilings[0]!);
    expect(ceilings[0]).toBeLessThan(1);

    await researcher.followUp(report, 'How high is Olympus Mons?', new RunProgress(request), NEVER_ABORTED);
    expect(ceilings).toHaveLength(2);
    expect(claude.getBill().cost - cost).toBeLessThan(ceilings[1]!);
  },
);
