import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { renderReportHtml } from '../../src/report/render/exportHtml.ts';
import { isPrecisExport } from '../../src/report/exportMarker.ts';
import { renderReportMarkdown } from '../../src/report/render/exportMarkdown.ts';
import { createReport, createSection } from './samples.ts';
import unmarkedExports from './unmarkedExports.json' with { type: 'json' };

const textReport = createReport({ kind: 'text', sections: [createSection('Plain.')], passages: [], sources: [] });
const markedExports = { 'text.md': renderReportMarkdown(textReport), 'text.html': renderReportHtml(textReport) };

test.each(Object.entries({ ...markedExports, ...unmarkedExports }))('%s is recognised', (_, text) => {
  expect(isPrecisExport(text)).toBe(true);
  expect(isPrecisExport(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toBe(true);
  expect(isPrecisExport(`---\ntags: report\n---\n\n${text}`)).toBe(true);
  expect(isPrecisExport(`# My notes\n\nThe budget is 40.\n\n${text}`)).toBe(false);
});

test('a document that only mentions Precis or lists sources is not an export', () => {
  expect(isPrecisExport('# Tools\n\nExported by Precis. This is a check of wording, not of truth.\n')).toBe(false);
  expect(isPrecisExport('# Essay\n\nText.\n\n## Sources\n\n- A book, read 2027-01-02\n')).toBe(false);
  expect(isPrecisExport('<!DOCTYPE html>\n<title>Precis</title>')).toBe(false);
});

test.each([true, false])('the marker is not rendered when html is %s', (html) => {
  expect(new MarkdownIt({ html }).render(markedExports['text.md'])).not.toContain('Precis');
});
