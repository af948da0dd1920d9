import { describe, expect, test } from 'vitest';
import { renderReportHtml } from '../../../src/report/render/exportHtml.ts';
import { formatEnglish } from '../../../src/report/format.ts';
import { renderReportMarkdown } from '../../../src/report/render/exportMarkdown.ts';
import type { SavedReport } from '../../../src/report/schema.ts';
import { createDeepReport, createReport, createSection, createWorkspaceReport } from '../samples.ts';

describe('Markdown', () => {
  test('cites plainly, and lists the cited passages and the sources', () => {
    expect(renderReportMarkdown(createReport(), { title: 'Tides' })).toMatchInlineSnapshot(`
      "# Tides

      [//]: # (Exported by Precis)

      **Tides** are the regular rise and fall of the sea, drawn by the Moon and the Sun [1]. Most coasts see two high tides a day [1][2]. The largest range is 19 metres [3]. ⚠

      > ⚠ “The largest range is 19 metres.” Number or date not found in the cited passages: 19.

      ## Cited passages

      - [1] [Tide](https://wiki.test/wiki/Tide): “The sea rises and falls as the Moon and the Sun pull on it.”
      - [2] [Tide › Cycles › Highs & lows](https://wiki.test/wiki/Tide#Highs_%26_lows): “On most coasts the water is high twice a day, about twelve and a half hours apart.”
      - [3] [Fundy (bay) › Range](https://wiki.test/wiki/Fundy_%28bay%29#Range): “The range in the bay reaches 16 metres.”

      ## Sources

      - [Tide](https://wiki.test/wiki/Tide), revision 1201, read 2027-01-02, [CC BY-SA 4.0](https://creativecommons.org/licenses/by-sa/4.0/)
      - [Fundy (bay)](https://wiki.test/wiki/Fundy_%28bay%29), revision 877, read 2027-01-02, [CC BY-SA 4.0](https://creativecommons.org/licenses/by-sa/4.0/)

      This text was adapted from the sources above by a language model. Their licence applies.

      Each sentence’s numbers, dates, names and quotations were looked for in the passages that it cites. Sentences flagged: 1. This is a check of wording, not of truth.

      Written by mock-model.
      "
    `);
  });

  test('has a footnote for each marker, and no other', () => {
    const markdown = renderReportMarkdown(createReport(), { footnotes: true });
    expect(markdown).toContain('two high tides a day [^1][^2].');
    expect(markdown.match(/^\[\^\d+\]:/gm)).toEqual(['[^1]:', '[^2]:', '[^3]:']);
  });

  test('keeps formatting and code as they were written', () => {
    const text = '## Use\n\n- `a<b>[0]` is *short* [1]\n\n| a | b |\n|---|---|\n| 1 | 2 [2] |';
    const markdown = renderReportMarkdown(
      createReport({ sections: [createSection(`${text}\n\n\`\`\`c\nx[1] < y\n\`\`\``)] }),
    );
    expect(markdown).toContain(text);
    expect(markdown).toContain('\n```c\nx[1] < y\n```\n');
  });

  test('a workspace source names its line and has no link or licence', () => {
    const markdown = renderReportMarkdown(createWorkspaceReport());
    expect(markdown).toContain('[1] docs/release.md:12 › Schedule');
    expect(markdown).not.toMatch(/\]\(|licence|\/project/);
  });
});

describe.each([
  ['Markdown', (saved: SavedReport, t = formatEnglish) => renderReportMarkdown(saved, { footnotes: true, t })],
  ['HTML', (saved: SavedReport, t = formatEnglish) => renderReportHtml(saved, { t })],
])('the %s export', (_, write) => {
  test('carries the attribution, the notices and the flags', () => {
    const text = write(createDeepReport());
    for (const expected of [
      'https://wiki.test/wiki/Tide#Highs_%26_lows',
      'revision 1201, read 2027-01-02',
      'CC BY-SA 4.0',
      'https://creativecommons.org/licenses/by-sa/4.0/',
      'This text was adapted',
      'left out: Tidal power.',
      '⚠ “The largest range is 19 metres.” Number or date not found in the cited passages: 19.',
      'a check of wording, not of truth',
    ]) {
      expect(text).toContain(expected);
    }
  });

  test('leaves out a marker that has no passage', () => {
    const text = write(createReport({ sections: [createSection('First [98]. Second [1, 99].')] }));
    expect(text).toContain('First. Second ');
    expect(text).not.toMatch(/\b9[89]\b/);
  });

  test('labels excerpts, and claims no check or model for them', () => {
    const text = write(createReport({ kind: 'excerpts', model: undefined, usage: undefined }));
    expect(text).toContain('These are excerpts, not a summary');
    expect(text).not.toMatch(/check of wording|by a language model/);
  });

  test('names every model that wrote a summary, and none for another tool’s text', () => {
    const usage = { ...createReport().usage!, models: ['first', 'second'] };
    expect(write(createReport({ usage }))).toContain('Written by first, second.');
    expect(write(createReport({ kind: 'text', model: undefined, usage }))).not.toContain('Written by');
  });

  test('claims no clean check for a report that had none', () => {
    const text = write(createReport({ sections: [createSection('Unchecked [1].')], notices: [{ code: 'unchecked' }] }));
    expect(text).toContain('have not been checked');
    expect(text).not.toContain('No sentence was flagged');
  });

  test('keeps the brackets in another tool’s text', () => {
    const plain = createReport({ kind: 'text', sections: [createSection('See [7].')], passages: [], sources: [] });
    expect(write(plain)).toMatch(/See \\?\[7\\?\]\./);
  });

  test('is localized by the translator', () => {
    expect(write(createReport(), (message, ...args) => formatEnglish(message.toUpperCase(), ...args))).toContain(
      'REVISION 1201',
    );
  });
});

test('both exports list a source that nothing cites apart from the cited ones', () => {
  const report = createReport({ sections: [createSection('The sea rises and falls [1].')] });
  for (const text of [renderReportMarkdown(report), renderReportHtml(report)]) {
    const [cited, uncited] = text.split('Read but not cited');
    expect(cited).not.toContain('Fundy');
    expect(uncited).toContain('Fundy');
  }
});
