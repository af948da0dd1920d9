import { Anthropic } from '@anthropic-ai/sdk';
import { afterAll, expect, test } from 'vitest';
import {
  createAssistantMessage,
  createImageBytes,
  createText,
  createToolUse,
  createUserMessage,
} from '../sampling/requests.ts';
import { serveMockClaude } from '../support/claude.ts';

const claude = await serveMockClaude();
afterAll(() => claude.close());

const client = new Anthropic({ baseURL: claude.url, apiKey: claude.apiKey, maxRetries: 0, timeout: 30_000 });
const send = (changes: object) =>
  client.messages.create({
    model: 'claude-sonnet-5-6',
    max_tokens: 30,
    messages: [{ role: 'user', content: 'Hi' }],
    ...changes,
  });
const turns = (...messages: object[]) => ({ messages });
const tools = (name: string, schema = {}) => ({ tools: [{ name, input_schema: { type: 'object', ...schema } }] });
const result = (more = {}) => ({ type: 'tool_result', tool_use_id: 'a', ...more });
const createImageBlock = (bytes: Buffer) => ({
  type: 'image',
  source: { type: 'base64', media_type: 'image/png', data: bytes.toString('base64') },
});

// The other tests prove little unless the mock is as strict as the API.
test.for<[string, object]>([
  ['temperature: Extra inputs', { temperature: 1 }],
  ['annotations: Extra inputs', turns(createUserMessage({ ...createText('a'), annotations: {} }))],
  ['metadata.a: Extra inputs', { metadata: { a: 1 } }],
  ['prefill', turns(createUserMessage(createText('a')), createAssistantMessage(createText('b')))],
  ['at least one message', turns()],
  ['non-empty content', turns(createUserMessage())],
  ['non-whitespace text', { system: ' ' }],
  ['each stop sequence', { stop_sequences: ['\n'] }],
  ['2500', { stop_sequences: ['a'.repeat(2501)] }],
  ['128000', { max_tokens: 128_001 }],
  ['integer', { max_tokens: 1.5 }],
  ['valid array', { tools: null }],
  ['not supported for this model', { ...tools('a'), tool_choice: { type: 'any' } }],
  ['name: String should match', tools('a.b')],
  ['id: String should match', turns(createAssistantMessage(createToolUse('a:1')))],
  ['input_schema does not support', tools('a', { anyOf: [] })],
  ['Property keys', tools('a', { properties: { 'a b': {} } })],
  [
    'without tool_result',
    turns(createAssistantMessage(createToolUse('a')), createUserMessage(createText('a'), result())),
  ],
  ['unexpected tool_use_id', turns(createUserMessage(result()))],
  ['cannot be empty', turns(createAssistantMessage(createToolUse('a')), createUserMessage(result({ is_error: true })))],
  ['does not match the provided media type', turns(createUserMessage(createImageBlock(createImageBytes('gif'))))],
  ['8000 pixels', turns(createUserMessage(createImageBlock(createImageBytes('png', 8001))))],
  ['within assistant turns', turns(createAssistantMessage(createImageBlock(createImageBytes('png'))))],
  ["'audio' does not match", turns(createUserMessage({ type: 'audio' }))],
  ['not valid JSON', turns(createUserMessage(createText('\ud83d')))],
  ['thinking.type.disabled', { thinking: { type: 'disabled' } }],
  ['effort', { model: 'claude-haiku-4-5', output_config: { effort: 'low' } }],
  ['prompt is too long', { model: 'claude-haiku-4-5', system: 'a'.repeat(900_000) }],
])('the mock refuses with "%s"', async ([message, changes]) => {
  await expect(send(changes)).rejects.toMatchObject({ status: 400, message: expect.stringContaining(message) });
});

test('the mock thinks out of max_tokens', async () => {
  expect(await send({})).toMatchObject({ content: [{ type: 'thinking' }], stop_reason: 'max_tokens' });
});
