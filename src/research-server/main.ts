import { parseArgs } from 'node:util';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { getErrorMessage } from '../common/errors.ts';
import { serveHttp } from './transport/http.ts';
import { createServerFactory } from './server.ts';
import { StdioTransport } from './transport/stdio.ts';
import { loadHttpClient } from './sources/wiki/httpClient.ts';

const USAGE = 'Usage: server.js [--folder PATH]... [--cache-dir PATH] [--http PORT [--host HOST]]';
/** Preloads the HTTP client after the handshake and `tools/list`, but before the first tool call. */
const PRELOAD_DELAY_MS = 100;

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      folder: { type: 'string', multiple: true, default: [] },
      'cache-dir': { type: 'string' },
      http: { type: 'string' },
      host: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  const { folder, 'cache-dir': cacheDirectory, http, host, help } = values;
  const wiki = { wikiUrl: process.env['PRECIS_WIKI_URL'], contact: process.env['PRECIS_WIKI_CONTACT'] };

  if (help) console.log(USAGE);
  else if (http === undefined) {
    if (host !== undefined) throw new Error('--host needs --http.');
    serveStdio(createServerFactory({ ...wiki, folders: folder, cacheDirectory }), { transport: new StdioTransport() });
    setTimeout(() => void loadHttpClient(), PRELOAD_DELAY_MS).unref();
  } else {
    if (!/^\d+$/.test(http) || Number(http) > 65_535)
      throw new Error(`"${http}" is not a port. --http takes a number from 0 to 65535.`);
    if (folder.length > 0) console.error('--folder is ignored with --http, since any client could read the files.');
    const url = await serveHttp(createServerFactory({ ...wiki, folders: [] }), Number(http), host || '127.0.0.1');
    console.error(`Precis research server listening on ${url}`);
  }
}

main().catch((error: unknown) => {
  console.error(`${getErrorMessage(error)}\n${USAGE}`);
  process.exitCode = 2;
});
