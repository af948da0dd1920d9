import { setTimeout as sleep } from 'node:timers/promises';
import { createParams } from '../sampling/requests.ts';
import { serveMockClaude } from '../support/claude.ts';
import type { ResponseOptions } from '../support/claude/script.ts';
import { prepareRequest } from './prepareRequest.ts';

export interface Interruption {
  readonly name: string;
  readonly step: ResponseOptions;
  readonly promptText?: string;
  readonly params?: object;
  readonly model?: string;
  /** From the request's arrival at the mock. */
  readonly cancelAfterMs?: number;
  readonly holdsResponse?: boolean;
}

const SENTENCE = 'The okapi lives in the rainforest of the Congo, and was described in 1901. ';
const PROSE = SENTENCE.repeat(8);
const HAIKU = 'claude-haiku-5-5';
const IDLE_TIMEOUT_MS = 3000;

/** Unless one says otherwise, the prompt is one word, so that the output, which is estimated, dominates the bill. */
export const INTERRUPTIONS: readonly Interruption[] = [
  { name: 'Local stop sequence', step: { reply: `Yes.\n${PROSE.repeat(2)}` }, params: { stopSequences: ['\n'] } },
  { name: 'Cut stream', step: { reply: PROSE, fault: 'cut' } },
  { name: 'Cut stream, 400 kB prompt', step: { reply: PROSE, fault: 'drop' }, promptText: SENTENCE.repeat(5400) },
  { name: 'Cut stream, Chinese text', step: { reply: '台风是一种热带气旋。'.repeat(16), fault: 'cut' } },
  { name: 'Cut stream, a few words and no thinking', step: { reply: SENTENCE, fault: 'cut' }, model: HAIKU },
  { name: 'Error event in the stream', step: { reply: PROSE, fault: 'streamError' } },
  { name: 'Timeout of a silent stream', step: { reply: PROSE, fault: 'stall' } },
  { name: 'Timeout of a stream of pings', step: { reply: PROSE, fault: 'pings' } },
  { name: 'Cancel during text', step: { reply: PROSE.repeat(4) }, cancelAfterMs: 3000 },
  {
    name: 'Cancel during hidden thinking',
    step: { reply: { text: PROSE, thinkingTokens: 2000 }, hideThinking: true },
    cancelAfterMs: 4000,
  },
  { name: 'Cancel before `message_start`', step: {}, holdsResponse: true, cancelAfterMs: 500 },
  {
    name: 'Timeout before `message_start`, 8 kB prompt',
    step: {},
    holdsResponse: true,
    promptText: SENTENCE.repeat(108),
  },
  { name: '502 or 504 after the model ran', step: { reply: SENTENCE, gatewayStatus: 504 } },
  { name: 'Gateway that reports no usage', step: { reply: PROSE, omitUsage: true, hideThinking: true } },
];

/** Runs one attempt against a mock that streams at `tokensPerSecond`. Costs are in US dollars. */
export async function measureCharge(interruption: Interruption, tokensPerSecond: number, storageDir: string) {
  const { step, promptText = 'Go', params, model, cancelAfterMs, holdsResponse } = interruption;
  const controller = new AbortController();
  const claude = await serveMockClaude({
    nextStep() {
      if (cancelAfterMs) setTimeout(() => controller.abort(), cancelAfterMs);
      return { ...step, startAfter: holdsResponse ? new Promise(() => undefined) : undefined };
    },
  });
  try {
    claude.setTokensPerSecond(tokensPerSecond);
    const prepared = await prepareRequest(
      claude,
      storageDir,
      createParams(promptText, { maxTokens: 4000, ...params }),
      {
        model,
        idleTimeoutMs: IDLE_TIMEOUT_MS,
      },
    );
    const { usage } = await prepared.send(controller.signal, () => undefined);
    while (claude.requests[0]?.status === undefined) await sleep(5);
    return { usage, billed: claude.getBill().cost, reserved: prepared.summary.maxCost };
  } finally {
    await claude.close();
  }
}
