/** The delay in milliseconds from a `Retry-After` header, in its seconds or HTTP-date form. */
export function parseRetryAfterMs(headers: Pick<Headers, 'get'> | undefined): number | undefined {
  const value = headers?.get('retry-after');
  if (!value) return undefined;
  const delay = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(delay) ? undefined : Math.max(delay, 0);
}
