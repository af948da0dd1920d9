import { expect, test } from 'vitest';
import { hasEnded } from '../../src/sampling/record.ts';
import { DEFAULT_TEXT } from '../support/claude/reply.ts';
import { createTestSampler, getRejection } from './fixture.ts';
import { createParams, createText } from './requests.ts';

test('the log follows a request step by step, and copies it as JSON', async () => {
  const { ask, decide, sampler, getRecord, claude } = await createTestSampler();
  const steps = new Set<string>();
  sampler.log.onDidChange(({ status, content }) => steps.add(`${status}:${content!.draft}`));
  const asked = createParams('Hello', { _meta: { section: 2 } });
  const answer = ask(asked);
  await decide({ verdict: 'allow' });
  await answer;
  expect([...steps]).toEqual([
    'preparing:',
    'waiting:',
    'queued:',
    'writing:',
    `writing:${DEFAULT_TEXT.slice(0, 24)}`,
    `writing:${DEFAULT_TEXT}`,
    `answered:${DEFAULT_TEXT}`,
  ]);
  const { inputTokens, outputTokens, cost } = claude.getBill();
  const time = expect.any(Number);
  const copied = JSON.parse(sampler.log.toJson(getRecord()));
  expect(Object.keys(copied).join(' ')).toBe(
    'version server tools id meta preview status attempts times usage plan stopReason asked sent answer',
  );
  expect(Object.keys(copied.plan)).toEqual(['model', 'maxTokens', 'maxCost', 'adaptations']);
  expect(copied).toMatchObject({
    server: 'writer',
    meta: { section: 2 },
    asked,
    sent: { turns: [{ role: 'user', blocks: [createText('Hello')] }] },
    answer: [createText(DEFAULT_TEXT)],
    stopReason: 'endTurn',
    times: { received: time, sent: time, firstText: time, ended: time },
    usage: { inputTokens, outputTokens, cost: expect.closeTo(cost, 9), isEstimate: false },
  });
});

test('the log keeps the last 500 ended requests and every open one', async () => {
  const { ask, sampler } = await createTestSampler();
  void ask(createParams('Open'));
  for (let count = 0; count < 600; count++) await getRejection(ask({ count }));
  const records = sampler.log.list();
  expect([records.length, records[0]!.content!.rawParams, records.at(-1)!.preview]).toEqual([
    501,
    { count: 599 },
    'Open',
  ]);
});

test('the log drops the content of old requests, but never before their last change is emitted', async () => {
  const { ask, sampler } = await createTestSampler();
  const hadContent: boolean[] = [];
  sampler.log.onDidChange((record) => hasEnded(record) && hadContent.push(record.content !== undefined));
  const filler = 'a'.repeat(7_000_000);
  for (const params of [{ _meta: { filler } }, { filler }, { filler }, { filler }]) await getRejection(ask(params));
  expect(hadContent).toEqual([true, true, true, true]);
  expect(sampler.log.list().map(({ content }) => content !== undefined)).toEqual([true, true, false]);
});
