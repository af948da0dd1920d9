import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { ClaudeCredentials } from '../../src/claude/credentials.ts';
import { getKeyOrigin } from '../../src/claude/baseUrl.ts';
import { checkKey } from '../../src/claude/keyCheck.ts';
import { createTestSampler, getRejection, startMockClaude, waitUntil } from '../sampling/fixture.ts';
import { createParams } from '../sampling/requests.ts';

const check = (baseUrl: string, apiKey: string) => checkKey({ baseUrl, apiKey }, new AbortController().signal);

describe('the base URL', () => {
  test.for([
    ['https://gateway.example/claude/', 'https://gateway.example'],
    [' HTTPS://Gateway.example:443 ', 'https://gateway.example'],
    ['http://localhost:8080', 'http://localhost:8080'],
    ['http://127.0.0.2', 'http://127.0.0.2'],
    ['http://[::1]:1', 'http://[::1]:1'],
  ] as const)('%s has the origin %s', ([url, origin]) => {
    expect(getKeyOrigin(url)).toBe(origin);
  });

  test.for([
    '',
    'gateway.example',
    'http://gateway.example',
    'http://127.0.0.1.example',
    'http://localhost.example',
    'http://localhost@gateway.example',
    'https://a:b@gateway.example',
    'ftp://localhost',
  ])('"%s" is refused', (url) => {
    expect(() => getKeyOrigin(url)).toThrow('badBaseUrl');
  });

  test('is checked again before anything is sent', async () => {
    const { ask, secret, claude } = await createTestSampler({ granted: true });
    const baseUrl = claude.url.replace('//', '//user:password@');
    secret.access = { baseUrl, apiKey: claude.apiKey };
    expect(await getRejection(ask(createParams()))).toEqual({
      code: 'badBaseUrl',
      url: claude.url.replace('//', '//…@'),
    });
    expect(await getRejection(check(baseUrl, claude.apiKey))).toMatchObject({ code: 'badBaseUrl' });
    expect([claude.requests, claude.modelRequests]).toEqual([[], []]);
  });
});

test('a key is checked with the Models API, and accepted unchecked where there is none', async () => {
  const [claude, gateway] = [await startMockClaude(), await startMockClaude({ modelsApi: 'absent' })];
  expect(await check(`${claude.url}/v1/`, claude.apiKey)).toBe('valid');
  expect(await check(gateway.url, 'any')).toBe('unchecked');
  expect(await getRejection(check(claude.url, 'wrong'))).toEqual({ code: 'wrongKey' });
  expect(await getRejection(check(claude.url, 'sk-ant-…'))).toEqual({ code: 'wrongKey' });
});

test('with no key yet, it is asked for and the request continues', async () => {
  const claude = await startMockClaude();
  let access: ClaudeCredentials | undefined;
  const entries = [undefined, { baseUrl: claude.url, apiKey: claude.apiKey }];
  const keys = {
    getStoredCredentials: async () => access,
    requestCredentials: async () => (access ??= entries.shift()),
  };
  const { ask, sampler } = await createTestSampler({ claude, keys, granted: true });
  expect((await sampler.listModels())[0]).toMatchObject({ name: 'Claude Sonnet 5.6' });
  expect(await getRejection(ask(createParams()))).toEqual({ code: 'noKey' });
  expect(await getRejection(ask(createParams()))).toBe('answered');
});

test('a request can be cancelled while the key is being asked for', async () => {
  const requestCredentials = vi.fn<(origin: { signal: AbortSignal }) => Promise<never>>(
    () => new Promise(() => undefined),
  );
  const { ask, sampler, getRecord } = await createTestSampler({
    keys: { getStoredCredentials: async () => undefined, requestCredentials },
  });
  const answer = ask(createParams());
  const [{ signal }] = await waitUntil(() => requestCredentials.mock.lastCall);
  sampler.log.cancel(getRecord().id);
  expect([await getRejection(answer), signal.aborted]).toEqual([{ code: 'withdrawn' }, true]);
});

