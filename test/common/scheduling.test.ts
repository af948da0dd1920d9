import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createEventLoopLimiter } from '../../src/common/scheduling.ts';

test('callers pass in order, a few in each turn, and a later one passes at once', async () => {
  const gate = createEventLoopLimiter(2);
  const passed: number[] = [];
  const all = Promise.all([1, 2, 3, 4, 5].map((caller) => gate().then(() => passed.push(caller))));
  await Promise.resolve().then().then();
  expect(passed).toEqual([1, 2]);
  await setImmediate();
  expect(passed).toEqual([1, 2, 3, 4]);
  await all;
  expect(passed).toEqual([1, 2, 3, 4, 5]);
  await setImmediate();
  expect(await Promise.race([gate().then(() => 'at once'), setImmediate('later')])).toBe('at once');
});
