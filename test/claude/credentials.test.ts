import { expect, test } from 'vitest';
import { type ClaudeCredentials, parseWorkspaceId } from '../../src/claude/credentials.ts';
import { ClaudeClient } from '../../src/claude/client.ts';
import { checkKey } from '../../src/claude/keyCheck.ts';
import { createTestSampler, getRejection, startMockClaude } from '../sampling/fixture.ts';
import { createParams } from '../sampling/requests.ts';

const signal = new AbortController().signal;

test('a gateway that reads only X-Api-Key accepts the key', async () => {
  const claude = await startMockClaude({ keyHeader: 'x-api-key' });
  const { ask, secret } = await createTestSampler({ claude, granted: true });
  expect([await checkKey(secret.access!, signal), await getRejection(ask(createParams()))]).toEqual([
    'valid',
    'answered',
  ]);
});

test('the default API gets the key in one header', async () => {
  const client = new ClaudeClient({ baseUrl: 'https://api.anthropic.com', apiKey: 'made-up' }, 1000);
  const { req } = await client.buildRequest({ method: 'get', path: '/v1/models' });
  expect([req.headers.get('authorization'), req.headers.get('x-api-key')]).toEqual(['Bearer made-up', null]);
});

test('the key check tells a missing or wrong workspace id from a missing Models API', async () => {
  const { url: baseUrl, apiKey } = await startMockClaude({ workspace: { id: 'wrkspc_1', scope: 'all' } });
  const statuses = [undefined, 'wrkspc_2', 'wrkspc_1'].map((workspaceId) =>
    checkKey({ baseUrl, apiKey, workspaceId }, signal),
  );
  expect(await Promise.all(statuses)).toEqual(['needsWorkspaceId', 'needsWorkspaceId', 'valid']);
});

test.for(['messages', 'all'] as const)(
  'a request is sent again with the workspace id (needed for %s)',
  async (scope) => {
    const claude = await startMockClaude({ workspace: { id: 'wrkspc_1', scope } });
    let access: ClaudeCredentials = { baseUrl: claude.url, apiKey: claude.apiKey };
    const entries = [undefined, 'wrkspc_1'];
    const keys = {
      getStoredCredentials: async () => access,
      requestCredentials: async () => access,
      async requestWorkspaceId() {
        access = { ...access, workspaceId: entries.shift() };
        return access.workspaceId !== undefined;
      },
    };
    const { ask, getSpentCost } = await createTestSampler({ claude, keys, granted: true });
    expect(await getRejection(ask(createParams()))).toEqual({ code: 'workspaceIdRequired' });
    expect(await getRejection(ask(createParams()))).toBe('answered');
    expect(claude.requests.map(({ body }) => body)).toEqual(Array(3).fill(claude.requests[0]!.body));
    expect(await getSpentCost()).toBeCloseTo(claude.getBill().cost, 9);
  },
);

test.for([
  [' "wrkspc_01Ab"\n', 'wrkspc_01Ab'],
  ['wrkspc_1\r\nx-other: 1', undefined],
  ['Équipe', undefined],
  ['sk-ant-made-up', undefined],
  ['', undefined],
] as const)('the workspace id in %j is %s', ([text, expected]) => {
  expect(parseWorkspaceId(text)).toBe(expected);
});
