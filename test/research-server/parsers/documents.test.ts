import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { parseDocument } from '../../../src/research-server/parsers/parseDocument.ts';
import { createPdf, drawLines, getErrorCode, parseFile, parseTexts, readFixture, signal } from './helpers.ts';

const IMAGE_PAGE = 'q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q';

function createDocx(body: string) {
  const parts = unzipSync(readFixture('lease.docx'));
  const xml = strFromU8(parts['word/document.xml']!).replace(/<w:body>[^]*<\/w:body>/, `<w:body>${body}</w:body>`);
  return zipSync({ ...parts, 'word/document.xml': strToU8(xml) }, { level: 1 });
}

describe('Word', () => {
  test('has headings, footnotes, lists and tables, with tracked changes accepted', async () => {
    const { title, blocks } = await parseFile('lease.docx', readFixture('lease.docx'));
    expect(title).toBe('Lease');
    expect(blocks.slice(0, 5)).toMatchObject([
      { text: 'The notice period is three months. (Note: Notice must be in writing.)', section: ['Lease', 'Notice'] },
      { text: 'The area is 80 m^2 and the cover is 10^6 euros.' },
      { text: '1. No pets.' },
      { text: '2. No subletting.' },
      { text: 'Unit: Loft | Rent: 1,200 | Deposit: 2,400', section: ['Lease', 'Rent'] },
    ]);
  });

  test('keeps an equation', async () => {
    const fraction = '<m:f><m:num><m:r><m:t>r</m:t></m:r></m:num><m:den><m:r><m:t>30</m:t></m:r></m:den></m:f>';
    expect(
      await parseTexts('a.docx', createDocx(`<w:p><m:oMathPara><m:oMath>${fraction}</m:oMath></m:oMathPara></w:p>`)),
    ).toEqual(['(r)/(30)']);
  });

  test('has a limit on its decompressed size', async () => {
    await expect(parseFile('a.docx', createDocx(' '.repeat(51e6)))).rejects.toThrow('more than 50 MB decompressed');
  });
});

describe('PDF', () => {
  test('keeps every sentence whole across justified lines, columns and pages', async () => {
    const { blocks } = await parseFile('lease.pdf', readFixture('lease.pdf'));
    const pages = Array.from({ length: 40 }, (_, index) => {
      const sentence = `The tenant of unit ${index + 1} shall keep the premises in good repair and shall notify the landlord of any damage without unreasonable delay, including deterioration of the electrical installation.`;
      return blocks.find(({ text }) => text.includes(sentence))?.page;
    });
    expect([...new Set(pages)]).toEqual([1, 2, 3]);
    expect(blocks.filter(({ text }) => text.includes('Harbor Estates'))).toHaveLength(1);
    expect(blocks).toContainEqual(
      expect.objectContaining({ text: 'Loft | 1,200 | 2,400', section: ['Lease', 'Rent'] }),
    );
    expect(blocks).toContainEqual(expect.objectContaining({ text: expect.stringContaining('10^6 euros') }));
  });

  test('joins hyphenated words, but not compounds or ranges', async () => {
    const page = drawLines(
      50,
      700,
      'A long-term lease needs docu-',
      'mentation of long-',
      'term costs for 10-',
      '20 years.',
    );
    expect(await parseTexts('a.pdf', createPdf(page))).toEqual([
      'A long-term lease needs documentation of long-term costs for 10-20 years.',
    ]);
  });

  test('is recognized without a name, and lists its pages without text', async () => {
    const pdf = createPdf(IMAGE_PAGE, drawLines(50, 700, 'Signed.'));
    expect(await parseDocument(pdf, { mimeType: 'application/octet-stream' }, signal)).toMatchObject({
      blocks: [{ text: 'Signed.', page: 2 }],
      pagesWithoutText: [1],
    });
  });
});

