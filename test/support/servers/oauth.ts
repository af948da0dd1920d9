// An MCP server behind OAuth, with its authorization server on another origin.
import { createHash, randomUUID } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { listen } from './http.ts';

export async function startProtectedServer(serve: RequestListener) {
  const valid = { access: '', refresh: '', challenge: '', redirect: '' };
  const state = {
    signIns: 0,
    refreshes: 0,
    refusal: '',
    authorizeAt: '',
    claimedIssuer: '',
    movedIssuer: '',
    refusesClient: false,
  };

  const issuer = await listen(async (request, response) => {
    const url = new URL(request.url!, issuer.origin);
    const send = (body: object, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (url.pathname === '/register') return send({ ...((await json(request)) as object), client_id: 'client' }, 201);
    if (url.pathname === '/authorize') {
      state.signIns++;
      valid.challenge = url.searchParams.get('code_challenge')!;
      valid.redirect = url.searchParams.get('redirect_uri')!;
      const outcome = state.refusal ? `error=${state.refusal}` : 'code=code';
      return response
        .writeHead(302, { location: `${valid.redirect}?${outcome}&state=${url.searchParams.get('state')}` })
        .end();
    }
    if (url.pathname === '/token') {
      if (state.refusesClient) return send({ error: 'invalid_client' }, 401);
      const form = new URLSearchParams(await text(request));
      const proof = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url');
      const isRefresh = form.get('refresh_token') === valid.refresh;
      const isSignIn =
        form.get('code') === 'code' && proof === valid.challenge && form.get('redirect_uri') === valid.redirect;
      const isMachine = form.get('grant_type') === 'client_credentials';
      if (!isRefresh && !isSignIn && !isMachine) return send({ error: 'invalid_grant' }, 400);
      if (isRefresh) state.refreshes++;
      Object.assign(valid, { access: randomUUID(), refresh: randomUUID() });
      return send({ access_token: valid.access, refresh_token: valid.refresh, token_type: 'Bearer' });
    }
    return send({
      issuer: state.claimedIssuer || issuer.origin,
      authorization_endpoint: state.authorizeAt || `${issuer.origin}/authorize`,
      token_endpoint: `${issuer.origin}/token`,
      registration_endpoint: `${issuer.origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    });
  });

  const resource = await listen((request, response) => {
    if (request.url?.startsWith('/.well-known/')) return response.writeHead(404).end();
    if (request.url === '/metadata')
      return response.end(
        JSON.stringify({ resource: resource.origin, authorization_servers: [state.movedIssuer || issuer.origin] }),
      );
    if (valid.access && request.headers.authorization === `Bearer ${valid.access}`) return serve(request, response);
    return response
      .writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${resource.origin}/metadata"` })
      .end();
  });

  const close = () => [issuer, resource].forEach((site) => site.close());
  return { url: `${resource.origin}/mcp`, issuer, resource, valid, state, close };
}