test('an invalid key is reported before the user is asked to allow anything', async () => {
  const { ask, secret, claude } = await createTestSampler();
  secret.access = { baseUrl: claude.url, apiKey: 'wrong' };
  expect(await getRejection(ask(createParams()))).toEqual({ code: 'wrongKey' });
});

test('a key that is removed while a request waits is not used', async () => {
  const { ask, waitForApproval, decide, secret, claude, getSpentCost } = await createTestSampler();
  const answer = ask(createParams());
  await waitForApproval();
  secret.access = undefined;
  await decide({ verdict: 'allow' });
  expect([await getRejection(answer), claude.requests, await getSpentCost()]).toEqual([{ code: 'noKey' }, [], 0]);
});

test('ANTHROPIC_* variables change neither the base URL, the key, the headers nor the logging', async () => {
  const other = await startMockClaude();
  const spies = (['debug', 'info', 'log'] as const).map((level) => vi.spyOn(console, level));
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  vi.stubEnv('ANTHROPIC_BASE_URL', other.url);
  vi.stubEnv('ANTHROPIC_API_KEY', 'planted');
  vi.stubEnv('ANTHROPIC_AUTH_TOKEN', 'planted');
  vi.stubEnv('ANTHROPIC_LOG', 'debug');
  vi.stubEnv(
    'ANTHROPIC_CUSTOM_HEADERS',
    'Authorization: Bearer planted\r\n x-api-key :planted\nanthropic-version: planted\nbad name: planted',
  );
  const { ask, claude } = await createTestSampler({ granted: true });
  await ask(createParams());
  await check(claude.url, claude.apiKey);
  expect(claude.requests[0]!.headers).toHaveProperty('anthropic-version');
  expect(JSON.stringify([claude.requests, claude.modelRequests])).not.toContain('planted');
  expect([other.requests, other.modelRequests, ...spies.map((spy) => spy.mock.calls)].flat()).toEqual([]);
});

test.for([301, 302, 307, 308])('a %i redirect takes neither the key nor the prompt elsewhere', async (status) => {
  const other = await startMockClaude();
  const { ask, claude, getSpentCost } = await createTestSampler({ granted: true });
  claude.script({ status, headers: { location: `${other.url}/v1/${status < 307 ? 'models' : 'messages'}` } });
  expect(await getRejection(ask(createParams()))).toMatchObject({
    code: 'apiRefused',
    status,
    detail: expect.stringContaining('redirect'),
  });
  expect([other.requests, other.modelRequests, claude.requests.length, await getSpentCost()]).toEqual([[], [], 1, 0]);
});

test('the fetch in place at the time of the call is used', async () => {
  const { ask } = await createTestSampler({ granted: true });
  await ask(createParams());
  const patched = vi.spyOn(globalThis, 'fetch');
  onTestFinished(() => patched.mockRestore());
  await ask(createParams());
  expect(patched).toHaveBeenCalledOnce();
});

test('the key is in no error or log entry, and neither it nor a prompt is on disk', async () => {
  const { ask, decide, claude, sampler, getRecord, storageDir } = await createTestSampler();
  claude.script({ status: 403, message: `The key ${claude.apiKey} may not do this.` });
  const answer = ask(createParams('private words'));
  await decide({ verdict: 'allow', grant: 'always' });
  await expect(answer).rejects.toThrow('The key [key] may not do this.');
  expect(sampler.log.toJson(getRecord())).not.toContain(claude.apiKey);
  await ask(createParams('private words'));
  const files = readdirSync(storageDir, { recursive: true, encoding: 'utf8' }).filter((name) => name.includes('.json'));
  expect(files).toHaveLength(3);
  for (const file of files)
    expect(readFileSync(path.join(storageDir, file), 'utf8')).not.toMatch(/sk-ant|private|mock/);
});

test('a refused base URL is shown without its password or query', () => {
  const details = { code: 'badBaseUrl', url: 'https://…@127.0.0.1/v1?…' };
  expect(() => getKeyOrigin('https://me:hunter2@127.0.0.1/v1?key=hunter2')).toThrow(
    expect.objectContaining({ details }),
  );
});
