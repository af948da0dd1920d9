import { Agent, fetch as undiciFetch } from 'undici';
import { expect, onTestFinished, vi } from 'vitest';
import { listen } from '../../support/servers/http.ts';
import { createSlowServer, HTTP_MODES } from '../../support/servers/wire.ts';
import { getRejectionDetails, test } from '../fixtures.ts';

/** undici checks its timeouts about once a second. */
const DELAY_MS = 2500;

async function startSlowServer(mode: string) {
  const site = await listen(createSlowServer(mode, DELAY_MS));
  onTestFinished(site.close);
  return { type: mode === 'sse' ? 'sse' : 'http', url: `${site.origin}/mcp?key=a b` };
}

test('an idle call outlasts the timeouts of the agent that the editor substitutes', async ({ client }) => {
  const dispatcher = new Agent({ headersTimeout: 100, bodyTimeout: 100 });
  const editorFetch = vi.fn<any>((url, init) => undiciFetch(url, { ...init, headers: [...init.headers], dispatcher }));
  vi.stubGlobal('fetch', editorFetch);
  onTestFinished(() => void vi.unstubAllGlobals());
  for (const mode of HTTP_MODES) client.world.servers[mode] = await startSlowServer(mode);
  const unrelated = await listen(() => {});
  onTestFinished(unrelated.close);

  const [error, ...results] = await Promise.all([
    undiciFetch(unrelated.origin, { dispatcher }).catch((failure) => failure.cause),
    ...HTTP_MODES.map((mode) => client.callTool(mode, 'slow')),
  ]);

  expect(results).toEqual(HTTP_MODES.map(() => ({ content: [{ type: 'text', text: 'done' }] })));
  expect(error.code).toBe('UND_ERR_HEADERS_TIMEOUT');
  // With a dispatcher, the editor would skip the user's proxy when `http.proxySupport` is `on`.
  expect(new Set(editorFetch.mock.calls.map(([, init]: any) => init.dispatcher))).toEqual(new Set([undefined]));
});

test('the idle timeout still ends a call', async ({ client }) => {
  client.world.servers = { s: await startSlowServer('json') };
  client.host.idleTimeoutMs = 100;
  expect(await getRejectionDetails(client.callTool('s', 'slow'))).toMatchObject({ code: 'serverSilent' });
});
