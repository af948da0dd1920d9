import { describe, expect, test } from 'vitest';
import { createTestSampler, getRejection } from '../sampling/fixture.ts';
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
} from '../sampling/requests.ts';
import { DEFAULT_TEXT } from '../support/claude/reply.ts';

const THINKING_MODEL = 'claude-sonnet-5-6';
const PLAIN_MODEL = 'claude-haiku-5-5';
const LONG_TEXT = 'Rivers carry water to the sea. '.repeat(40);

const createSampler = (model = THINKING_MODEL) => createTestSampler({ granted: true, settings: { model } });

test('temperature, metadata and annotations are left out, and the log says so', async () => {
  const { ask, getRecord } = await createSampler();
  const annotated = createUserMessage({ ...createText('Hi'), annotations: { priority: 1 }, _meta: { a: 1 } });
  const answer = await ask({ ...createConversation(annotated), temperature: 0.7, metadata: { a: 1 } });
  expect(answer.content).toEqual(createText(DEFAULT_TEXT));
  expect(getRecord().plan!.adaptations).toContainEqual({
    code: 'leftOut',
    fields: ['temperature', 'metadata', 'annotations', '_meta'],
  });
});

describe('maxTokens', () => {
  test.for([THINKING_MODEL, PLAIN_MODEL, 'claude-sonnet-5-5'])(
    'of 20 gives about 20 tokens of text on %s',
    async (model) => {
      const { ask, claude, getRecord } = await createSampler(model);
      claude.setReply(() => LONG_TEXT);
      const { content, stopReason } = await ask(createParams('Go', { maxTokens: 20 }));
      expect(stopReason).toBe('maxTokens');
      expect(content).toBeOneOf([80, 81, 82, 83, 84, 85].map((length) => createText(LONG_TEXT.slice(0, length))));
      expect(getRecord().usage).toMatchObject({ isEstimate: false, outputTokens: claude.getBill().outputTokens });
    },
  );

  test('cuts neither an answer that fits, nor a first word, nor a character', async () => {
    const { ask, claude } = await createSampler();
    claude.script({ reply: 'да'.repeat(40) }, { reply: `Positive. ${LONG_TEXT}` }, { reply: `a${'😀'.repeat(400)}` });
    expect(await ask(createParams('Go', { maxTokens: 20 }))).toMatchObject({
      content: createText('да'.repeat(40)),
      stopReason: 'endTurn',
    });
    expect((await ask(createParams('Go', { maxTokens: 1 }))).content).toEqual(createText('Positive'));
    expect((await ask(createParams('Go', { maxTokens: 1 }))).content).toEqual(createText(`a${'😀'.repeat(4)}`));
  });

  test('aborts the stream of a model that goes on writing past the limit', async () => {
    const { ask, claude, getRecord } = await createSampler();
    claude.script({ reply: LONG_TEXT, fault: 'stall' });
    expect(await ask(createParams('Go', { maxTokens: 5 }))).toMatchObject({
      content: createText('Rivers carry water to'),
      stopReason: 'maxTokens',
    });
    expect(getRecord().usage.isEstimate).toBe(true);
    expect(getRecord().usage.cost).toBeGreaterThanOrEqual(claude.getBill().cost);
    expect(getRecord().usage.cost).toBeLessThan(getRecord().plan!.maxCost);
  });

  test.for([undefined, Number.MAX_SAFE_INTEGER, 1e30])("of %s is held to the user's limit", async (maxTokens) => {
    const { ask, getSentBody, getRecord } = await createSampler(PLAIN_MODEL);
    await ask(createParams('Go', { maxTokens }));
    expect(getSentBody().max_tokens).toBe(8192);
    expect(getRecord().plan!.adaptations).toEqual([{ code: 'maxTokensSet', used: 8192 }]);
  });
});

test.for([
  [['\n'], 'one', 'stopSequence'],
  [[''], 'one\ntwo END three', 'endTurn'],
  [['END'], 'one\ntwo ', 'stopSequence'],
  [['END', ' '], 'one\ntwo', 'stopSequence'],
  [['x'.repeat(2499), 'two'], 'one\n', 'stopSequence'],
] as const)('stop sequences, case %#', async ([stopSequences, expected, stopReason]) => {
  const { ask, claude } = await createSampler();
  claude.setReply(() => 'one\ntwo END three');
  expect(await ask(createParams('Go', { stopSequences }))).toMatchObject({ content: createText(expected), stopReason });
});

test('a stop sequence that arrives in pieces ends a stream that would not end', async () => {
  const { ask, claude } = await createSampler(PLAIN_MODEL);
  claude.setTokensPerSecond(10_000);
  claude.script({ reply: `one\n\n${'two '.repeat(20)}`, fault: 'stall' });
  expect(await ask(createParams('Go', { stopSequences: ['\n\n'] }))).toMatchObject({
    content: createText('one'),
    stopReason: 'stopSequence',
  });
});

test.for([' Paris.', 'The capital is Paris.'])('an assistant prefill is last, and "%s" continues it', async (reply) => {
  const { ask, claude, getSentBody, getAdaptationCodes } = await createSampler();
  claude.setReply(() => reply);
  const answer = await ask(
    createConversation(createUserMessage(createText('France?')), createAssistantMessage(createText('The capital is'))),
  );
  expect(answer.content).toEqual(createText(' Paris.'));
  expect(getSentBody().messages).toMatchObject([
    createUserMessage(createText('France?')),
    createAssistantMessage(createText('The capital is')),
    { role: 'user' },
  ]);
  expect(getAdaptationCodes()).toContain('continuation');
});

