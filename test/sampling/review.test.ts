import { expect, test } from 'vitest';
import { DEFAULT_TEXT } from '../support/claude/reply.ts';
import { createTestSampler, getRejection, waitUntil } from './fixture.ts';
import {
  createAssistantMessage,
  createConversation,
  createImage,
  createParams,
  createText,
  createTool,
  createToolResult,
  createToolUse,
  createUserMessage,
} from './requests.ts';

test('the review shows all that is sent, and the edited texts, model and limit are what goes', async () => {
  const { ask, waitForApproval, decide, sampler, getSentBody, getAdaptationCodes } = await createTestSampler();
  const answer = ask({
    ...createConversation(
      createUserMessage(createText('secret 1'), createImage()),
      createAssistantMessage(createToolUse('a')),
      createUserMessage(createToolResult('a', createText('secret 2'))),
    ),
    systemPrompt: 'secret 0',
    tools: [createTool('look')],
  });
  const [request] = (await waitForApproval()).requests;
  const shown = request!.content!.buildPrompt()!;
  expect(shown).toMatchObject({
    system: [createText('secret 0')],
    turns: [
      { role: 'user', blocks: [createText('secret 1'), createImage()] },
      { role: 'assistant', blocks: [{ type: 'toolUse', name: 'look', inputJson: '{}' }] },
      { role: 'user', blocks: [{ type: 'toolResult', blocks: [createText('secret 2')] }] },
    ],
    tools: [{ name: 'look' }],
  });
  const keys = Array.from(JSON.stringify(shown).matchAll(/"key":"(.*?)"/g), (match) => match[1]);
  const costBefore = request!.plan!.maxCost;
  await sampler.approvals.revise(request!.id, { texts: Object.fromEntries(keys.map((key) => [key, 'public'])) });
  await sampler.approvals.revise(request!.id, { model: 'claude-haiku-5-5', maxTokens: 50 });
  expect(request!.plan!.maxCost).toBeLessThan(costBefore);
  expect(request!.preview).not.toContain('secret');
  await decide({ verdict: 'allow' });
  expect((await answer).model).toBe('claude-haiku-5-5');
  expect(JSON.stringify(getSentBody()).match(/secret|public/g)).toEqual(['public', 'public', 'public']);
  expect(getSentBody().max_tokens).toBe(50);
  expect(getAdaptationCodes()).toContain('editedByUser');
});

test.for([
  ['an unknown text', { texts: { nowhere: 'x' } }],
  ['nothing left', { texts: { 'messages.0.content.0': ' ' } }],
  ['an unknown model', { texts: { 'messages.0.content.0': 'x' }, model: 'claude-2' }],
  ['no tokens', { maxTokens: 0 }],
  ['a limit that is no number', { maxTokens: Number.NaN }],
] as const)('after an edit with %s, neither Allow nor a grant sends the unedited prompt', async ([, edits]) => {
  const { ask, waitForApproval, sampler, claude } = await createTestSampler();
  const answer = ask(createParams('secret'));
  const { id, requests } = await waitForApproval();
  await expect(sampler.approvals.revise(requests[0]!.id, edits)).rejects.toHaveProperty('details');
  await expect(sampler.approvals.decide(id, { verdict: 'allow' })).rejects.toThrow('could not be applied');
  const other = ask(createParams('other'));
  await sampler.approvals.decide((await waitUntil(() => sampler.approvals.list()[1])).id, {
    verdict: 'allow',
    grant: 'session',
  });
  await other;
  expect(requests[0]).toMatchObject({ status: 'waiting', preview: 'secret' });
  await sampler.approvals.revise(requests[0]!.id, { texts: { 'messages.0.content.0': 'public' } });
  await sampler.approvals.decide(id, { verdict: 'allow' });
  await answer;
  expect(claude.requests.map(({ body }) => body.messages[0].content)).toEqual([
    [createText('other')],
    [createText('public')],
  ]);
});

test('an edit that changes nothing is not logged as one, and one that comes too late is refused', async () => {
  const { ask, waitForApproval, decide, sampler, getAdaptationCodes } = await createTestSampler();
  const answer = ask(createParams('Hello'));
  const { id } = (await waitForApproval()).requests[0]!;
  await sampler.approvals.revise(id, {
    texts: { 'messages.0.content.0': 'Hello' },
    model: 'claude-sonnet-5-6',
    maxTokens: 100,
  });
  await decide({ verdict: 'allow' });
  expect(await getRejection(sampler.approvals.revise(id, { maxTokens: 5 }))).toEqual({ code: 'withdrawn' });
  await answer;
  expect(getAdaptationCodes()).not.toContain('editedByUser');
});

test('the user can edit the answer before the server gets it', async () => {
  const { ask, waitForApproval, decide, sampler } = await createTestSampler();
  const answer = ask(createParams());
  sampler.approvals.review((await waitForApproval()).id, true);
  await decide({ verdict: 'allow' });
  const { stage, requests } = await waitForApproval();
  expect([stage, requests[0]!.status]).toEqual(['answer', 'reviewingAnswer']);
  const { key } = requests[0]!.content!.answer![0] as { key: string };
  await sampler.approvals.revise(requests[0]!.id, { texts: { [key]: 'Mine.' } });
  await decide({ verdict: 'allow' });
  expect((await answer).content).toEqual(createText('Mine.'));
});

test.for([
  [['First.', 'Second.'], { answer: [createText('Second.')], originalAnswer: [createText(DEFAULT_TEXT)] }],
  [['Undone.', DEFAULT_TEXT], { answer: [createText(DEFAULT_TEXT)], originalAnswer: undefined }],
] as const)('after the edits %j, the log has the original answer only if it differs', async ([texts, expected]) => {
  const { ask, waitForApproval, decide, sampler, getRecord } = await createTestSampler();
  const result = ask(createParams());
  sampler.approvals.review((await waitForApproval()).id, true);
  await decide({ verdict: 'allow' });
  await waitForApproval();
  for (const edit of texts) await sampler.approvals.revise(getRecord().id, { texts: { answer: edit } });
  await decide({ verdict: 'allow' });
  await result;
  const { answer, originalAnswer } = JSON.parse(sampler.log.toJson(getRecord()));
  expect({ answer, originalAnswer }).toMatchObject(expected);
});

test('a withheld answer is still paid for', async () => {
  const { ask, waitForApproval, decide, sampler, getSpentCost, claude, getRecord } = await createTestSampler();
  const answer = ask(createParams());
  sampler.approvals.review((await waitForApproval()).id, true);
  await decide({ verdict: 'allow' });
  await decide({ verdict: 'deny' });
  await expect(answer).rejects.toMatchObject({ code: -1, details: { code: 'answerWithheld' } });
  expect(await getSpentCost()).toBeCloseTo(claude.getBill().cost, 9);
  expect(getRecord().status).toBe('denied');
});

test('a grant given on another approval request does not send a prompt that is under review', async () => {
  const { ask, waitForApproval, sampler, claude } = await createTestSampler();
  const reviewed = ask(createParams('half redacted'));
  const { id, requests } = await waitForApproval();
  sampler.approvals.review(id, false);
  const other = ask(createParams('other'));
  const second = await waitUntil(() => sampler.approvals.list()[1]);
  await sampler.approvals.decide(second.id, { verdict: 'allow', grant: 'session' });
  await other;
  expect(requests[0]?.status).toBe('waiting');
  expect(claude.requests).toHaveLength(1);
  await sampler.approvals.decide(id, { verdict: 'deny' });
  expect(await getRejection(reviewed)).toEqual({ code: 'denied' });
});
