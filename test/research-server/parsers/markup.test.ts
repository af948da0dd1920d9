import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkReport } from '../../../src/research-server/citations/checkReport.ts';
import { normalizeForSearch } from '../../../src/research-server/text/normalize.ts';
import { parseArticle } from '../../../src/research-server/parsers/mediawiki/article.ts';
import { parseMarkdown } from '../../../src/research-server/parsers/markdown.ts';
import { parseRestructuredText } from '../../../src/research-server/parsers/restructuredText.ts';
import { NOTATION_PAGE, renderFormula, renderFraction, renderIcon } from '../../support/wikiPages.ts';
import { createReport } from '../reports.ts';

const extractText = async (html) => (await parseArticle(html)).map(({ text }) => text).join('\n');
const renderCell = (html) => `<table><tr><th>Name<th>Value<tr><th>A<td>${html}</table>`;
const getFlags = (sentence, passage) => checkReport(createReport(`${sentence} [1].`, [passage])).sections[0].flags;

test.each([
  ['10<sup>0.4</sup>, 2<sup><i>n</i>−1</sup>, 2<sup><i>n</i></sup>, 101<sub>2</sub>', '10^0.4, 2^(n−1), 2^n, 101_2'],
  ['x<sup>2<sup>4</sup></sup>, 2<sup>3</sup>5, log<sub>2</sub>8, FF<sub>16</sub>', 'x^(2^4), 2^(3)5, log_(2)8, FF_16'],
  ['H<sub>2</sub>O, (NH<sub>4</sub>)<sub>2</sub>SO<sub>4</sub>, Ca<sup>2+</sup>', 'H2O, (NH4)2SO4, Ca^2+'],
  [
    '19<sup>th</sup>, 1<sup>er</sup>, XIX<sup>e</sup>, M<sup>me</sup>, 2<sup><i>e</i></sup>',
    '19th, 1er, XIXe, Mme, 2^e',
  ],
  ['5 km<sup>2</sup>, m·s<sup>−1</sup>, <sup>14</sup>C, Dodo<sup>†</sup>', '5 km^2, m·s^−1, ^14C, Dodo†'],
  [`−${renderFraction('1', '1', '2')}, ${renderFraction('', 'a+1', '2')}`, '−1 1/2, (a+1)/2'],
  ['3<sup>1</sup>⁄<sub>4</sub>', '3 1/4'],
  ['<span class="chemf">SO<span class="template-chem2-su"><span>2−</span><span>4</span></span></span>', 'SO4^2−'],
  ['<span class="chemf">H<span><sup></sup><br><sub>2</sub></span>O</span>', 'H2O'],
  ['7<span style="vertical-align:-0.4em"><sup>+2</sup><br><sub>−1</sub></span>', '7_−1^+2'],
  ['5<span style="visibility:hidden">0</span><span hidden>1</span><span class="sortkey">2</span>', '5'],
  ['<s>100</s>200, <del>5</del><ins>6</ins>', '~~100~~200, ~~5~~6'],
  ['12<span class="mw-ref reference">[1]</span>34', '12; 34'],
  ['√<span style="border-top:1px solid">2+3</span>', '√(2+3)'],
  ['0.1<span style="text-decoration:overline">6</span>', '0.16\u0305'],
  ['1<span style="margin-left:.25em">234</span>', '1234'],
  [renderFormula('<mn>1</mn>', String.raw`f'(x)=\frac12x^23`), String.raw`$f'(x)=\frac{1}{2}x^{2}3$`],
  ['<math><semantics><mn>9</mn><annotation encoding="application/x-tex">3^2</annotation></semantics></math>', '$3^2$'],
  ['<math data-mw="{"><mfrac><mn>2</mn> <msqrt><mn>4</mn></msqrt></mfrac></math>', String.raw`$\frac{2}{\sqrt{4}}$`],
  [
    renderFormula('<mroot><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup><mn>3</mn></mroot>'),
    '$\\sqrt[3]{x_{1}^{2}}$',
  ],
  [
    renderFormula(
      '<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mn>3</mn></mtd></mtr></mtable>',
    ),
    String.raw`$\begin{matrix}1 & 2 \\ 3\end{matrix}$`,
  ],
])('%s is read as %s', async (html, expected) => expect(await extractText(`<p>${html}</p>`)).toBe(expected));

test.each([
  [renderIcon('No'), 'No'],
  ['<a href="f"><img alt="Yes" width="13"></a><sup class="reference">[1]</sup>', 'Yes'],
  ['<span style="display:none">1</span><span title="Yes"><img width="13"></span>', 'Yes'],
  ['<style>.a{color:red}</style><span title="No"><img width="13"></span>', 'No'],
  [`${renderIcon('Decrease')} 5%`, 'Decrease; 5%'],
  [`${renderIcon('Yes')} Yes`, 'Yes'],
  ['<span title="Partial"><img alt="Half.svg"></span>', 'Partial'],
  [`<span class="flagicon">${renderIcon('Flag of Peru')}</span> Peru`, 'Peru'],
  ['<img alt="A portrait" width="220">Ada', 'Ada'],
  ['<ul><li>1<li>200</ul>', '1; 200'],
])('the cell %s is read as %s', async (html, expected) => {
  expect(await extractText(renderCell(html))).toBe(`Name: A | Value: ${expected}`);
});

test('stacked numeric headers stay separate', async () => {
  const html = '<table><tr><th>A<th>2100<tr><th>B<th>100<tr><td>x<td>y</table>';
  expect(await extractText(html)).toBe('A B: x | 2100; 100: y');
});

