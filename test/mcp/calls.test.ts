import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { describe, expect } from 'vitest';
import { CodedError } from '../../src/common/errors.ts';
import { createModernEntry, createScriptedEntry } from '../support/servers/entries.ts';
import { createSamplingResult, NEVER_ABORTED } from '../support/servers/host.ts';
import { holdSamples, getRejectionDetails, test, waitUntil } from './fixtures.ts';

const createDenialError = () => Object.assign(new CodedError({ code: 'denied' }, 'The user said no.'), { code: -1 });
const messages = [{ role: 'user', content: { type: 'text', text: 'Hello' } }];

describe.for([
  ['older', createScriptedEntry, (answer: any) => answer],
  ['newer', createModernEntry, (answer: any) => answer.answer],
] as const)('in the %s era', ([, entry, unwrap]) => {
  test('sampling params are passed on unchanged, even without maxTokens; roots are the folders', async ({ client }) => {
    client.world.servers = { s: entry() };
    const ask = async (method: string, params?: object) => unwrap(await client.call('s', 'ask', { method, params }));
    expect(await ask('sampling/createMessage', { messages, _meta: { a: 1 } })).toEqual(
      createSamplingResult('An answer'),
    );
    expect(client.seen.samples[0].params).toEqual({ messages, _meta: { a: 1 } });
    expect(await ask('roots/list')).toEqual({
      roots: [{ name: 'my project', uri: pathToFileURL(client.workspace).href }],
    });
  });

  test('a form elicitation gets its defaults, and a URL elicitation reaches the user', async ({ client }) => {
    client.world.servers = { s: entry() };
    const asked: any[] = [];
    client.host.elicit = async ({ params }) => (asked.push(params), { action: 'accept', content: { name: 'Ada' } });
    const ask = async (params: object) =>
      unwrap(await client.call('s', 'ask', { method: 'elicitation/create', params }));
    const requestedSchema = {
      type: 'object',
      properties: { name: { type: 'string', default: 'X' }, age: { type: 'integer', default: 36 } },
    };
    expect(await ask({ message: 'Who?', requestedSchema })).toEqual({
      action: 'accept',
      content: { name: 'Ada', age: 36 },
    });
    expect(await ask({ mode: 'url', message: 'Pay', url: 'http://127.0.0.1:9/pay' })).toEqual({ action: 'accept' });
    for (const url of ['command:workbench.action.quit', 'file:///notes.txt']) {
      await ask({ mode: 'url', message: 'Open', url }).catch(() => {});
    }
    expect(asked.map(({ message }) => message)).toEqual(['Who?', 'Pay']);
  });

  test('the user may take longer than the idle timeout', async ({ client }) => {
    client.world.servers = { s: entry() };
    await client.call('s', 'about');
    client.host.idleTimeoutMs = 1000;
    client.host.sample = () => sleep(1300, createSamplingResult('At last'));
    const answer = await client.call('s', 'ask', { method: 'sampling/createMessage', params: { messages } });
    expect(unwrap(answer).content.text).toBe('At last');
  });

  test.for(['cancel', 'kill', 'stop'])('a pending server request is aborted on %s', async (how, { client }) => {
    client.world.servers = { s: entry() };
    const held = holdSamples(client);
    const { pid } = await client.call('s', 'about');
    const controller = new AbortController();
    const params = { method: 'sampling/createMessage', params: { messages } };
    const failure = client.call('s', 'ask', params, { signal: controller.signal }).catch((error) => error);
    await waitUntil(() => held.length);
    if (how === 'cancel') controller.abort();
    else if (how === 'kill') process.kill(pid, 'SIGKILL');
    else await client.stop('s');
    const error = await failure;
    expect(error.details?.code ?? error.name).toBe(
      { cancel: 'AbortError', kill: 'serverExited', stop: 'serverStopped' }[how],
    );
    expect(held[0]!.origin.signal.aborted).toBe(true);
  });

  test('a changed tool list is followed', async ({ client }) => {
    client.world.servers = { s: entry() };
    const names = async () => (await client.pool.listTools('s', NEVER_ABORTED)).map(({ name }) => name);
    expect(await names()).not.toContain('added');
    await client.call('s', 'addTool', { name: 'added' });
    await waitUntil(async () => (await names()).includes('added'));
  });
});

