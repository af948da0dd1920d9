import type { RateLimitBucket, RateLimitState } from '../../sampling/provider.ts';

/** The `Date` header has a resolution of one second, so a smaller difference is not clock skew. */
const MAX_CLOCK_SKEW_MS = 2000;

function getServerTime(headers: Headers): number {
  const serverTime = Date.parse(headers.get('date') ?? '');
  return Math.abs(serverTime - Date.now()) > MAX_CLOCK_SKEW_MS ? serverTime : Date.now();
}

function parseBucket(headers: Headers, name: string): RateLimitBucket | undefined {
  const getField = (field: string): string => headers.get(`anthropic-ratelimit-${name}-${field}`) ?? '';
  const limit = Number.parseFloat(getField('limit'));
  const remaining = Number.parseFloat(getField('remaining'));
  if (!(Number.isFinite(limit) && limit > 0 && remaining >= 0)) return undefined;
  const resetMs = Date.parse(getField('reset')) - getServerTime(headers);
  return {
    limit,
    remaining: Math.min(remaining, limit),
    resetMs: Number.isNaN(resetMs) ? undefined : Math.max(resetMs, 0),
  };
}

export function parseRateLimits(headers: Headers): RateLimitState {
  return {
    requests: parseBucket(headers, 'requests'),
    inputTokens: parseBucket(headers, 'input-tokens'),
    outputTokens: parseBucket(headers, 'output-tokens'),
  };
}
