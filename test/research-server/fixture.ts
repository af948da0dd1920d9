import { afterAll, afterEach, beforeAll } from 'vitest';
import { startWiki, type TestWiki } from '../support/wiki.ts';
import { bundleServer, launchServer } from './launch.ts';

// Importing this gives a test file its own wiki, and closes each test's servers.
export let wiki: TestWiki;
let server;
const openSessions: any[] = [];

beforeAll(async () => {
  server = bundleServer();
  wiki = await startWiki();
});
afterEach(async () => {
  await Promise.all(openSessions.splice(0).map((session) => session.close()));
  wiki.injectError(undefined);
  wiki.requests.length = 0;
});
afterAll(async () => {
  server.remove();
  await wiki.close();
});

export async function startSession(options = {}) {
  const session = await launchServer(server.file, wiki.url, options);
  openSessions.push(session);
  return session;
}
export const getSourceTitles = (report) => report.sources.map(({ title }) => title);
