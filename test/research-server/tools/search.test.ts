import { expect, test } from 'vitest';
import { startSession, getSourceTitles, wiki } from '../fixture.ts';
import { createTextResult } from '../launch.ts';

test('a client with neither sampling nor elicitation gets excerpts, the best hit and the other meanings', async () => {
  const session = await startSession();
  const { report, text } = await session.research('mercury');
  expect(report.kind).toBe('excerpts');
  expect(text).toContain('excerpts');
  expect(getSourceTitles(report)[0]).toMatch(/^Mercury \(/);
  expect(report.notices).toEqual([{ code: 'otherMeanings', titles: [expect.any(String), expect.any(String)] }]);
});

test('a topic finds its article however it is typed', async () => {
  const session = await startSession();
  const cases = {
    'C++': 'C++',
    'C#': 'C Sharp (programming language)',
    C: 'C',
    '.NET': '.NET',
    'AC/DC': 'AC/DC',
    'ac/dc': 'AC/DC',
    '100%': '100%',
    '"Olympus Mons"': 'Olympus Mons',
    'OLYMPUS MONS': 'Olympus Mons',
    'edith piaf': 'Édith Piaf',
    'E\u0301dith Piaf': 'Édith Piaf',
    'red planet': 'Mars',
    '-Phobos* AND intitle:Stickney~': 'Phobos',
    'Who formed a rock band in Sydney, Australia?': 'AC/DC',
    'https://en.m.wikipedia.org/wiki/%C3%89dith_Piaf#Life': 'Édith Piaf',
    'https://en.wikipedia.org/wiki/AC/DC': 'AC/DC',
    'https://en.wikipedia.org/w/index.php?title=C%2B%2B&oldid=1': 'C++',
    [`Yesterday I read that Bjarne Stroustrup began a programming language in 1979.\n${'Stroustrup kept extending it, so colleagues wondered whether anybody could follow. '.repeat(9)}`]:
      'C++',
  };
  for (const [topic, title] of Object.entries(cases)) {
    wiki.requests.length = 0;
    const { report, text } = await session.research(topic);
    expect.soft(report?.sources[0].title ?? text, topic).toBe(title);
    expect.soft(wiki.requests.length, topic).toBeLessThanOrEqual(10);
  }
});

test('invalid input and an empty search return coded errors without sampling', async () => {
  const session = await startSession({ model: () => createTextResult('Never.') });
  expect((await session.research(' \n\u200b')).errorDetails).toEqual({ code: 'emptyTopic' });
  expect((await session.research('a'.repeat(10_001))).errorDetails).toEqual({ code: 'topicTooLong', limit: 10_000 });
  expect((await session.research('Mars', { language: 'en.example/' })).errorDetails.code).toBe('badLanguage');
  expect((await session.research('Mars', { source: 'workspace' })).errorDetails).toEqual({ code: 'noFolders' });
  expect(wiki.requests).toEqual([]);

  const nothing = await session.research('Zzxqj');
  expect(nothing).toMatchObject({ isError: true, errorDetails: { code: 'noResults', topic: 'Zzxqj' } });
  expect(nothing.text).toMatch(/Nothing was found.*spelling/);
  expect((await session.research('Phoboz')).errorDetails.suggestions).toEqual(['Phobos']);
  expect(session.sampled).toEqual([]);
});

test('403 and 429 errors suggest setting a contact, and one failed article leaves the others', async () => {
  const session = await startSession({ env: { PRECIS_WIKI_CONTACT: 'zoë@example.org\r\nX: 1' } });
  const contact = expect.stringContaining('PRECIS_WIKI_CONTACT');
  wiki.injectError({ kind: 'forbidden' });
  expect(await session.research('Mars')).toMatchObject({ errorDetails: { code: 'wikiForbidden' }, text: contact });
  expect(wiki.requests[0].headers['user-agent']).toContain('zo%C3%AB@example.org%0D%0AX: 1');
  wiki.injectError({ kind: 'rateLimited', retryAfterSeconds: 40 });
  const limited = { code: 'wikiRateLimited', retryAfterSeconds: 40 };
  expect(await session.research('Mars')).toMatchObject({ errorDetails: limited, text: contact });

  wiki.injectError({ kind: 'failArticle', title: 'Phobos' });
  const { report, text } = await session.research('What is the farther moon, shield volcano and canyons of Mars?');
  expect(report.notices).toEqual([{ code: 'articlesUnread', titles: ['Phobos'] }]);
  const reading = session.progress.findLast(({ message }) => message.startsWith('Reading'));
  // Ten requests: a search, two lookups and seven articles.
  expect(reading._meta['precis/progress'].titles).toHaveLength(7);
  expect(getSourceTitles(report)).toEqual(
    expect.arrayContaining(['Mars', 'Deimos', 'Olympus Mons', 'Valles Marineris']),
  );
  expect(text).toMatch(/^> .*Phobos/m);
});

test('other clients can search, read and find passages', async () => {
  const session = await startSession();
  const { tools } = await session.client.listTools();
  expect(tools).toHaveLength(6);
  for (const tool of tools) expect(tool).toMatchObject({ outputSchema: {}, annotations: { readOnlyHint: true } });

  const found = await session.call('search_articles', { query: 'shield volcano' });
  expect(found.report.articles[0]).toMatchObject({ title: 'Olympus Mons', url: `${wiki.url}/wiki/Olympus_Mons` });
  const section = await session.call('read_article', { title: 'Red Planet', section: 'moons' });
  expect(section.report.text).toMatch(/^## Moons\n.*Phobos/s);
  expect(section.report.text).not.toContain('fourth planet');
  expect((await session.call('read_article', { title: 'Mars', section: 'Nope' })).text).toMatch(
    /sections are: .*Moons/,
  );
  const passages = await session.call('find_passages', { query: 'Who discovered the moons of Mars?', maxTokens: 600 });
  expect(passages.text).toContain('Asaph Hall');
});
