import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createScriptedEntry } from '../support/servers/entries.ts';
import { createSamplingResult, createClient } from '../support/servers/host.ts';
import { isAlive } from '../support/servers/isAlive.ts';

const trial = fc.record({
  stage: fc.constantFrom('start', 'server/discover', 'initialize', 'tools/list', 'tools/call', 'none'),
  fault: fc.constantFrom('die', 'hang', 'endless', 'deep', 'notObject', 'wrongShape'),
  interruption: fc.constantFrom('cancel', 'stop', 'redefine'),
  afterMs: fc.integer({ min: 0, max: 400 }),
});

// An unhandled rejection fails the run by itself.
test('300 faulty servers, interrupted at any moment, leave no process, call or request behind', async () => {
  const client = createClient();
  let openQuestions = 0;
  client.host.sample = (_params, { signal }) => {
    openQuestions++;
    const answer = new Promise<any>((resolve) => {
      if (signal.aborted) resolve(createSamplingResult('Withdrawn'));
      signal.addEventListener('abort', () => resolve(createSamplingResult('Withdrawn')));
    });
    return answer.finally(() => openQuestions--);
  };
  client.host.idleTimeoutMs = 1000;

  const lanes = [1, 2, 3].map(async (seed) => {
    const name = `lane${seed}`;
    const trials = await fc.sample(trial, { seed, numRuns: 100 });
    for (const [index, { stage, fault, interruption, afterMs }] of trials.entries()) {
      const env = { LAUNCHES: client.launchesFile, TRIAL: `${seed}/${index}` };
      client.world.servers[name] = createScriptedEntry(env, { [stage]: fault });
      const controller = new AbortController();
      const ended = client.call(name, 'sample', { count: 3 }, { signal: controller.signal }).catch((error) => error);
      await new Promise((resolve) => setTimeout(resolve, afterMs));
      if (interruption === 'redefine') client.world.servers[name] = createScriptedEntry(env, { 'tools/call': 'die' });
      await client.pool.refresh();
      if (interruption === 'cancel') controller.abort();
      else await client.stop(name);
      const error = await ended;
      expect(error.details?.code ?? error.name, `${stage} ${fault} ${interruption}`).toMatch(
        /^(AbortError|server|message)/,
      );
    }
  });
  await Promise.all(lanes);
  await client.pool.dispose();

  expect(client.launches().length).toBeGreaterThan(100);
  await vi.waitFor(() => expect(client.launches().filter(isAlive)).toEqual([]), { timeout: 10_000 });
  expect(openQuestions).toBe(0);
  await client.close();
});