describe('in the legacy era alone', () => {
  test('a refusal reaches the server with its code', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry() };
    client.host.sample = () => Promise.reject(createDenialError());
    expect(await client.call('s', 'sample')).toEqual([{ error: { code: -1, message: 'The user said no.' } }]);
  });

  test('a request names every open call, and none when it comes outside any', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry() };
    await Promise.all([client.call('s', 'wait'), client.call('s', 'sample').then(() => client.call('s', 'go'))]);
    await client.call('s', 'sampleLater');
    await waitUntil(() => client.seen.samples.length === 2);
    expect(client.seen.samples.map(({ origin }) => origin.calls.map(({ tool }: any) => tool))).toEqual([
      ['wait', 'sample'],
      [],
    ]);
  });

  test('a request made outside any call is aborted when its server exits', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry() };
    const held = holdSamples(client);
    const { pid } = await client.call('s', 'about');
    await client.call('s', 'sampleLater');
    await waitUntil(() => held.length);
    process.kill(pid);
    expect(await waitUntil(() => held[0]!.origin.signal.aborted)).toBe(true);
  });

  test('exclusive calls are attributed separately, and a queued one can be cancelled', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry() };
    const held = holdSamples(client);
    const controller = new AbortController();
    const [first, second, third] = [NEVER_ABORTED, controller.signal, NEVER_ABORTED].map((signal, index) =>
      client.call('s', 'sample', { text: `${index}` }, { exclusive: true, signal }),
    );
    await waitUntil(() => held.length);
    controller.abort();
    await expect(second).rejects.toBe(controller.signal.reason);
    held[0]!.answer('a');
    await waitUntil(() => held.length === 2);
    held[1]!.answer('b');
    await Promise.all([first, third]);
    expect(held.map(({ params, origin }) => [params.messages[0].content.text, origin.calls.length])).toEqual([
      ['0', 1],
      ['2', 1],
    ]);
  });

  test.for(['giveUp', 'return'])(
    'a question is withdrawn when the server will %s without its answer',
    async (next, { client }) => {
      client.world.servers = { s: createScriptedEntry() };
      const held = holdSamples(client);
      client.call('s', 'sampleThen', { next }).catch(() => {});
      await waitUntil(() => held.length);
      expect(held[0]!.origin.signal.aborted).toBe(false);
      await client.call('s', 'go');
      await waitUntil(() => held[0]!.origin.signal.aborted);
    },
  );

  test('cancellation and changed roots are passed on', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry() };
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await expect(client.call('s', 'tick', { times: 1000, everyMs: 10 }, options)).rejects.toThrow('aborted');
    client.pool.notifyRootsChanged();
    expect((await client.call('s', 'about')).received).toEqual(
      expect.arrayContaining(['notifications/cancelled', 'notifications/roots/list_changed']),
    );
  });

  test('progress arrives whole, and keeps a long call alive', async ({ client }) => {
    client.world.servers = { s: createScriptedEntry() };
    await client.call('s', 'about');
    client.host.idleTimeoutMs = 1000;
    const steps: unknown[] = [];
    await client.call('s', 'tick', { times: 26, everyMs: 50 }, { onProgress: (step) => steps.push(step) });
    expect(steps).toHaveLength(26);
    expect(steps.at(-1)).toEqual({ progress: 26, total: 26, _meta: { step: 26 } });
  });
});

describe('in the modern era alone', () => {
  test('a round’s requests are open together, each naming its own call, after the progress before them', async ({
    client,
  }) => {
    client.world.servers = { s: createModernEntry() };
    const held = holdSamples(client);
    const calls: unknown[] = [];
    const progress: unknown[] = [];
    const results = [['a', 'b'], ['c']].map((texts, index) =>
      client.call(
        's',
        'sample',
        { texts },
        {
          exclusive: true,
          onStart: (call) => (calls[index] = call),
          onProgress: ({ _meta }) =>
            progress.push([_meta, held.filter(({ origin }) => origin.calls[0] === calls[index]).length]),
        },
      ),
    );
    await waitUntil(() => held.length === 3);
    expect(progress).toEqual([
      [{ stage: 'asking' }, 0],
      [{ stage: 'asking' }, 0],
    ]);
    for (const { origin, answer, params } of held)
      answer(`call ${origin.calls.map((call: unknown) => calls.indexOf(call))}, part ${params._meta.index}`);
    expect(await Promise.all(results)).toEqual([
      { a: createSamplingResult('call 0, part 0'), b: createSamplingResult('call 0, part 1') },
      { c: createSamplingResult('call 1, part 0') },
    ]);
  });

  test('a refusal fails the call with that error, once the others have ended', async ({ client }) => {
    client.world.servers = { s: createModernEntry() };
    const held = holdSamples(client);
    const failure = client.call('s', 'sample', { texts: ['a', 'b'] }).catch((error) => error);
    await waitUntil(() => held.length === 2);
    const refusal = createDenialError();
    held[0]!.refuse(refusal);
    await client.call('s', 'about');
    expect(held[1]!.origin.signal.aborted).toBe(false);
    held[1]!.answer('Paid for');
    expect(await failure).toBe(refusal);
  });

  test('log messages arrive, and endless input_required rounds are ended', async ({ client }) => {
    client.world.servers = { s: createModernEntry() };
    await client.call('s', 'log');
    expect(client.seen.log).toContain('[warning] Low on cheese');
    expect(await getRejectionDetails(client.call('s', 'forever'))).toMatchObject({ code: 'tooManyRounds' });
  });
});
