import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WikiSource } from '../../../src/research-server/sources/wiki/wikiSource.ts';
import { requestBodySections } from '../../../src/research-server/workflow/deepReport.ts';
import { startResearch } from '../../../src/research-server/workflow/workflow.ts';
import { listen } from '../../support/wikiEngine.ts';
import { startMockWiki } from '../../support/wikiMock.ts';
import { MAIN_PAGES } from '../../support/wikiPages.ts';
import { getPromptText } from '../launch.ts';

const TIMEOUT_MS = 1500;

test('a wiki that stops responding after the plan costs one timeout, and the sections use what was read', async () => {
  const wiki = await startMockWiki(MAIN_PAGES);
  let isResponding = true;
  let ignoredCount = 0;
  const proxy = createServer(async (request, response) => {
    if (!isResponding) return void ignoredCount++;
    const upstream = await fetch(wiki.url + request.url);
    response.writeHead(upstream.status).end(await upstream.text());
  });
  onTestFinished(async () => {
    proxy.close().closeAllConnections();
    await wiki.close();
  });
  const source = new WikiSource(`http://127.0.0.1:${await listen(proxy)}`, 'test', TIMEOUT_MS);
  const context: any = {
    source,
    canSample: true,
    signal: new AbortController().signal,
    reportProgress: () => {},
  };
  const plan: any = await startResearch(context, { topic: 'Mars', language: 'en', depth: 'deep', source: 'wikipedia' });

  isResponding = false;
  const outline = ['Moons', 'Atmosphere', 'Exploration'].map((heading) => ({ heading, search: heading }));
  const { state, requests }: any = await requestBodySections(context, plan.state.report, outline);

  expect(ignoredCount).toBe(1);
  expect(state.report.notices).toEqual([{ code: 'sourceUnavailable' }]);
  expect(Object.values<any>(requests).map(({ params }) => getPromptText(params))).toEqual(
    ['Asaph Hall', 'carbon dioxide', 'Mariner 4'].map((text) => expect.stringContaining(text)),
  );
});
