import { once } from 'node:events';
import { createServer } from 'node:http';

export function buildCallbackUrl(port: number): URL {
  return new URL(`http://127.0.0.1:${port}/callback`);
}

export interface CallbackListener {
  readonly url: URL;
  /** The query parameters of the authorization redirect. */
  readonly callbackQuery: Promise<URLSearchParams>;
  close(): void;
}

/** Listens on loopback for the one request that carries `state`. */
export async function listenForCallback(port: number, state: string): Promise<CallbackListener> {
  const server = createServer();
  const callbackQuery = new Promise<URLSearchParams>((resolve) => {
    server.on('request', (request, response) => {
      const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
      const hasExpectedState = query.get('state') === state;
      response.writeHead(hasExpectedState ? 200 : 400, {
        'content-type': 'text/plain; charset=utf-8',
        connection: 'close',
      });
      response.end(
        hasExpectedState ? 'You can close this page and go back to the editor.' : 'Invalid OAuth state parameter.',
      );
      if (hasExpectedState) resolve(query);
    });
  });
  const listen = (requestedPort: number): Promise<unknown> =>
    once(server.listen(requestedPort, '127.0.0.1'), 'listening');
  // Another window may hold the port. RFC 8252 allows any port in a loopback redirect URI.
  await listen(port).catch(() => listen(0));
  const address = server.address();
  return {
    url: buildCallbackUrl(typeof address === 'object' && address ? address.port : port),
    callbackQuery,
    close: () => server.close(),
  };
}