describe('HTML', () => {
  const menu = `<div class="menu">${'<a href="/a">Shop now</a> '.repeat(20)}</div>`;
  const paragraphs = '<p>The tide rises twice a day, because the Moon pulls on the oceans, and falls again.</p>'.repeat(
    9,
  );

  test.each([`<main>${paragraphs}</main>`, `<article>${paragraphs}</article>`, `<div>${paragraphs}</div>`])(
    'keeps only the main text (%#)',
    async (content) => {
      const { title, blocks } = await parseFile(
        'a.html',
        `<html><head><title>Tides</title></head><body>${menu}${content}${menu}</body></html>`,
      );
      expect(title).toBe('Tides');
      expect(blocks.map(({ text }) => text.slice(0, 8))).toEqual(Array(9).fill('The tide'));
    },
  );

  test('keeps headings, notes, cross-references, scripts and formulas', async () => {
    const html = `<header><h1 id="top">Guide<a class="headerlink" href="#top">¶</a></h1></header>
      <div role="note">See <a class="reference internal" href="#a">limits</a>: 10<sup>6</sup>,
      <math><msup><mi>x</mi><mn>2</mn></msup></math>.</div><p hidden>No.</p><pre><code class="language-sh">make</code></pre>`;
    expect((await parseFile('a.html', html)).blocks).toMatchObject([
      {
        text: expect.stringMatching(/^See limits: 10\^6, \$x\^\{?2\}?\$\.\n```sh\nmake\n```$/),
        section: ['Guide'],
        anchor: 'top',
      },
    ]);
  });

  test('that a word processor saved is read whole', async () => {
    const text = (await parseTexts('lease.html', readFixture('lease.htm.txt'))).join('\n');
    for (const expected of ['three months', 'No pets', '2,400', 'unit 40', 'in writing'])
      expect(text).toContain(expected);
  });
});

describe('encodings', () => {
  const french = 'Le préavis est de trois mois, et le dépôt de garantie s’élève à 50 €.';
  const encodeLegacy = (text: string, encoding: string) => {
    const decoder = new TextDecoder(encoding);
    const sequences = Array.from({ length: 0x8000 }, (_, index) => [0x80 + (index >> 8), index & 0xff]);
    const candidates = [...sequences, ...Array.from({ length: 256 }, (_, byte) => [byte])];
    const table = new Map(candidates.map((bytes) => [decoder.decode(Uint8Array.from(bytes)), bytes]));
    return Buffer.from(Array.from(text).flatMap((character) => table.get(character)!));
  };

  test.each([
    ['windows-1252', french],
    ['gb2312', '租赁合同的通知期为三个月，双方应当以书面形式通知对方。押金在合同结束后退还。'],
    ['shift_jis', '解約の予告期間は三か月です。通知は書面で行ってください。'],
  ])('%s reads the same as UTF-8', async (encoding, text) => {
    expect(await parseTexts('a.md', encodeLegacy(text, encoding))).toEqual([text]);
  });

  test.each([`\ufeff${french}`, french, 'Three months.'])('UTF-16 reads the same as UTF-8: %s', async (text) => {
    for (const bytes of [Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()])
      expect(await parseTexts('a.txt', bytes)).toEqual([text.trim()]);
  });

  test('a text too short to show its encoding is rejected, not misread', async () => {
    await expect(parseTexts('a.md', encodeLegacy('租約通知期為三個月。', 'big5'))).rejects.toThrow(
      'ambiguous encoding',
    );
  });

  test('a declared charset is used, and the MIME type overrides the name', async () => {
    const type = { fileName: '/page.php', mimeType: 'text/html; charset=GB2312' };
    expect((await parseDocument(encodeLegacy('<p>租约', 'gb2312'), type, signal)).blocks).toMatchObject([
      { text: '租约' },
    ]);
  });
});

test.each([
  ['scanned', 'a.pdf', createPdf(IMAGE_PAGE)],
  ['encrypted', 'a.pdf', readFixture('encrypted.pdf')],
  ['encrypted', 'a.docx', Buffer.concat([Buffer.from('d0cf11e0', 'hex'), Buffer.from('EncryptedPackage', 'utf16le')])],
  ['damaged', 'a.pdf', readFixture('lease.pdf').subarray(0, 3000)],
  ['damaged', 'a.pdf', ''],
  ['damaged', 'a.docx', readFixture('lease.docx').subarray(0, 3000)],
  ['oversized', 'a.txt', Buffer.alloc(10e6 + 1, 'a')],
  ['oversized', 'a.html', '<div>'.repeat(1000)],
  ['oversized', 'a.csv', `${`${'h'.repeat(200)},`.repeat(100)}\n${`${'a,'.repeat(100)}\n`.repeat(2000)}`],
  ['binary', 'a.txt', readFixture('lease.docx')],
  ['unsupported', 'a.xlsx', 'PK'],
  ['exported', 'a.md', '# Tides\n\n[//]: # (Exported by Precis)\n\nText.'],
])('the cause %s is named for %s (%#)', async (code, fileName, content) => {
  expect(await getErrorCode(parseFile(fileName, content))).toBe(code);
});