test.for([
  ['{', '{"a":1}', '"a":1}'],
  ['[', '[1],[2]]', '[1],[2]]'],
  ['One\nTwo', 'One\nTwo and three\nFour', ' and three'],
] as const)('after %j, the reply %j continues as %j', async ([start, reply, expected]) => {
  const { ask, claude } = await createSampler();
  claude.script({ reply });
  const answer = await ask({ ...createConversation(createAssistantMessage(createText(start))), stopSequences: ['\n'] });
  expect(answer.content).toEqual(createText(expected));
});

describe('tools', () => {
  const schema = { anyOf: [{ $ref: '#/$defs/path' }], $defs: { path: { required: ['path'] } } };
  const tools = [createTool('fs.read', schema), createTool('fs_read')];

  test.for([THINKING_MODEL, PLAIN_MODEL])("loop under the server's own names, ids and schemas on %s", async (model) => {
    const { ask, claude, getSentBody, getAdaptationCodes } = await createSampler(model);
    claude.setReply((body) => ({
      text: 'Reading.',
      toolUses: [{ name: body.tools[0].name, input: { input: { path: 'b' } } }],
    }));
    const round = [
      createAssistantMessage(createToolUse('call:1', 'fs.read', { path: 'a' })),
      createUserMessage(createToolResult('call:1', createText('A'))),
    ];
    const request = {
      ...createConversation(createUserMessage(createText('Go')), ...round, ...round),
      tools,
      toolChoice: { mode: 'required' },
    };
    expect(await ask(request)).toMatchObject({
      stopReason: 'toolUse',
      content: [createText('Reading.'), { type: 'tool_use', name: 'fs.read', input: { path: 'b' } }],
    });
    expect(getSentBody().tools[0].input_schema.properties.input.anyOf).toEqual([
      { $ref: '#/properties/input/$defs/path' },
    ]);
    expect(getSentBody().tools[1].name).toBe('fs_read');
    expect(getSentBody().messages[1].content[0]).toMatchObject({
      name: getSentBody().tools[0].name,
      input: { input: { path: 'a' } },
    });
    expect(getSentBody().tool_choice.type).toBe(model === PLAIN_MODEL ? 'any' : 'auto');
    expect(getAdaptationCodes().includes('toolRequiredByInstruction')).toBe(model === THINKING_MODEL);
    expect(/must .* calling/.test(JSON.stringify(getSentBody().system))).toBe(model === THINKING_MODEL);
  });

  test.for([THINKING_MODEL, PLAIN_MODEL])('a call past maxTokens is not passed on by %s', async (model) => {
    const { ask, claude } = await createSampler(model);
    claude.setReply(() => ({ text: 'Sure', toolUses: [{ name: 'fs_read', input: { path: LONG_TEXT } }] }));
    expect(await ask(createParams('Go', { tools }))).toMatchObject({
      content: createText('Sure'),
      stopReason: 'maxTokens',
    });
  });

  test('results keep their resources, structured content and images', async () => {
    const { ask, getSentBody } = await createSampler();
    const results = createUserMessage(
      createToolResult(
        'a',
        { type: 'resource', resource: { uri: 'file:///a', text: 'A' } },
        { type: 'resource_link', uri: 'file:///b', name: 'b' },
      ),
      { ...createToolResult('b'), structuredContent: { n: 1 } },
      { ...createToolResult('c', createImage()), isError: true },
    );
    await ask(
      createConversation(createAssistantMessage(createToolUse('a'), createToolUse('b'), createToolUse('c')), results),
    );
    expect(getSentBody().messages[1].content).toMatchObject([
      { content: [createText('file:///a\nA'), createText('b <file:///b>')] },
      { content: [createText('{"n":1}')] },
      { is_error: true, content: [{ type: 'text' }] },
      { type: 'text' },
      { type: 'image' },
    ]);
  });
});

describe.for(['png', 'gif', 'jpeg', 'webp'] as const)('a %s image', (format) => {
  test('is answered when mislabelled', async () => {
    const { ask, getSentBody, getAdaptationCodes } = await createSampler();
    await ask(createConversation(createUserMessage(createImage(createImageBytes(format, 8000, 8000), 'image/jpg'))));
    expect(getSentBody().messages[0].content[0].source.media_type).toBe(`image/${format}`);
    expect(getAdaptationCodes()).toContain('imageRelabelled');
  });

  test('is refused when too large or truncated', async () => {
    const { ask } = await createSampler();
    const getImageRejection = (bytes: Buffer) =>
      getRejection(ask(createConversation(createUserMessage(createImage(bytes)))));
    expect((await getImageRejection(createImageBytes(format, 3, 8001))).detail).toContain('3 by 8001 pixels');
    expect((await getImageRejection(createImageBytes(format).subarray(0, format === 'gif' ? 7 : 13))).detail).toContain(
      'damaged',
    );
  });
});

test.for([
  ['refusal', 'refusal'],
  ['model_context_window_exceeded', 'maxTokens'],
])('an empty answer that stops for %s is one text block that stops for %s', async ([given, stopReason]) => {
  const { ask, claude } = await createSampler();
  claude.setReply(() => ({ stopReason: given }));
  expect(await ask(createParams())).toMatchObject({ content: createText(''), stopReason });
});
