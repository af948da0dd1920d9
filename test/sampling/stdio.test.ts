import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_TEXT } from '../support/claude/reply.ts';
import { createTestSampler, getRejection, waitUntil } from './fixture.ts';
import {
  createAssistantMessage,
  createConversation,
  createImage,
  createParams,
  createText,
  createTool,
  createUserMessage,
} from './requests.ts';
import { bundleTestProgram, connectServers, type TestEra } from './servers.ts';

const directory = mkdtempSync(path.join(tmpdir(), 'precis-pipes-'));
const program = await bundleTestProgram('server', directory);
afterAll(() => rmSync(directory, { recursive: true }));

const ANSWER = {
  role: 'assistant',
  model: 'claude-sonnet-5-6',
  stopReason: 'endTurn',
  content: createText(DEFAULT_TEXT),
};

async function connectServer(era: TestEra) {
  const window = await createTestSampler();
  return { ...window, ...connectServers(window.sampler, program, { server: era }) };
}

describe.for(['legacy', 'modern'] as const)('a real server of the %s era', (era) => {
  test('gets three requests answered after one approval request', async () => {
    const { sample, waitForApproval, decide, claude } = await connectServer(era);
    claude.setReply(({ tools }) => (tools ? { toolUses: [{ name: tools[0].name, input: { a: 1 } }] } : DEFAULT_TEXT));
    const outcomes = sample('server', [
      {
        ...createConversation(
          createUserMessage(createText('a'), createImage()),
          createAssistantMessage(createText('b')),
        ),
        systemPrompt: 'c',
        temperature: 1,
      },
      createParams('No limit', { maxTokens: undefined }),
      createParams('Call', { tools: [createTool('fs.read')], toolChoice: { mode: 'required' } }),
    ]);
    expect((await waitForApproval()).requests).toHaveLength(3);
    await decide({ verdict: 'allow' });
    expect(await outcomes).toMatchObject([
      ANSWER,
      ANSWER,
      { stopReason: 'toolUse', content: [{ type: 'tool_use', name: 'fs.read', input: { a: 1 } }] },
    ]);
  });

  test('is answered when the user takes five minutes', async () => {
    const { sample, decide, sampler } = await connectServer(era);
    await sample('server', []).catch(() => undefined);
    const asked = new Promise((resolve) => sampler.approvals.onDidChange(resolve));
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const outcomes = sample('server', [createParams()]);
    await asked;
    await vi.advanceTimersByTimeAsync(5 * 60_000);
    vi.useRealTimers();
    await decide({ verdict: 'allow' });
    expect(await outcomes).toMatchObject([ANSWER]);
  });

  const endings = era === 'legacy' ? ['is cancelled', 'dies', 'gives up'] : ['is cancelled', 'dies'];
  describe.for(endings)('that %s', (ending) => {
    async function start() {
      const window = await connectServer(era);
      const controller = new AbortController();
      const call = getRejection(window.sample('server', [createParams()], { signal: controller.signal }));
      const { id } = await window.waitForApproval();
      const pid = await waitUntil(() => window.pids.get('server'));
      const end = async () => {
        if (ending === 'is cancelled') controller.abort();
        else process.kill(pid, ending === 'dies' ? 'SIGKILL' : 'SIGUSR2');
        await Promise.all([call, waitUntil(() => window.getRecord().status === 'cancelled')]);
      };
      return { ...window, allow: () => window.sampler.approvals.decide(id, { verdict: 'allow' }), end };
    }
    const lacksSignal = ending === 'gives up' && process.platform === 'win32';

    test('cancels its approval request', async ({ skip }) => {
      skip(lacksSignal, 'Windows has no SIGUSR2.');
      const { end, allow, sampler, claude, getSpentCost } = await start();
      await end();
      expect(sampler.approvals.list()).toEqual([]);
      await allow();
      expect([claude.requests, await getSpentCost()]).toEqual([[], 0]);
    });

    test('stops Claude writing', async ({ skip }) => {
      skip(lacksSignal, 'Windows has no SIGUSR2.');
      const { end, allow, claude, getRecord, getSpentCost } = await start();
      claude.script('stall');
      await allow();
      await waitUntil(() => getRecord().content!.draft);
      await end();
      await waitUntil(() => claude.requests[0]!.aborted);
      expect(await getSpentCost()).toBeGreaterThan(claude.getBill().cost);
    });
  });
});

test('a legacy-era server is told why: -1 for the rest of a denied call, and -32602 for audio', async () => {
  const { sample, decide, claude } = await connectServer('legacy');
  const outcomes = sample('server', [createParams()], { repeat: 3 });
  await decide({ verdict: 'deny' });
  expect(await outcomes).toMatchObject([{ code: -1 }, { code: -1 }, { code: -1 }]);
  expect(
    await sample('server', [createConversation(createUserMessage({ type: 'audio', mimeType: 'audio/wav', data: '' }))]),
  ).toEqual([{ code: -32602, message: expect.stringContaining('audio') }]);
  expect(claude.requests).toEqual([]);
});
