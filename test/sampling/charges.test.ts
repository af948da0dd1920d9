import { expect, test } from 'vitest';
import { createTestSampler, getRejection } from './fixture.ts';
import { createParams } from './requests.ts';

const SENTENCE = 'The okapi lives in the rainforest of the Congo, and was described in 1901. ';

test.for([
  ['once', 2, 'answered'],
  ['on every attempt', 8, { code: 'streamCut' }],
] as const)(
  'two 400 kB requests whose streams are cut %s are charged one to two times the bill',
  async ([, cutCount, expected]) => {
    const { ask, claude, getSpentCost } = await createTestSampler({ granted: true });
    claude.script(...Array(cutCount).fill('cut'));
    const params = createParams(SENTENCE.repeat(5400), { maxTokens: 8192 });
    const outcomes = await Promise.all([getRejection(ask(params)), getRejection(ask(params))]);
    const ratio = (await getSpentCost()) / claude.getBill().cost;
    expect(outcomes).toEqual([expected, expected]);
    expect(ratio).toBeGreaterThanOrEqual(1);
    expect(ratio).toBeLessThanOrEqual(2);
    expect(await getRejection(ask(createParams()))).toBe('answered');
  },
);
