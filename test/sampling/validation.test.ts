import { expect, test, vi } from 'vitest';
import { createTestSampler, getRejection } from './fixture.ts';
import {
  createAssistantMessage,
  createConversation,
  createImage,
  createImageBytes,
  createParams,
  createText,
  createTool,
  createToolResult,
  createToolUse,
  createUserMessage,
} from './requests.ts';

const audio = { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' };
const called = createAssistantMessage(createToolUse('a'));
const deep = JSON.parse(`${'['.repeat(100_000)}${']'.repeat(100_000)}`);
const createHugeImage = (megabytes: number) => createImage(Buffer.concat([createImageBytes('png')], megabytes * 1e6));

test.for<[string, () => unknown]>([
  ['audio', () => createConversation(createUserMessage(audio))],
  ['content.0.content.0 is audio', () => createConversation(called, createUserMessage(createToolResult('a', audio)))],
  [
    'binary resource',
    () =>
      createConversation(
        called,
        createUserMessage(createToolResult('a', { type: 'resource', resource: { uri: 'a:b', blob: 'AAAA' } })),
      ),
  ],
  ['params', () => 'nonsense'],
  ['messages', () => ({ maxTokens: 1 })],
  ['messages.0.role', () => createConversation({ role: 'system', content: createText('a') })],
  ['nothing to send', () => createConversation()],
  ['nothing to send', () => createParams(' \n')],
  ['maxTokens', () => createParams('a', { maxTokens: -1 })],
  ['stopSequences', () => createParams('a', { stopSequences: Array(1001).fill('a') })],
  ['no tool_result', () => createConversation(called)],
  ['lacks a tool_result', () => createConversation(called, createUserMessage(createText('a')))],
  ['answers no tool_use', () => createConversation(createUserMessage(createToolResult('a')))],
  ['repeated', () => createConversation(called, createUserMessage(createToolResult('a'), createToolResult('a')))],
  ['mixes', () => createConversation(called, createUserMessage(createText('a'), createToolResult('a')))],
  [
    'id twice',
    () =>
      createConversation(
        createAssistantMessage(createToolUse('a'), createToolUse('a')),
        createUserMessage(createToolResult('a')),
      ),
  ],
  ['only the assistant', () => createConversation(createUserMessage(createToolUse('a')))],
  ['only the user', () => createConversation(called, createAssistantMessage(createToolResult('a')))],
  ['same name', () => createParams('a', { tools: [createTool('a'), createTool('a')] })],
  ['no tools', () => createParams('a', { toolChoice: { mode: 'required' } })],
  [
    'not JPEG, PNG, GIF or WebP',
    () => createConversation(createUserMessage(createImage(Buffer.from('<svg/>'), 'image/svg+xml'))),
  ],
  ['over 10 MB', () => createConversation(createUserMessage(createHugeImage(8)))],
  ['over 32 MB', () => createConversation(createUserMessage(...Array(4).fill(createHugeImage(7))))],
  ['nested more than 100', () => createParams('a', { _meta: { deep } })],
])('a request is refused with "%s" before the user is asked for anything', async ([cause, params]) => {
  const requestCredentials = vi.fn<() => Promise<undefined>>();
  const { ask, sampler, getRecord } = await createTestSampler({
    keys: { getStoredCredentials: requestCredentials, requestCredentials },
  });
  await expect(ask(params())).rejects.toMatchObject({ code: -32602, message: expect.stringContaining(cause) });
  expect(requestCredentials).not.toHaveBeenCalled();
  expect(JSON.parse(sampler.log.toJson(getRecord()))).toMatchObject({
    status: 'failed',
    problem: { code: 'invalidRequest' },
  });
});

test("a prompt may fill the model's window, and one far past it is not sent", async () => {
  const { ask, claude } = await createTestSampler({ granted: true, settings: { model: 'claude-haiku-4-5' } });
  const tooLong = { code: 'promptTooLong', model: 'claude-haiku-4-5' };
  expect(await getRejection(ask(createParams('a'.repeat(2_000_000))))).toEqual(tooLong);
  expect(claude.requests).toEqual([]);
  expect(await getRejection(ask(createParams('a'.repeat(790_000))))).toBe('answered');
  expect(await getRejection(ask(createParams('a'.repeat(900_000))))).toEqual(tooLong);
});
