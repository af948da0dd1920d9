import { describe, expect, onTestFinished } from 'vitest';
import { ServerPool } from '../../../src/mcp/pool.ts';
import { NEVER_ABORTED, followAuthorizationUrl } from '../../support/servers/host.ts';
import {
  createModernHttpHandler,
  createLegacyHttpHandler,
  createLegacySseHandler,
} from '../../support/servers/http.ts';
import { startProtectedServer } from '../../support/servers/oauth.ts';
import { getRejectionDetails, test, waitUntil } from '../fixtures.ts';

describe('OAuth', () => {
  async function protect(client: any, handler = createModernHttpHandler()) {
    const server = await startProtectedServer(handler);
    onTestFinished(server.close);
    client.world.servers = { s: { url: server.url, headers: { 'X-Key': 'made-up' } } };
    return server;
  }

  test.for([createModernHttpHandler, createLegacyHttpHandler, createLegacySseHandler])(
    'one sign-in serves later starts, and its tokens stay secret (%$)',
    async (handler, { client }) => {
      const { state, valid, issuer } = await protect(client, handler());
      await client.call('s', 'about');
      await client.stop('s');
      await client.call('s', 'about');
      expect(state.signIns).toBe(1);
      expect([...client.secrets.values()].join()).toContain(valid.refresh);
      expect(client.seen.log.join()).not.toContain(valid.access);
      expect(issuer.requests.filter(({ headers }) => headers['x-key'])).toEqual([]);
    },
  );

  test('a key in the URL stays out of the names of secrets, which are not encrypted', async ({ client }) => {
    const { url } = await protect(client);
    client.world.servers = { s: { url: `${url}?api_key=made-up-secret` } };
    await client.call('s', 'about');
    expect(client.secrets.size).toBe(2);
    expect([...client.secrets.keys()].join()).not.toContain('made-up-secret');
  });

  test('a client_credentials token is masked when the server repeats it', async ({ client }) => {
    const { url, valid } = await protect(client, ({ headers }, response) =>
      response.writeHead(200, { 'content-type': `text/${headers.authorization?.slice('Bearer '.length)}` }).end('No'),
    );
    const oauth = { grant: 'client_credentials', clientId: 'client', clientSecret: 'made-up' };
    client.world.servers = { s: { url, oauth } };
    const { detail } = await getRejectionDetails(client.call('s', 'about'));
    expect(detail).toContain('text/••••');
    expect(client.seen.log.join()).not.toContain(valid.access);
  });

  test.for(['client_credentials', 'authorization_code'])(
    'a client’s secret goes to no other issuer than its first, until the entry names one (%s)',
    async (grant, { client }) => {
      const other = await protect(client);
      const { url, state, valid } = await protect(client);
      const oauth = { grant, clientId: 'own', clientSecret: 'made-up' };
      const tokenRequests = () => other.issuer.requests.filter((request) => request.url === '/token');
      const callAfterExpiry = async () => {
        await client.stop('s');
        valid.access = '';
        return client.call('s', 'about');
      };
      client.world.servers = { s: { url, oauth } };
      await client.call('s', 'about');
      await callAfterExpiry();
      state.refusesClient = true;
      expect(await getRejectionDetails(callAfterExpiry())).toMatchObject({ code: 'signInFailed' });

      state.movedIssuer = other.issuer.origin;
      const details = await getRejectionDetails(callAfterExpiry());
      expect(tokenRequests()).toEqual([]);
      expect(details).toMatchObject({ code: 'signInFailed', detail: expect.stringContaining('oauth.issuer') });

      client.world.servers = { s: { url, oauth: { ...oauth, issuer: `${other.issuer.origin}/` } } };
      await getRejectionDetails(callAfterExpiry());
      expect(tokenRequests()).not.toEqual([]);
    },
  );

  test('a later sign-in that is left unfinished can be cancelled, and is then offered again', async ({ client }) => {
    const { state, valid } = await protect(client);
    await client.call('s', 'about');
    expect(client.seen.starts).toHaveLength(1);
    Object.assign(valid, { access: '', refresh: 'revoked' });
    client.host.openAuthorizationUrl = async () => true;
    const details = getRejectionDetails(client.call('s', 'about'));
    (await waitUntil(() => client.seen.starts[1])).cancel();
    expect(await details).toMatchObject({ code: 'startCancelled' });
    await client.seen.starts[1].settled;
    client.host.openAuthorizationUrl = (_server, page) => followAuthorizationUrl(page);
    await client.call('s', 'about');
    expect(state.signIns).toBe(2);
  });

  test('an expired token is refreshed, even after another window has refreshed it', async ({ client }) => {
    const { state, valid } = await protect(client);
    await client.call('s', 'about');
    valid.access = '';
    const otherWindow = new ServerPool(client.host);
    await otherWindow.listTools('s', NEVER_ABORTED);
    await otherWindow.dispose();
    valid.access = '';
    await client.call('s', 'about');
    expect(state).toMatchObject({ signIns: 1, refreshes: 2 });
  });

  test('parallel calls share one refresh, and after a revocation one sign-in', async ({ client }) => {
    const { state, valid } = await protect(client);
    const callMany = () => Promise.all([1, 2, 3].map(() => client.call('s', 'about')));
    await callMany();
    valid.access = '';
    await callMany();
    expect(state.signIns).toBe(1);
    Object.assign(valid, { access: '', refresh: 'revoked' });
    await callMany();
    expect(state.signIns).toBe(2);
  });

  test('an issuer that claims to be another is refused', async ({ client }) => {
    const { state, resource } = await protect(client);
    state.claimedIssuer = `${resource.origin}/oauth`;
    expect(await getRejectionDetails(client.call('s', 'about'))).toMatchObject({ code: 'signInFailed' });
    expect(state.signIns).toBe(0);
  });

  test('a callback without the right state is ignored, and a busy port is replaced by a free one', async ({
    client,
  }) => {
    const { url, issuer } = await protect(client);
    client.world.servers = { s: { url, oauth: { callbackPort: Number(new URL(issuer.origin).port) } } };
    let status;
    client.host.openAuthorizationUrl = async (_server, page, callback) => {
      ({ status } = await fetch(`${callback.href}?code=wrong&state=wrong`));
      return followAuthorizationUrl(page);
    };
    await client.call('s', 'about');
    expect(status).toBe(400);
  });

  test('a refusal by the user or by the issuer, and a page that is not a web page, each end the start', async ({
    client,
  }) => {
    const { state } = await protect(client);
    state.refusal = 'access_denied';
    expect(await getRejectionDetails(client.call('s', 'about'))).toMatchObject({
      code: 'signInFailed',
      detail: 'access_denied',
    });
    client.host.openAuthorizationUrl = async () => false;
    expect(await getRejectionDetails(client.call('s', 'about'))).toMatchObject({ code: 'startCancelled' });
    state.authorizeAt = 'vscode://some.extension/act';
    expect(await getRejectionDetails(client.call('s', 'about'))).toMatchObject({
      code: 'signInFailed',
      detail: expect.stringContaining('HTTPS'),
    });
  });
});
