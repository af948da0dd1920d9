import { expect, test } from 'vitest';
import { parseMessages } from '../../src/common/jsonRpc.ts';

const parseResponse = (members) => parseMessages(JSON.stringify({ jsonrpc: '2.0', id: 1, ...members }))[0].message;

test('an error beside an empty result fails the request', () => {
  const error = { code: -32_000, message: 'The disk is full.' };
  expect(parseResponse({ result: { content: null }, error })).toEqual({ jsonrpc: '2.0', id: 1, error });
});

test.each([null, { code: 0, message: '' }])('the unset error %j leaves the result', (error) => {
  expect(parseResponse({ result: { tools: [] }, error })).toEqual({ jsonrpc: '2.0', id: 1, result: { tools: [] } });
});
