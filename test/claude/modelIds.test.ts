import { expect, test } from 'vitest';
import { buildModel } from '../../src/claude/models/modelTable.ts';

test.for([
  ['us.anthropic.claude-haiku-4-5-20251001-v1:0', 'haiku-4-5'],
  ['arn:aws:bedrock:us-east-1:123456789012:inference-profile/global.anthropic.claude-opus-4-6-v1', 'opus-4-6'],
  ['publishers/anthropic/models/claude-haiku-4-5@20251001', 'haiku-4-5'],
  ['claude-sonnet-5@20260630', 'sonnet-5'],
  ['anthropic.claude-sonnet-5-20260630-v1:0', 'sonnet-5'],
  ['claude-sonnet-5-2026-06-30', 'sonnet-5'],
  ['claude-sonnet-5-0', 'sonnet-5'],
  ['claude-opus-5-1m', 'opus-5'],
  ['claude-opus-5-6[1m]', 'opus-5-6'],
  ['anthropic/claude-sonnet-5.6:beta', 'sonnet-5-6'],
  ['anthropic--claude-4.5-haiku', 'haiku-4-5'],
  ['CLAUDE_HAIKU_5_5', 'haiku-5-5'],
  ['Claude Fable 5.2', 'fable-5-2'],
  ['team-sonnet-4-6-latest', 'sonnet-4-6'],
] as const)('%s is %s, at a known price', ([id, name]) => {
  expect(buildModel({ id })).toMatchObject({ id, shortId: `claude-${name}`, isPriceAssumed: false });
});

test.for([
  ['claude-haiku-6', 0.75],
  ['eu.anthropic.claude-sonnet-5-7-v1:0', 15],
  ['claude-3-5-sonnet-v2@20241022', 15],
  ['claude-3-5-haiku-latest', 5],
  ['claude-opus-4-1-20250805', 75],
  ['anthropic/claude-opus-5.6-fast', 50],
  ['house-model', 50],
] as const)('%s has an assumed output price of $%d', ([id, outputPrice]) => {
  expect(buildModel({ id })).toMatchObject({ outputPrice, isPriceAssumed: true });
});
