import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createDocument } from '../../../src/research-server/retrieval/document.ts';
import { rankChunks } from '../../../src/research-server/retrieval/ranking/bm25.ts';
import { selectPassages } from '../../../src/research-server/retrieval/selection.ts';
import { parseArticle } from '../../../src/research-server/parsers/mediawiki/article.ts';
import { parseMarkdown } from '../../../src/research-server/parsers/markdown.ts';
import { sharedWikipedia, getSkipReason } from '../../support/tools.ts';

const extractTexts = async (html) => (await parseArticle(html)).map(({ text }) => text);
const parseDocument = async (html, language = 'en') =>
  createDocument({ title: 'T', language, readAt: '' }, await parseArticle(html));
const budget = { question: 3500, survey: 5200 };

describe('the article parser', () => {
  test.each([
    [
      '<p>Red<sup class="reference">[1]</sup> dust<style>p{}</style>.</p><div class="navbox">Planets</div>',
      ['Red dust.'],
    ],
    [
      '<table class="infobox"><tr><th>Mass</th><td>6×10<sup>23</sup> kg<br>0.1 Earths</td></tr></table>',
      ['Mass: 6×10^23 kg; 0.1 Earths'],
    ],
    [
      '<table><tr><th rowspan=2>Year<th colspan=2>Sales<tr><th>EU<th>US<tr><td rowspan=2>2001<td>1<td>2<tr><td>3<td>4</table>',
      ['Year: 2001 | Sales EU: 1 | Sales US: 2', 'Year: 2001 | Sales EU: 3 | Sales US: 4'],
    ],
    ['<div role="navigation"><div>Moons</div><!-- <div> -->Planets</div><div>Kept</div>', ['Kept']],
    ['<p>One<div role="navigation">Planets</div>Two', ['One', 'Two']],
    ['<table><tr><td><div role="navigation">Never closed</table><p>Kept</p>', ['Kept']],
    ['<p>Red<sup class="reference">a<sup>b</sup>c</sup> <a href="./Dust" title="A > B">dust</a></p>', ['Red dust']],
    ['<pre>&lt;a href="/x" title="X"></pre>', ['<a href="/x" title="X">']],
    [
      '<p><span class="chemf">CO<span><br>2</span></span>, <span class="chemf">SO<span>2−<br>4</span></span>',
      ['CO2, SO4^2−'],
    ],
    ['<ul><li>One<ul><li>Two</li></ul></li></ul>', ['- One', '- Two']],
    ['<pre>if a:\n    b &lt; c</pre>', ['if a:\n    b < c']],
    [
      '<p>So <span class="mwe-math-element"><span style="display: none"><math alttext="{\\displaystyle a^{2}}"><mi>a</mi></math></span></span>.</p>',
      ['So $a^{2}$.'],
    ],
    ['<h2>Further reading</h2><ul><li>A book</li></ul><h3>Old</h3><ul><li>Another</li></ul>', []],
    ['<h2>Kirjallisuutta</h2><ul><li>Kirja. ISBN 951-0-1</li><li><a class="external text">Sivu</a></li></ul>', []],
    [`<h2>Sources</h2><p>${'Fruit has it. '.repeat(20)}</p>`, ['Fruit has it. '.repeat(20).trim()]],
  ])('reads %s', async (html, expected) => expect(await extractTexts(html)).toEqual(expected));

  test('keeps the section and its anchor, without the edit link', async () => {
    const html = `<h2 id="A">A</h2><h3><span class="mw-headline" id="B_2">B</span><span class="mw-editsection">edit</span></h3>
      <p>x</p><h2>C d</h2><p>y</p>`;
    expect(await parseArticle(html)).toMatchObject([
      { section: ['A', 'B'], anchor: 'B_2' },
      { section: ['C d'], anchor: 'C_d' },
    ]);
  });

  test('a long page keeps each entity and character whole', async () => {
    expect(await extractTexts(`<p>${'&amp;😀é…'.repeat(20_000)}a</p>`)).toEqual([`${'&😀é…'.repeat(20_000)}a`]);
  });

  test('rejects excessive nesting, and limits cell spans', async () => {
    await expect(parseArticle('<div>'.repeat(500_000))).rejects.toThrow(/nested over 400/);
    const wide = `<td rowspan=99999>${'x'.repeat(200)}`.repeat(99);
    await expect(parseArticle(`<table><tr><th>a${wide}${'<tr><th>b'.repeat(50_000)}`)).rejects.toThrow(
      /characters of text/,
    );
    expect(await extractTexts('<table><tr><th>a<td colspan=99999999 rowspan=99999999>b<tr><th>c</table>')).toEqual([
      'a: b',
      'c: b',
    ]);
  });

  test('reads every saved Wikipedia page without its boilerplate, and surveys most of its sections', async (context) => {
    const reason = getSkipReason('sharedWikipedia');
    if (reason) context.skip(reason);
    const pages = readdirSync(sharedWikipedia!, { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('.html'),
    );
    expect(pages.length).toBeGreaterThan(20);
    for (const page of pages) {
      const language = page.split(path.sep)[1];
      const subject = await parseDocument(readFileSync(path.join(sharedWikipedia!, page), 'utf8'), language);
      const text = subject.chunks.map((chunk) => [...chunk.section, chunk.text].join('\n')).join('\n');
      expect.soft(subject.chunks[0], page).toMatchObject({ kind: 'prose', section: [] });
      expect
        .soft(text, page)
        .not.toMatch(/mw-parser-output|\[edit\]|displaystyle|ISBN|Retrieved \d|^(References|Weblinks)$/m);

      const chosen = selectPassages({ documents: [subject], subject, notices: [] }, { query: 'T', language, budget });
      const countSections = (chunks) => new Set(chunks.flatMap(({ section }) => section[0] ?? [])).size;
      expect.soft(countSections(chosen), page).toBeGreaterThanOrEqual(countSections(subject.chunks) * 0.8);
    }
  });

  const tags = 'p div table tr td th ul li h2 h3 pre sup math b caption figcaption'.split(' ');
  const markup = fc.oneof(
    fc.constantFrom(...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`, `<${tag} colspan=3 rowspan=2>`])),
    fc.string({ unit: 'grapheme' }),
  );

  test('makes passages of bounded size from any markup', async () => {
    const property = fc.asyncProperty(fc.array(markup, { maxLength: 150, size: 'max' }), async (parts) => {
      for (const { text, tokens } of (await parseDocument(parts.join(''))).chunks) {
        expect(text.trim()).not.toBe('');
        expect(tokens).toBeLessThan(1000);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('loses no word of any prose, as a page or as a file', async () => {
    const paragraph = fc.array(fc.stringMatching(/^[A-Za-z火星]{1,12}[.。,]?$/), {
      minLength: 1,
      maxLength: 400,
      size: 'max',
    });
    const property = fc.asyncProperty(fc.array(paragraph, { maxLength: 4 }), async (paragraphs) => {
      const texts = paragraphs.map((words) => words.join(' '));
      const page = await parseDocument(texts.map((text) => `<p>${text}</p>`).join(''));
      const file = createDocument(page.source, parseMarkdown(texts.join('\n\n'), false).blocks);
      for (const { chunks } of [page, file]) {
        expect(
          chunks
            .map(({ text }) => text)
            .join('')
            .replace(/\s/g, ''),
        ).toBe(texts.join('').replace(/\s/g, ''));
      }
    });
    await fc.assert(property, { seed: 2, numRuns: 40 });
  });
});

describe('passage selection', () => {
  test.each([
    ['en', 'Who discovered the moons?', 'Hall made the discovery of each moon.', 'The dust is red.'],
    ['fr', 'Quand a eu lieu l’eruption ?', "L'éruption date de 1902.", 'Le lac a gelé.'],
    ['de', 'Wie dicht ist die Atmosphäre?', 'Die Marsatmosphäre ist dünn.', 'Der Staub ist rot.'],
    ['zh', '火星有几颗卫星？', '它有两颗天然卫星。', '表面覆盖着氧化铁。'],
    ['ja', '衛星はいくつですか', '二つの衛星を持つ。', '表面は赤い。'],
    ['th', 'ดาวบริวารชื่ออะไร', 'มีดาวบริวารสองดวง', 'พื้นผิวเป็นสีแดง'],
    ['ar', 'ما هي الأقمار؟', 'له أَقْمَار صغيرة.', 'سطحه أحمر.'],
    ['he', 'כמה ירחים יש?', 'והירחים שלו קטנים.', 'פני השטח אדומים.'],
    ['ru', 'Сколько спутников?', 'Есть два спутника.', 'Пыль красная.'],
    ['ko', '위성은 몇 개인가?', '두 위성을 가진다.', '표면이 붉다.'],
  ])('a question in %s ranks its answer first', async (language, question, answer, other) => {
    const document = await parseDocument(`<p>${other}</p><h2>1</h2><p>${answer}</p>`, language);
    expect(rankChunks([document], question, language)[0].chunk.text).toBe(answer);
  });

  test('a survey of very many sections touches them all within its budget', async () => {
    const renderFiller = (index) =>
      Array.from({ length: 12 }, (_, line) => `Item ${index} had a ${line * index} kg load.`).join(' ');
    const subject = await parseDocument(
      Array.from({ length: 80 }, (_, index) => `<h2>S${index}</h2><p>${renderFiller(index + 1)}</p>`).join(''),
    );
    const chosen = selectPassages(
      { documents: [subject], subject, notices: [] },
      { query: 'T', language: 'en', budget },
    );
    expect(new Set(chosen.map(({ section }) => section[0])).size).toBe(80);
    expect(chosen.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThan(budget.survey);
  });

  test('a paragraph that two articles share is selected once', async () => {
    const documents = await Promise.all(
      [1, 2].map(() => parseDocument('<p>The walrus uses its tusks to haul itself onto the ice.</p>')),
    );
    expect(selectPassages({ documents, notices: [] }, { query: 'tusks', language: 'en', budget })).toHaveLength(1);
  });
});
