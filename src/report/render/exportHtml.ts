import { createHash } from 'node:crypto';
import { getFlaggedSentences, getSentenceText } from './annotate.ts';
import { detectTextDirection } from './textDirection.ts';
import { HTML_EXPORT_MARKER } from '../exportMarker.ts';
import { EXPORT_STYLE } from './exportStyle.ts';
import { formatIsoDate, formatEnglish, getLocale, type Translator } from '../format.ts';
import { escapeHtml, type MarkRenderer, renderSection } from './html.ts';
import type { SavedReport, ReportSection, ReportSource } from '../schema.ts';
import {
  getCitedTargets,
  partitionSources,
  type CitationTarget,
  formatPassageLocation,
  getPassageUrl,
  sanitizeWebUrl,
} from '../citationTargets.ts';
import {
  getAdaptationNote,
  getAuthorNote,
  getCheckNote,
  getExcerptsLabel,
  formatFlagReasons,
  getIncompleteNote,
  formatNotice,
  formatSearches,
  formatSourceDetails,
} from './labels.ts';

const STYLE_HASH = createHash('sha256').update(EXPORT_STYLE).digest('base64');
const CONTENT_SECURITY_POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`;

/** Renders a self-contained HTML file with no script and no external resource. */
export function renderReportHtml(report: SavedReport, options: { t?: Translator } = {}): string {
  const { t = formatEnglish } = options;
  const evidence = getCitedTargets(report);
  const { cited, uncited } = partitionSources(report);
  const notes = [
    report.kind === 'excerpts' && getExcerptsLabel(t),
    ...report.notices.map((note) => formatNotice(note, t)),
  ];
  return `<!DOCTYPE html>
<html lang="${getLocale(report.language).baseName}">
<head>
<meta charset="utf-8">
${HTML_EXPORT_MARKER}
<meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${escapeHtml(report.title)}</title>
<style>${EXPORT_STYLE}</style>
</head>
<body>
<main>
<h1 dir="${detectTextDirection(report.title)}">${escapeHtml(report.title)}</h1>
${renderParagraphs('facts', [[formatIsoDate(report.createdAt), getAuthorNote(report, t)].filter(Boolean).join(' · ')])}
${renderParagraphs('note', notes)}
${report.sections.map((section) => renderExportSection(section, report.kind === 'text' ? undefined : evidence, t)).join('\n')}
<footer>
${renderList(
  t('Cited passages'),
  [...evidence.values()].map((found) => renderPassageItem(found, t)),
)}
${renderList(
  t('Sources'),
  cited.map((source) => renderSourceItem(source, t)),
)}
${renderList(
  t('Read but not cited'),
  uncited.map((source) => renderSourceItem(source, t)),
)}
${renderList(
  t('Searches by the model'),
  formatSearches(report, t).map((line) => `<li dir="auto">${escapeHtml(line)}</li>`),
)}
${renderParagraphs('', [getAdaptationNote(report, t), getCheckNote(report, t)])}
</footer>
</main>
</body>
</html>
`;
}

function renderExportSection(
  section: ReportSection,
  evidence: Map<number, CitationTarget> | undefined,
  t: Translator,
): string {
  if (section.markdown.trim() === '') return '';
  const flagged = getFlaggedSentences(section);
  const reasons = flagged.map((sentence) => formatFlagReasons(sentence, t));
  const marks: MarkRenderer | undefined = evidence && {
    citation(number) {
      const found = evidence.get(number);
      const location = found && escapeHtml(formatPassageLocation(found.source, found.passage, t));
      return found && `<a class="citation" href="#passage-${number}" title="${location}">[${number}]</a>`;
    },
    flag: (index) => ` <span class="flag" title="${escapeHtml(reasons[index] ?? '')}">⚠</span>`,
  };
  const blocks = renderSection(section, marks).map(({ html, direction }) => `<div dir="${direction}">${html}</div>`);
  const warnings = flagged.map((sentence, index) => `⚠ “${getSentenceText(section, sentence)}” ${reasons[index]}`);
  return `<section>\n${blocks.join('\n')}\n${renderParagraphs('note warning', [getIncompleteNote(section, t), ...warnings])}</section>`;
}

function renderParagraphs(className: string, texts: readonly (string | false | undefined)[]): string {
  return texts.map((text) => (text ? `<p class="${className}" dir="auto">${escapeHtml(text)}</p>\n` : '')).join('');
}

function renderList(heading: string, items: readonly string[]): string {
  return items.length === 0 ? '' : `<h2>${escapeHtml(heading)}</h2>\n<ul>\n${items.join('\n')}\n</ul>`;
}

function renderLink(text: string, url: string | undefined): string {
  const label = `<bdi>${escapeHtml(text)}</bdi>`;
  return url === undefined ? label : `<a href="${escapeHtml(url)}">${label}</a>`;
}

function renderPassageItem({ passage, source }: CitationTarget, t: Translator): string {
  const location = renderLink(formatPassageLocation(source, passage, t), getPassageUrl(source, passage));
  const quote = `<blockquote dir="${detectTextDirection(passage.text)}">${escapeHtml(passage.text)}</blockquote>`;
  return `<li id="passage-${passage.number}">[${passage.number}] ${location}${quote}</li>`;
}

function renderSourceItem(source: ReportSource, t: Translator): string {
  const licence = source.licence && renderLink(source.licence.name, sanitizeWebUrl(source.licence.url));
  const parts = [
    renderLink(source.title, sanitizeWebUrl(source.url)),
    escapeHtml(formatSourceDetails(source, t)),
    licence,
  ];
  return `<li>${parts.filter(Boolean).join(', ')}</li>`;
}
