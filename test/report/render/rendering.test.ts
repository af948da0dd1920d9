import { DomUtils, parseDocument } from 'htmlparser2';
import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { renderReportHtml } from '../../../src/report/render/exportHtml.ts';
import { renderMarkdown, renderSection } from '../../../src/report/render/html.ts';
import { renderReportMarkdown } from '../../../src/report/render/exportMarkdown.ts';
import { findCitations, escapeMarkdown } from '../../../src/report/markers.ts';
import type { ReportSection } from '../../../src/report/schema.ts';
import { HOSTILE, createReport, createReportFilledWith, createSection } from '../samples.ts';

const RUNS = { seed: 20_270_102, numRuns: 1500 };

const FRAGMENTS = [
  ...'`\\[]()<>!*_|$#:&"\'~-=/@{}\n\r\t a'.split(''),
  ...'``,```,~~~,\n\n,\n```\n,    ,> ,- ,1. ,# ,**,|-|-|\n,[1],[99],[1]:,[^1],[1](,](,&lt;,&#x3c;,www.'.split(','),
  ...HOSTILE.split(/(?<=[>)]) |\n\n/),
  '<b onclick=x>',
  'command:quit',
  'evil.test',
  'me@evil.test',
  '{\uFDD0c1}',
  '&#xFDD0;',
  '\uD800',
];
const anyMarkdown = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 30, size: 'max' }).map((all) => all.join(''));
const anySection = fc
  .tuple(anyMarkdown, fc.array(fc.tuple(fc.nat(120), fc.nat(120)), { maxLength: 3 }))
  .map(([markdown, spans]): ReportSection => {
    const flags = spans.map(([start, end]) => ({ start, end, reason: 'uncited' as const, missing: [] }));
    return { role: 'lead', markdown, flags };
  });

const TEXT_TAGS = 'p br hr h1 h2 h3 h4 h5 h6 ul ol li em strong s code pre blockquote table thead tbody tr th td';
const findElements = (html: string) => DomUtils.findAll(() => true, parseDocument(html).children);
const getTextContent = (html: string) => DomUtils.textContent(parseDocument(html));
const joinBlocks = (blocks: { html: string }[]) => blocks.map((block) => block.html).join('');
const marks = { citation: (n: number) => (n === 1 ? '<cite>1</cite>' : undefined), flag: () => '<mark></mark>' };

function expectOnly(html: string, tags: string, attributes: string) {
  const unexpected = findElements(html).flatMap(({ name, attribs }) => [
    ...(tags.split(' ').includes(name) ? [] : [name]),
    ...Object.keys(attribs).filter((attribute) => !attributes.split(' ').includes(attribute)),
    ...(/^(https:\/\/(wiki\.test|creativecommons\.org)\/|#passage-)/.test(attribs.href ?? '#passage-')
      ? []
      : [attribs.href]),
  ]);
  expect(unexpected).toEqual([]);
}

describe('for arbitrary text', () => {
  test('a page gets well-formed formatting and nothing else', async () => {
    await fc.assert(
      fc.property(anySection, (any) => {
        for (const html of [joinBlocks(renderSection(any, marks)), joinBlocks(renderMarkdown(any.markdown, 2))]) {
          expectOnly(html, `${TEXT_TAGS} div span cite mark`, 'class dir start tabindex');
          expect(html).not.toContain('\uFDD0');
          expect(html.match(/<(?!\/|br|hr)/g)?.length).toBe(html.match(/<\//g)?.length);
        }
      }),
      RUNS,
    );
  });

  const permissive = new MarkdownIt({ html: true, linkify: true });
  permissive.validateLink = () => true;

  test('a permissive renderer finds no HTML, image or foreign link in the Markdown', async () => {
    await fc.assert(
      fc.property(anySection, fc.boolean(), (any, footnotes) => {
        for (const saved of [createReport({ sections: [any] }), createReportFilledWith(any.markdown)]) {
          expectOnly(
            permissive.render(renderReportMarkdown(saved, { footnotes })),
            `${TEXT_TAGS} a`,
            'href class start style',
          );
        }
      }),
      {
        ...RUNS,
        examples: [
          [createSection(HOSTILE), true],
          [createSection('\r    ~~~\r<script>'), false],
        ],
      },
    );
  });

  test('the HTML export has only its own elements and links', async () => {
    await fc.assert(
      fc.property(anyMarkdown, (text) => {
        const [head = '', body = ''] = renderReportHtml(createReportFilledWith(text)).split('<body>');
        expectOnly(head, 'html head meta title style', 'lang charset http-equiv content name');
        expectOnly(body, `${TEXT_TAGS} main section footer div span a bdi`, 'class dir start tabindex href id title');
      }),
      { ...RUNS, numRuns: 500, examples: [[HOSTILE]] },
    );
  });

  test('escaped text cites nothing and reads as it was written', async () => {
    const collapseWhitespace = (text: string) => text.replace(/\s+/g, ' ').trim();
    await fc.assert(
      fc.property(anyMarkdown, (text) => {
        const html = permissive.render(escapeMarkdown(text));
        expectOnly(html, 'p br', '');
        expect(collapseWhitespace(getTextContent(html))).toBe(collapseWhitespace(text));
        expect(findCitations(escapeMarkdown(text))).toEqual([]);
      }),
      RUNS,
    );
  });
});

describe('a section on a page', () => {
  const html = (...args: Parameters<typeof createSection>) => joinBlocks(renderSection(createSection(...args), marks));

  test('shows a link as its text and its URL', () => {
    expect(getTextContent(html('[docs](https://a.test/x) ![map](https://a.test/y.png)'))).toBe(
      'docs (https://a.test/x) map (https://a.test/y.png)',
    );
  });

  test('keeps emphasis that touches a marker', () => {
    expect(html('**High.**[1]')).toBe('<p><strong>High.</strong><cite>1</cite></p>');
  });

  test('flags a list item without breaking the list', () => {
    expect(html('- **One** is off.\n- Two.', { '- **One** is off.': {} })).toBe(
      '<ul><li><strong><span class="flagged">One</span></strong><span class="flagged"> is off.</span><mark></mark></li><li>Two.</li></ul>',
    );
  });

  test('flags a table row inside its last cell', () => {
    expect(html('| a | b |\n|---|---|\n| c | d |', { '| c | d |': {} })).toContain('d</span><mark></mark></td></tr>');
  });

  test('skips no heading level', () => {
    const blocks = renderSection(createSection('#### A\n###### B\n# C', {}, { heading: 'Top' }), marks);
    expect(blocks.map((block) => block.heading?.level)).toEqual([2, 3, 4, 3]);
  });

  test('highlights code in a known language, and leaves its brackets alone', () => {
    const code = html('```js\nconst a = b[1];\n```');
    expect(code).toContain('<span class="hljs-keyword">const</span>');
    expect(getTextContent(code)).toBe('const a = b[1];');
  });

  test('takes each paragraph’s direction from most of its letters', () => {
    const blocks = renderSection(createSection('NASA هي وكالة الفضاء الأمريكية\n\nThe word مد means tide.'), marks);
    expect(blocks.map((block) => block.direction)).toEqual(['rtl', 'ltr']);
  });
});
