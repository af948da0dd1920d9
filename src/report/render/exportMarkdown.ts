import { annotateSection, getFlaggedSentences, getSentenceText } from './annotate.ts';
import { MARKDOWN_EXPORT_MARKER } from '../exportMarker.ts';
import { formatEnglish, type Translator } from '../format.ts';
import { sanitizeMarkdown } from './sanitizeMarkdown.ts';
import { escapeMarkdown } from '../markers.ts';
import type { Report, ReportSection, ReportSource } from '../schema.ts';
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

export interface MarkdownOptions {
  readonly title?: string;
  readonly t?: Translator;
  /** Cite as `[^1]` with footnotes, and not as `[1]` with a list of passages. */
  readonly footnotes?: boolean;
}

const FLAG = '⚠';

/** The whole report with its attribution. Its only links are to the sources and their licences. */
export function renderReportMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const { title = report.topic, t = formatEnglish, footnotes = false } = options;
  const evidence = getCitedTargets(report);
  const cite = (number: number): string | undefined =>
    evidence.has(number) ? `[${footnotes ? '^' : ''}${number}]` : undefined;
  const renderBody = (section: ReportSection): string =>
    report.kind === 'text'
      ? section.markdown
      : annotateSection(section, {
          citation: (number) => (evidence.has(number) ? `[${number}]` : ''),
          flagStart: () => '',
          flagEnd: () => ` ${FLAG}`,
        });

  const sections = report.sections
    .filter((section) => section.markdown.trim() !== '')
    .flatMap((section) => [
      section.heading && `## ${escapeLine(section.heading)}`,
      sanitizeMarkdown(renderBody(section), cite).trimEnd(),
      section.incomplete && `> ${escapeLine(getIncompleteNote(section, t) ?? '')}`,
      renderFlagList(section, t),
    ]);
  const passages = [...evidence.values()];
  const { cited, uncited } = partitionSources(report);
  const notes = [getAdaptationNote(report, t), getCheckNote(report, t), getAuthorNote(report, t)];

  const blocks = [
    `# ${escapeLine(title)}`,
    MARKDOWN_EXPORT_MARKER,
    report.kind === 'excerpts' && `> ${escapeLine(getExcerptsLabel(t))}`,
    ...report.notices.map((notice) => `> ${escapeLine(formatNotice(notice, t))}`),
    ...sections,
    !footnotes &&
      renderList(t('Cited passages'), passages, (found) => renderPassageItem(found, report.kind !== 'excerpts', t)),
    renderList(t('Sources'), cited, (source) => renderSourceItem(source, t)),
    renderList(t('Read but not cited'), uncited, (source) => renderSourceItem(source, t)),
    renderList(t('Searches by the model'), formatSearches(report, t), escapeLine),
    ...notes.map((note) => note && escapeLine(note)),
    ...(footnotes
      ? passages.map((found) => `[^${found.passage.number}]: ${renderLocationLink(found, t)}: ${renderQuote(found)}`)
      : []),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function escapeLine(text: string): string {
  return escapeMarkdown(text.replace(/\s+/g, ' ').trim()).replace(/ #(?=#*$)/, ' \\#');
}

function renderLink(text: string, url: string | undefined): string {
  return url === undefined ? escapeLine(text) : `[${escapeLine(text)}](${url})`;
}

function renderList<T>(heading: string, items: readonly T[], renderItem: (item: T) => string): string {
  return items.length === 0
    ? ''
    : `## ${escapeLine(heading)}\n\n${items.map((item) => `- ${renderItem(item)}`).join('\n')}`;
}

function renderFlagList(section: ReportSection, t: Translator): string {
  return getFlaggedSentences(section)
    .map(
      (sentence) =>
        `> ${FLAG} “${escapeLine(getSentenceText(section, sentence))}” ${escapeLine(formatFlagReasons(sentence, t))}`,
    )
    .join('\n>\n');
}

function renderLocationLink({ source, passage }: CitationTarget, t: Translator): string {
  return renderLink(formatPassageLocation(source, passage, t), getPassageUrl(source, passage));
}

function renderQuote({ passage }: CitationTarget): string {
  return `“${escapeLine(passage.text)}”`;
}

function renderPassageItem(found: CitationTarget, isQuoted: boolean, t: Translator): string {
  return `[${found.passage.number}] ${renderLocationLink(found, t)}${isQuoted ? `: ${renderQuote(found)}` : ''}`;
}

function renderSourceItem(source: ReportSource, t: Translator): string {
  const licence = source.licence && renderLink(source.licence.name, sanitizeWebUrl(source.licence.url));
  return [renderLink(source.title, sanitizeWebUrl(source.url)), escapeLine(formatSourceDetails(source, t)), licence]
    .filter(Boolean)
    .join(', ');
}
