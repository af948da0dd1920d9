import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { listSavedPages } from '../../bench/evidence/sets.ts';
import { sharedWikipedia, getSkipReason } from '../../support/tools.ts';
import { startMediaWiki } from '../../support/wikiEngine.ts';
import { bundleServer, launchServer, getPromptText, createTextResult } from '../launch.ts';

const reason = getSkipReason('sharedWikipedia', 'mediaWiki');

describe.skipIf(reason)(`requests on saved Wikipedia articles${reason ? ` (${reason})` : ''}`, () => {
  const sessions: Record<string, any> = {};
  const wikis: any[] = [];
  let server;
  let plan = '';

  beforeAll(async () => {
    const shared = sharedWikipedia!;
    const extraFiles = {
      en: ['parsoid/en/Dog.html', 'dumps/en/gensim-enwiki-2016.xml.bz2'],
      fr: ['dumps/fr/pignlproc-frwiki-2010.xml'],
    };
    server = bundleServer();
    for (const [language, extra] of Object.entries(extraFiles)) {
      const files = [...listSavedPages(shared, language), ...extra.map((file) => path.join(shared, file))];
      const wiki = await startMediaWiki(shared, { language, files, pages: {} });
      wikis.push(wiki);
      const model = ({ _meta }) => createTextResult(_meta?.['precis/section'] === undefined ? plan : 'Done.');
      sessions[language] = await launchServer(server.file, wiki.url, { model });
    }
  }, 300_000);
  afterAll(async () => {
    await Promise.all([...Object.values(sessions), ...wikis].map((resource) => resource.close()));
    server.remove();
  });

  async function research(topic: string, input = {}) {
    const { report } = await sessions.en.research(topic, input);
    const request = sessions.en.sampled.at(-1);
    const getPassages = (title) => report.passages.filter(({ source }) => report.sources[source].title === title);
    return { report, getPassages, prompt: getPromptText(request), systemPrompt: request.systemPrompt };
  }
  const listTitles = (prompt: string) => [...new Set(prompt.match(/(?<=^## ).+?(?= > |$)/gm))];

  test.each([
    ['Recherche et résume Python', 'Python', 'French'],
    ['Research and summarize Python', 'Python', 'English'],
    ['Summarize https://en.wikipedia.org/wiki/Aardvark.', 'Aardvark', 'English'],
  ])('"%s" gets the survey of the bare title', async (topic, title, language) => {
    const { report, systemPrompt } = await research(topic);
    expect(report.passages).toEqual((await research(title)).report.passages);
    expect(systemPrompt).toContain(`Write in ${language}`);
  });

  test.each([
    ['Summarize the Apollo 11 mission', 'Apollo 11'],
    ['Fais-moi un topo sur Python', 'Python (programming language)'],
    ['Could you put together a primer on Python?', 'Python (programming language)'],
  ])('"%s" gets the lead and the sections of its entity', async (topic, title) => {
    const listSections = ({ getPassages }) => new Set(getPassages(title).map(({ section }) => section[0]));
    const [actual, expected] = [await research(topic), await research(title)];
    expect(listSections(actual)).toEqual(listSections(expected));
    expect(actual.getPassages(title).length).toBeGreaterThan(actual.report.passages.length * 0.8);
  });

  test.each([
    ['Which is bigger, Alaska or Algeria?', 'Alaska', 'Algeria'],
    ['Difference between Apollo 8 and Apollo 11', 'Apollo 8', 'Apollo 11'],
    ['cats vs dogs as pets', 'Cat', 'Dog'],
  ])('"%s" gets both sides with their leads', async (topic, ...titles) => {
    const { report, getPassages } = await research(topic);
    for (const passages of titles.map(getPassages)) {
      expect(passages[0].section).toEqual([]);
      expect(passages.length).toBeGreaterThan(report.passages.length / 3);
    }
  });

  test('a follow-up keeps its topic when other articles share only some of its words', async () => {
    const { report } = await sessions.fr.research('Quelle est la durée du mandat du président en Argentine ?');
    await sessions.fr.call('follow_up', {
      report,
      question: 'Combien y a-t-il de sénateurs et comment sont-ils élus ?',
    });
    expect(listTitles(getPromptText(sessions.fr.sampled.at(-1)))).toContain("Politique de l'Argentine");
  });

  test('a follow-up to a comparison is about both sides, and nothing else', async () => {
    const { report } = await research('cats vs dogs as pets');
    await sessions.en.call('follow_up', { report, question: 'Which one lives longer?' });
    const prompt = getPromptText(sessions.en.sampled.at(-1));
    expect(prompt).toMatch(/lifespan of pet cats/);
    expect(prompt).toMatch(/10 to 13 years/);
    expect(listTitles(prompt).sort()).toEqual(['Cat', 'Dog']);
  });

  test.each([
    ['Which university did the author of Brave New World attend?', 'Balliol'],
    ["Which university did the author of The Hitchhiker's Guide attend?", 'Cambridge'],
    ['Where was the author of Atlas Shrugged born?', 'Saint Petersburg'],
  ])('"%s" gets its answer', async (topic, answer) => expect((await research(topic)).prompt).toContain(answer));

  test.each([
    ['Which university did the author of Brave New World attend?', ['Aldous Huxley']],
    ['Should I get a cat or a dog?', ['Cat', 'Dog']],
  ])('"%s" gets no passage of another article', async (topic, titles) => {
    expect(listTitles((await research(topic)).prompt).sort()).toEqual(titles);
  });

  test('a table starts at its first row and keeps its order', async () => {
    const { getPassages, prompt } = await research('top five countries by population');
    expect(listTitles(prompt)).toHaveLength(1);
    const rows = getPassages('List of countries and dependencies by population (United Nations)').map(
      ({ text }) => text,
    );
    expect(rows.join('\n')).toMatch(
      /: (?:China|India)[^]*: (?:India|China)[^]*: United States[^]*: Indonesia[^]*: Pakistan/,
    );
    expect(rows.join('\n')).not.toContain('Fiji');
  });

  test.each([
    ['fr', 'Les okapis : mode de vie et menaces', 'okapi', 'Okapi', [/solitaire/, /gestation/, /UICN|braconn/]],
    [
      'en',
      'Which university did the author of Brave New World attend?',
      'huxley',
      'Aldous Huxley',
      [/Balliol/, /Eton/, /lectur/i],
    ],
  ])(
    'each section of a deep report in %s gets its own best passages',
    async (language, topic, name, title, patterns) => {
      plan = readFileSync(path.join(sharedWikipedia!, `../cases/deep-${name}.plan.json`), 'utf8');
      const session = sessions[language];
      session.sampled.length = 0;
      await session.research(topic, { depth: 'deep' });
      for (const [index, { heading }] of JSON.parse(plan).sections.entries()) {
        const prompt = session.sampled.map(getPromptText).find((text) => text.endsWith(`Your section: ${heading}`));
        expect(prompt.split('</passages>')[0]).toMatch(patterns[index]);
        expect(listTitles(prompt)).toEqual([title]);
      }
    },
  );
});
