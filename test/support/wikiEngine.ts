import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { projectRoot } from './tools.ts';

export interface WikiEngine {
  url: string;
  close(): Promise<void>;
}

export interface WikiContent {
  language: string;
  /** Saved pages and dumps, as `wiki.sh create` takes them. */
  files: string[];
  /** Wikitext by title. */
  pages: Record<string, string>;
}

const CACHE = path.join(projectRoot, '.cache/wikis');
const run = promisify(execFile);

export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

async function findFreePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

/** Imports into a temporary directory and renames it, so that parallel callers never see a partial wiki. */
async function createCachedWiki(script: string, content: WikiContent): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify(content)).digest('hex').slice(0, 12);
  const directory = path.join(CACHE, `${content.language}-${hash}`);
  if (existsSync(directory)) return directory;

  await mkdir(CACHE, { recursive: true });
  const tempDirectory = await mkdtemp(path.join(CACHE, 'importing-'));
  const wiki = path.join(tempDirectory, 'wiki');
  const files = [...content.files];
  for (const [title, wikitext] of Object.entries(content.pages)) {
    const file = path.join(tempDirectory, `${title.replace(/[%/]/g, encodeURIComponent)}.wiki`);
    await writeFile(file, wikitext);
    files.push(file);
  }
  await run(script, ['create', wiki, content.language, ...files]);
  const settings = path.join(wiki, 'LocalSettings.php');
  await writeFile(settings, (await readFile(settings, 'utf8')).replaceAll(`"${wiki}/`, '__DIR__ . "/'));
  await rename(wiki, directory).catch((error: unknown) => {
    if (!existsSync(directory)) throw error;
  });
  await rm(tempDirectory, { recursive: true });
  return directory;
}

/** Serves a private copy of a cached, real MediaWiki. `shared` is the directory of `wiki.sh`. */
export async function startMediaWiki(shared: string, content: WikiContent): Promise<WikiEngine> {
  const script = path.join(shared, 'wiki.sh');
  const original = await createCachedWiki(script, content);
  const copy = await mkdtemp(path.join(tmpdir(), 'precis-wiki-'));
  await cp(original, copy, { recursive: true });
  const port = await findFreePort();
  await run(script, ['start', copy, String(port)]);
  return {
    url: `http://127.0.0.1:${port}`,
    async close() {
      await run(script, ['stop', copy]);
      await rm(copy, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
