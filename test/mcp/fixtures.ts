import { test as base, vi } from 'vitest';
import { createSamplingResult, createClient } from '../support/servers/host.ts';

type Client = ReturnType<typeof createClient>;

export const test = base.extend<{ client: Client }>({
  async client({}, use) {
    const client = createClient();
    await use(client);
    await client.close();
  },
});

export function waitUntil<T>(check: () => T | Promise<T>) {
  return vi.waitUntil(check, { timeout: 30_000, interval: 10 });
}

export async function getRejectionDetails(work: Promise<unknown>): Promise<any> {
  const error = await work.then(
    (value) => new Error(`It succeeded with ${JSON.stringify(value)}`),
    (failure) => failure,
  );
  if (!error.details) throw error;
  return error.details;
}

/** Leaves each sampling request open, as a user who has not answered yet does. */
export function holdSamples(client: Client) {
  const held: { params: any; origin: any; answer(text: string): void; refuse(error: unknown): void }[] = [];
  client.host.sample = (params, origin) =>
    new Promise((resolve, refuse) => {
      origin.signal.addEventListener('abort', () => refuse(origin.signal.reason));
      held.push({ params, origin, answer: (text) => resolve(createSamplingResult(text)), refuse });
    });
  return held;
}
