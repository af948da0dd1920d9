import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { resolveRequestLanguage } from '../../../src/research-server/retrieval/query/requestLanguage.ts';
import { listen } from '../../support/wikiEngine.ts';
import { MAIN_PAGES } from '../../support/wikiPages.ts';
import { startMockWiki } from '../../support/wikiMock.ts';
import { bundleServer, launchServer, getPromptText, createTextResult, createTempDirectory } from '../launch.ts';

let server;
beforeAll(() => void (server = bundleServer()));
afterAll(() => server.remove());

/** Serves `pages` behind a proxy. `intercept` returns true if it has handled the request itself. */
async function startSession(
  pages,
  {
    intercept = (..._: any[]): unknown => false,
    model = (_): any => createTextResult('Done.'),
    args = [] as string[],
  } = {},
) {
  const wiki = await startMockWiki(pages);
  const requests: any[] = [];
  const proxy = createServer(async (request, response) => {
    if (intercept(request, response, requests.push(request))) return;
    const upstream = await fetch(wiki.url + request.url);
    response.writeHead(upstream.status).end(await upstream.text());
  });
  const session = await launchServer(server.file, `http://127.0.0.1:${await listen(proxy)}`, { model, args });
  onTestFinished(async () => {
    await session.close();
    proxy.close().closeAllConnections();
    await wiki.close();
  });
  return { ...session, requests, getPrompt: () => getPromptText(session.sampled.at(-1)) };
}

test.each([
  ['Recherche et résume Python', undefined, 'en', { language: 'fr' }],
  ['Recherche et résume Python', 'en', 'fr', { language: 'en' }],
  ['Wie hoch ist der Olympus Mons?', undefined, 'en', { language: 'de' }],
  ['¿Dónde nació Borges?', undefined, 'en', { language: 'es' }],
  ['Hazme un resumen de Apollo 11', undefined, 'en', { language: 'es' }],
  ['Dammi una panoramica su Apollo 8', undefined, 'en', { language: 'it' }],
  ['Opowiedz mi o Apollo 11', undefined, 'en', { language: 'pl' }],
  ['Python', undefined, 'es-419', { language: 'es' }],
  ['Where was Tesla born?', undefined, 'fr', { language: 'en' }],
  ['Tour de France', undefined, 'en', { language: 'en' }],
  ['The Lord of the Rings', undefined, 'fr', { language: 'fr' }],
  ['Python', undefined, 'fr', { language: 'fr' }],
  ['What does 猫 mean in the title?', undefined, 'en', { language: 'en' }],
  ['Gde je rođen Tesla?', undefined, 'en', { language: 'sr', script: 'Latn' }],
  ['台风结构', undefined, 'zh-tw', { language: 'zh', script: 'Hans' }],
  ['火星', undefined, 'zh-tw', { language: 'zh', script: 'Hant' }],
  ['火星', undefined, 'ja', { language: 'ja' }],
])('"%s" with language %s and locale %s resolves to %o', (text, language, locale, expected) => {
  expect(resolveRequestLanguage(text, language, locale)).toEqual(expected);
});

test.each([
  [
    'Gde je rođen Tesla?',
    { 'Никола Тесла': 'Тесла је био проналазач.\n== Младост ==\nТесла је рођен у Смиљану.' },
    'Смиљану',
    'sr-el',
    'Latin',
  ],
  ['台风结构', { 颱風: '颱風是熱帶氣旋。\n== 結構 ==\n中心是風眼。' }, '風眼', 'zh-cn', 'Simplified'],
])('"%s" finds an article in the other script', async (topic, pages, answer, variant, script) => {
  const session = await startSession(pages);
  await session.research(topic);
  expect(session.getPrompt()).toContain(answer);
  expect(session.sampled[0].systemPrompt).toContain(script);
  expect(session.requests.at(-1).headers['accept-language']).toBe(variant);
});

const QUANTUM_PAGES = {
  'Quantum entanglement': 'Quantum entanglement correlates particles.',
  Rope: 'Entanglement spoils a rope.',
};

test('a misspelled title is corrected from the hits, and the report says so', async () => {
  const { report } = await (await startSession(QUANTUM_PAGES)).research('quantm entanglement');
  expect(report.sources.map(({ title }) => title)).toEqual(['Quantum entanglement']);
  expect(report.notices).toEqual([
    { code: 'spellingCorrected', typed: 'quantm entanglement', corrected: 'Quantum entanglement' },
  ]);
});

test("the wiki's suggestion is requested for the plain query, and used", async () => {
  const body = JSON.stringify({ query: { searchinfo: { suggestion: 'quantum entanglement' } } });
  const intercept = ({ url }, response) =>
    /gsrsearch=kwantm\+entanglmnt&.*gsrinfo=suggestion/.test(url) && response.end(body);
  const { report } = await (await startSession(QUANTUM_PAGES, { intercept })).research('kwantm entanglmnt');
  expect(report).toMatchObject({ topic: 'quantum entanglement', notices: [{ code: 'spellingCorrected' }] });
});

test('a hop reads an article that the search does not return, within ten requests', async () => {
  const session = await startSession({
    'Salt Road': 'Salt Road is a film directed by Ines Varga.',
    'Ines Varga': 'Ines Varga grew up in Szeged.',
  });
  await session.research('Where does the director of Salt Road come from?');
  expect(session.getPrompt()).toContain('Szeged');
  expect(session.requests.length).toBeLessThanOrEqual(10);
});

test('hops follow a file link and then a shared name, and leave out other files', async () => {
  const { directory, remove } = createTempDirectory();
  onTestFinished(remove);
  mkdirSync(path.join(directory, 'teams'));
  const files = {
    'billing.md': '# Billing service\n\nIt is maintained by [this group](teams/t7.md).',
    'teams/t7.md': 'Led by Priya Raman since March.',
    'people.md': 'Priya Raman works from Lisbon.',
    'lunch.md': 'The canteen opens at noon.',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(directory, name), text);
  const session = await startSession({}, { args: ['--folder', directory] });
  await session.research('Which office does the head of the billing service work from?', { source: 'workspace' });
  expect(session.getPrompt()).toMatch(/Led by Priya/);
  expect(session.getPrompt()).toMatch(/Lisbon/);
  expect(session.getPrompt()).not.toMatch(/canteen/);
});

test.each([
  ['502', (response) => response.writeHead(502).end()],
  ['connection reset', (response) => response.destroy()],
])('one %s is retried', async (_name, fail) => {
  const session = await startSession(MAIN_PAGES, { intercept: (_, response, count) => count === 1 && fail(response) });
  const { report } = await session.research('Who discovered the moons of Mars?');
  expect(session.getPrompt()).toContain('Asaph Hall');
  expect(report.notices).toEqual([]);
});

test('a wiki that fails after the plan is not asked again, and the sections use what was read', async () => {
  let errorCount: number | undefined;
  const sections = ['Moons', 'Atmosphere', 'Exploration'].map((heading) => ({ heading, search: heading }));
  const session = await startSession(MAIN_PAGES, {
    intercept: (_, response) => errorCount !== undefined && ++errorCount && response.destroy(),
    model: () => {
      errorCount ??= 0;
      return createTextResult(JSON.stringify({ sections }));
    },
  });
  const { report } = await session.research('Mars', { depth: 'deep' });
  expect(report.notices).toEqual([{ code: 'sourceUnavailable' }]);
  expect(report.sections).toHaveLength(4);
  expect(getPromptText(session.sampled[2])).toContain('carbon dioxide');
  expect(errorCount).toBe(2);
});
