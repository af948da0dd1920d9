import { specTypeSchemas } from '@modelcontextprotocol/client';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createTestSampler, startMockClaude } from '../sampling/fixture.ts';
import { createImageBytes } from '../sampling/requests.ts';
import { MODELS } from '../support/claude/models.ts';

const some = <T>(item: fc.Arbitrary<T>, maxLength = 3) => fc.array(item, { maxLength });
const awkward = fc.constantFrom(
  '',
  ' ',
  '\n',
  '\u0085',
  '\u001c',
  '\ud83d',
  'a\udc00',
  'a.b',
  'a_b',
  'a b',
  '__proto__',
  'input',
  'é'.repeat(70),
  'x'.repeat(1300),
);
const words = fc.oneof(awkward, fc.string(), fc.string({ unit: 'binary' }));
const json = fc.dictionary(
  words,
  fc.oneof(words, fc.integer(), some(words), fc.dictionary(words, words, { maxKeys: 2 })),
  { maxKeys: 3 },
);

/** A record in which every field of `optional` may be missing. */
function shape(required: Record<string, fc.Arbitrary<unknown>>, optional: Record<string, fc.Arbitrary<unknown>> = {}) {
  return fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) });
}

const type = (name: string) => ({ type: fc.constant(name) });
const extras = { annotations: fc.constant({ audience: ['user'] }), _meta: fc.constant({ a: 1 }) };
const text = shape({ ...type('text'), text: words }, extras);
const imageData = fc.tuple(fc.constantFrom('png', 'gif', 'jpeg', 'webp'), fc.boolean()).map(([format, isLoose]) =>
  createImageBytes(format)
    .toString('base64')
    .replace(isLoose ? /=*$/ : /^/, isLoose ? '\n' : ''),
);
const mimeType = fc.constantFrom('image/png', 'image/jpg', 'image/svg+xml');
const image = shape({ ...type('image'), data: imageData, mimeType }, extras);
const resource = fc.oneof(
  shape({ ...type('resource_link'), uri: words, name: words }, { description: words }),
  shape({
    ...type('resource'),
    resource: fc.oneof(shape({ uri: words, text: words }), shape({ uri: words, mimeType, blob: imageData })),
  }),
);

const plainTurn = shape(
  { role: fc.constantFrom('user', 'assistant'), content: fc.oneof(text, image, some(fc.oneof(text, image))) },
  { _meta: extras._meta },
);
const toolCall = fc.record({
  id: words,
  use: shape({ ...type('tool_use'), name: words, input: json }),
  result: shape(
    { ...type('tool_result'), content: some(fc.oneof(text, image, resource)) },
    { isError: fc.boolean(), structuredContent: json },
  ),
});
const toolRound = fc
  .tuple(
    some(fc.oneof(text, image), 2),
    fc.uniqueArray(toolCall, { minLength: 1, maxLength: 3, selector: ({ id }) => id }),
  )
  .map(([remarks, calls]) => [
    { role: 'assistant', content: [...remarks, ...calls.map(({ id, use }) => ({ ...use, id }))] },
    { role: 'user', content: calls.map(({ id, result }) => ({ ...result, toolUseId: id })).toReversed() },
  ]);
const turns = some(fc.oneof(plainTurn, toolRound)).map((parts) => parts.flat());

const schemas = some(json, 2);
const inputSchema = shape(type('object'), {
  properties: fc.dictionary(words, json, { maxKeys: 3 }),
  anyOf: schemas,
  oneOf: schemas,
  allOf: schemas,
});
const tools = fc.uniqueArray(shape({ name: words, inputSchema }, { description: words, title: words }), {
  maxLength: 4,
  selector: ({ name }) => name,
});

const request = shape(
  {
    messages: fc
      .tuple(turns, turns)
      .map(([before, after]) => [...before, { role: 'user', content: { type: 'text', text: 'Go' } }, ...after]),
    maxTokens: fc.oneof(fc.integer({ min: 1, max: 200_000 }), fc.constant(Number.MAX_SAFE_INTEGER)),
    tools,
  },
  {
    systemPrompt: words,
    temperature: fc.constantFrom(0, 1.5),
    metadata: json,
    includeContext: fc.constantFrom('none', 'allServers'),
    stopSequences: some(words, 5),
    toolChoice: shape({}, { mode: fc.constantFrom('auto', 'required', 'none') }),
  },
).map((params) => ((params['tools'] as unknown[]).length > 0 ? params : { ...params, toolChoice: undefined }));

// The SDK warns at each use of a model that is about to retire.
vi.spyOn(console, 'warn').mockReturnValue();

const RUNS = Number(process.env['PRECIS_PROPERTY_RUNS'] ?? 25);

test.for(['full', 'bare', 'absent'] as const)(
  'no valid request gets a 400, or costs more than was shown, on any model (Models API: %s)',
  { timeout: 600_000 },
  async (modelsApi) => {
    const claude = await startMockClaude({ modelsApi });
    const { ask, settings, getRecord } = await createTestSampler({
      claude,
      granted: true,
      settings: { maxTokens: 1e6, dailyBudget: 1e6, requestsPerMinute: 1e6 },
    });
    const property = fc.asyncProperty(request, async (params) => {
      expect(specTypeSchemas.CreateMessageRequestParams['~standard'].validate(params)).not.toHaveProperty('issues');
      for (const { id } of MODELS) {
        claude.reset();
        settings.model = id;
        const answer = await ask(params);
        expect(specTypeSchemas.CreateMessageResultWithTools['~standard'].validate(answer)).not.toHaveProperty('issues');
        expect([answer.model, claude.requests.length]).toEqual([id, 1]);
        expect(getRecord().usage.cost).toBeCloseTo(claude.getBill().cost, 9);
        expect(getRecord().usage.cost).toBeLessThanOrEqual(getRecord().plan!.maxCost);
      }
    });
    await fc.assert(property, { seed: modelsApi.charCodeAt(0), numRuns: RUNS });
  },
);