test('no script, formula, fraction or cell joins two numbers', async () => {
  const number = fc.integer({ min: 1, max: 999 }).map(String);
  const { math, inline } = fc.letrec<{ math: string; inline: string }>((tie) => {
    const combine = (name: 'math' | 'inline', templates) =>
      fc.tuple(fc.constantFrom<any>(...templates), tie(name), tie(name)).map(([render, a, b]) => render(a, b));
    const binaryTags = 'mfrac msup msub mroot mover munder mfenced mmultiscripts'.split(' ');
    return {
      math: fc.oneof(
        { maxDepth: 3 },
        number.map((value) => `<mn>${value}</mn>`),
        combine('math', [
          ...binaryTags.map((tag) => (a, b) => `<${tag}>${a}${b}</${tag}>`),
          (a, b) => `<mrow>${a}<msqrt>${b}</msqrt></mrow>`,
          (a, b) => `<mrow>${a}<mo>&#x2062;</mo>${b}</mrow>`,
          (a, b) => `<mrow>${a}<mspace width="1em"></mspace>${b}</mrow>`,
          (a, b) => `<mtable><mtr><mtd>${a}</mtd><mtd>${b}</mtd></mtr></mtable>`,
          (a, b) => `<mtable><mtr><mtd>${a}</mtd></mtr><mtr><mtd>${b}</mtd></mtr></mtable>`,
        ]),
      ),
      inline: fc.oneof(
        { maxDepth: 3 },
        number,
        combine('inline', [
          (a, b) => `${a}<sup>${b}</sup>`,
          (a, b) => `${a}<sub>${b}</sub>`,
          (a, b) => `<sup>${a}</sup>${b}`,
          (a, b) => `<b>H<sub>${a}</sub></b>${b}`,
          (a, b) => `<sup>${a}</sup>⁄<sub>${b}</sub>`,
          (a, b) => `${a}<br>${b}`,
          (a, b) => `${a}<sup class="reference">[x]</sup>${b}`,
          (a, b) => `${a}${renderIcon('Yes')}${b}`,
          (a, b) => renderFraction('', a, b),
        ]),
      ),
    };
  });
  const content = fc.oneof(
    inline,
    fc.tuple(inline, math, inline).map(([a, mathml, b]) => a + renderFormula(mathml) + b),
  );
  const layout = fc.constantFrom(
    (a, b) => `<p>${a}</p><p>${b}</p>`,
    (a, b) => `<table><tr><th>A<th>B<tr><td>${a}<td>${b}</table>`,
    (a, b) => renderCell(`<ul><li>${a}<li>${b}</ul>`),
  );
  const listNumbers = (text) => text.match(/\d+(?:[.,]\d+)*/g).toSorted();
  const property = fc.asyncProperty(layout, content, content, async (render, a, b) => {
    const html = render(a, b);
    const text = await extractText(html);
    expect(listNumbers(text)).toEqual(listNumbers(html.replace(/<[^>]*>|&#x2062;/g, ' ')));
    expect(text).not.toMatch(/[\ufdd0-\ufdd3]/);
  });
  await fc.assert(property, { seed: 11, numRuns: 500 });
});

test('Markdown and reStructuredText scripts are formatted outside code', () => {
  expect(
    parseMarkdown('10<sup>23</sup> CO<sub>2</sub> `a<sup>2</sup>`\n\n```\n1<sup>2</sup>\n```', false).blocks,
  ).toMatchObject([{ text: '10^23 CO2 a<sup>2</sup>\n```\n1<sup>2</sup>\n```' }]);
  expect(parseRestructuredText('10\\ :sup:`23` H\\ :sub:`2`\\ O').blocks).toMatchObject([{ text: '10^23 H2O' }]);
});

test.each([
  ['10²³', '10^23'],
  ['1½', '1 1/2'],
  ['101₂', '101_2'],
  ['CO₂', 'CO2'],
  ['km²', 'km^2'],
])('%s and %s have the same search terms', (unicode, ascii) =>
  expect(normalizeForSearch(unicode)).toBe(normalizeForSearch(ascii)),
);

test.each([
  ['6.022×10^23', '6.022×1023'],
  ['6.022 × 10²³', '6.022 × 10²'],
  ['6.022×10<sup>23</sup>', '6.022×10<sup>5</sup>'],
  [String.raw`$6.022\times 10^{23}$`, String.raw`$6.022\times 10^{-23}$`],
  ['about 6×10^23', 'about 7×10^23'],
  ['6.022e23', '6.022e-23'],
  ['10^0.4', '100.4'],
  ['101_2', '1012'],
  ['101₂', '**1012**'],
  ['2⅜', '238'],
  ['2.375', '3 2/8'],
  ['70 or 90', '7090'],
])('the citation check passes %s and flags %s', async (correct, incorrect) => {
  const passage = await extractText(NOTATION_PAGE);
  expect(passage).toContain('Tool: Lathe | Windows: Yes | Price: 70; 90');
  expect(getFlags(`It is ${correct}`, passage)).toEqual([]);
  expect(getFlags(`It is ${incorrect}`, passage)).toMatchObject([{ reason: 'number' }]);
});

test.each([
  ['7.5·10⁻⁸', '7.5·10^−8', '7.5·10⁸'],
  ['0.5', String.raw`$\frac{2}{4}$`, '24'],
  ['1 1/2', '1½', '11/2'],
  ['300,000,000', '3×10^8', '3×108'],
  ['2^(n−1) at LD_Lo', '2^(n−1) at LD_Lo', '21'],
])('the citation check passes %s against %s, and flags %s', (correct, passage, incorrect) => {
  expect(getFlags(`It is ${correct}`, passage)).toEqual([]);
  expect(getFlags(`It is ${incorrect}`, passage)).toMatchObject([{ reason: 'number' }]);
});
