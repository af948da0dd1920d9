import { expect, test } from 'vitest';
import { startMockClaude, createTempDirectory } from '../sampling/fixture.ts';
import { createParams } from '../sampling/requests.ts';
import type { ResponseOptions } from '../support/claude/script.ts';
import { prepareRequest } from './prepareRequest.ts';
import { measureCharge } from './interruptions.ts';

const PROSE = 'The okapi lives in the rainforest, and was described in 1901. '.repeat(60);
const signal = new AbortController().signal;

// Unpaced and without thinking, so that timing decides nothing. The benchmark paces the stream.
test.for<[string, ResponseOptions, string?]>([
  ['a cut stream', { reply: PROSE, fault: 'cut' }],
  ['a dropped connection in Chinese text', { reply: '台风是一种热带气旋。'.repeat(60), fault: 'drop' }],
  ['an error event in Russian text', { reply: 'Окапи живёт в тропическом лесу. '.repeat(60), fault: 'streamError' }],
  ['a cut tool call', { reply: { toolUses: [{ name: 'save', input: { text: PROSE } }] }, fault: 'cut' }],
  ['a response without usage', { reply: PROSE, omitUsage: true }],
  ['a 502', { gatewayStatus: 502 }, PROSE.repeat(100)],
])('%s is charged one to two times its bill', async ([name, step, promptText]) => {
  const { usage, billed } = await measureCharge(
    { name, step, promptText, model: 'claude-sonnet-5' },
    Infinity,
    createTempDirectory(),
  );
  expect(usage!.isEstimate).toBe(true);
  expect(usage!.cost / billed).toBeGreaterThanOrEqual(1);
  expect(usage!.cost / billed).toBeLessThanOrEqual(2);
});

test('a cancel before message_start is charged for its input only', async () => {
  const interruption = { name: 'cancel', step: {}, holdsResponse: true, cancelAfterMs: 1 };
  const { usage, billed } = await measureCharge(interruption, Infinity, createTempDirectory());
  expect(usage!.outputTokens).toBe(0);
  expect(usage!.cost).toBeGreaterThanOrEqual(billed);
});

test('an estimate never exceeds max_tokens or the reservation', async () => {
  const interruption = {
    name: 'limit',
    step: { reply: PROSE, omitUsage: true },
    params: { maxTokens: 50 },
    model: 'claude-sonnet-5',
  };
  const { usage, reserved } = await measureCharge(interruption, Infinity, createTempDirectory());
  expect(usage!.outputTokens).toBe(50);
  expect(usage!.cost).toBeLessThanOrEqual(reserved);
});

test.for(['Some text, and then only pings.', ''])('a stream of pings after "%s" times out', async (reply) => {
  const claude = await startMockClaude();
  claude.script({ reply, fault: 'pings' });
  const prepared = await prepareRequest(claude, createTempDirectory(), createParams(), { idleTimeoutMs: 1000 });
  expect(await prepared.send(signal, () => undefined)).toMatchObject({
    error: { details: { code: 'streamCut', timeoutSeconds: 1 } },
  });
});

test('hidden thinking may outlast the idle timeout', async () => {
  const claude = await startMockClaude();
  claude.setTokensPerSecond(100);
  claude.script({ reply: { text: 'Done.', thinkingTokens: 150 }, hideThinking: true });
  const prepared = await prepareRequest(claude, createTempDirectory(), createParams(), { idleTimeoutMs: 1000 });
  expect(await prepared.send(signal, () => undefined)).toMatchObject({ response: { text: 'Done.' } });
});
