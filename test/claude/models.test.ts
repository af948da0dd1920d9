import { expect, onTestFinished, test, vi } from 'vitest';
import { createTestSampler, getRejection, startMockClaude, waitUntil } from '../sampling/fixture.ts';
import { createParams, SERVER } from '../sampling/requests.ts';
import { MODELS } from '../support/claude/models.ts';

const createHints = (...names: string[]) => ({ hints: names.map((name) => ({ name })) });
const NEW_SONNET = { ...MODELS[0]!, id: 'claude-sonnet-6' };

test.for<[object, string, boolean?]>([
  [{}, 'sonnet-5-6'],
  [createHints('claude'), 'sonnet-5-6'],
  [createHints('', 'Haiku'), 'haiku-5-5'],
  [createHints('claude-sonnet-5'), 'sonnet-5'],
  [createHints('claude-haiku-4-5-20251001'), 'haiku-4-5'],
  [createHints('opus-4.7'), 'opus-4-7'],
  [createHints('claude-3-5-haiku-20241022'), 'haiku-5-5', true],
  [createHints('gpt-4o', 'opus'), 'opus-5-6', true],
  [createHints('fable'), 'sonnet-5-6', true],
  [{ ...createHints('gpt-4o'), costPriority: 1 }, 'haiku-5-5', true],
  [{ ...createHints('sonnet'), costPriority: 1 }, 'sonnet-5-6'],
  [{ speedPriority: 0.9, intelligencePriority: 0.2 }, 'haiku-5-5'],
  [{ costPriority: 0.5, intelligencePriority: 0.8 }, 'sonnet-5-6'],
  [{ intelligencePriority: 1 }, 'opus-5-6'],
])('%j chooses %s', async ([modelPreferences, model, isReplaced = false]) => {
  const { ask, getAdaptationCodes } = await createTestSampler({ granted: true });
  expect((await ask(createParams('Go', { modelPreferences }))).model).toBe(`claude-${model}`);
  expect(getAdaptationCodes().includes('hintReplaced')).toBe(isReplaced);
});

test('the user can allow a more expensive model line, and pin a model for all servers or one', async () => {
  const { ask, settings } = await createTestSampler({ granted: true, settings: { allowExpensiveModels: true } });
  const getSelectedModel = async (name: string) =>
    (await ask(createParams('Go', { modelPreferences: createHints('fable') }), { server: { ...SERVER, name } })).model;
  expect(await getSelectedModel('a')).toBe('claude-fable-5-2');
  Object.assign(settings, { model: 'claude-opus-5', serverModels: { a: 'claude-haiku-4-5', b: 'auto' } });
  expect([await getSelectedModel('a'), await getSelectedModel('b'), await getSelectedModel('constructor')]).toEqual([
    'claude-haiku-4-5',
    'claude-fable-5-2',
    'claude-opus-5',
  ]);
  settings.model = 'claude-2';
  expect(await getRejection(getSelectedModel('c'))).toEqual({ code: 'unknownModel', model: 'claude-2' });
});

test.for(['full', 'bare'] as const)(
  'a new model (%s listing) is used only by name, at an assumed price',
  async (modelsApi) => {
    const claude = await startMockClaude({ modelsApi, models: [NEW_SONNET, ...MODELS] });
    const { ask, getRecord } = await createTestSampler({ claude, granted: true });
    const getModel = async (...names: string[]) =>
      (await ask(createParams('Go', { modelPreferences: createHints(...names) }))).model;
    expect([await getModel(), await getModel('sonnet'), await getModel('claude-3-sonnet')]).toEqual(
      Array(3).fill('claude-sonnet-5-6'),
    );
    expect(await getModel('claude-sonnet-6')).toBe(NEW_SONNET.id);
    expect(getRecord().usage).toMatchObject({
      cost: expect.closeTo(1.5 * claude.requests[3]!.bill.cost, 9),
      isEstimate: true,
    });
  },
);

test.for([
  [['claude-3-5-sonnet-20241022', 'us.anthropic.claude-sonnet-4-6-v1:0', 'anthropic/Claude-Sonnet-5.5'], 2],
  [['claude-3-5-sonnet-20241022', 'claude-sonnet-6-10', 'claude-sonnet-6-9'], 1],
] as const)('of %j, the newest is at index %i', async ([ids, index]) => {
  const claude = await startMockClaude({ modelsApi: 'bare', models: ids.map((id) => ({ ...MODELS[4]!, id })) });
  const { ask } = await createTestSampler({ claude, granted: true });
  expect((await ask(createParams())).model).toBe(ids[index]);
});

test("a gateway without the Models API gets a pinned model's name as it is", async () => {
  const model = 'anthropic/claude-sonnet-5.6';
  const claude = await startMockClaude({ modelsApi: 'absent', models: [{ ...MODELS[0]!, id: model }] });
  const { ask, getRecord } = await createTestSampler({ claude, granted: true, settings: { model } });
  expect((await ask(createParams())).model).toBe(model);
  expect(getRecord().plan!.model).toMatchObject({ inputPrice: 2, isPriceAssumed: false });
});

test('a long prompt to Haiku 5.5 is counted at its higher rate', async () => {
  const { ask, claude, getSpentCost } = await createTestSampler({
    granted: true,
    settings: { model: 'claude-haiku-5-5' },
  });
  await ask(createParams('a'.repeat(500_000)));
  expect(await getSpentCost()).toBeCloseTo(claude.getBill().cost, 9);
});

test('the catalog is fetched once for all windows of a base URL, and again after a day', async () => {
  const models = [...MODELS];
  const claude = await startMockClaude({ models });
  const first = await createTestSampler({ claude, granted: true });
  await Promise.all([first.ask(createParams()), first.ask(createParams())]);
  const pages = claude.modelRequests.length;
  models.unshift(NEW_SONNET);
  const second = await createTestSampler({ claude, storageDir: first.storageDir });
  expect((await second.sampler.listModels()).at(-1)).toMatchObject({ id: 'claude-haiku-4-5' });
  expect([pages, claude.modelRequests.length]).toEqual([2, 2]);

  const elsewhere = await createTestSampler({
    claude: await startMockClaude({ models: [NEW_SONNET] }),
    storageDir: first.storageDir,
  });
  expect(await elsewhere.sampler.listModels()).toMatchObject([{ id: NEW_SONNET.id }]);

  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  await waitUntil(async () => (await second.sampler.listModels())[0]!.id === NEW_SONNET.id);
});
