import type { Translator } from './format.ts';
import { findCitations } from './markers.ts';
import type { Passage, Report, ReportSource } from './schema.ts';

// URLs and locations are repeated at every marker, so their length is limited.
const MAX_URL_LENGTH = 8000;
const MAX_LOCATION_LENGTH = 300;

/** Percent-encodes what could end a Markdown link or an attribute. Returns `undefined` unless `url` is HTTP(S). */
export function sanitizeWebUrl(url: string | undefined): string | undefined {
  if (url === undefined || url.length > MAX_URL_LENGTH) return undefined;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  return new URL(url).href.replace(
    /[\s"'()<>\\`|$]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );
}

/** The source's URL with the passage's anchor or page, or `undefined` if it has no URL. */
export function getPassageUrl(source: ReportSource, passage: Pick<Passage, 'anchor' | 'page'>): string | undefined {
  const fragment = passage.page ? `page=${passage.page}` : encodeURIComponent(passage.anchor?.toWellFormed() ?? '');
  if (source.url === undefined || !fragment) return sanitizeWebUrl(source.url);
  return sanitizeWebUrl(`${source.url.split('#', 1)[0]}#${fragment}`);
}

function formatPosition({ title }: ReportSource, { line, page, cell }: Passage, t: Translator): string {
  if (page !== undefined) return t('{0}, page {1}', title, page);
  if (cell !== undefined) return t('{0}, cell {1}', title, cell);
  return line === undefined ? title : `${title}:${line}`;
}

/** Formats as `Article › Section`, `notes.md:12 › Section` or `paper.pdf, page 3`. */
export function formatPassageLocation(source: ReportSource, passage: Passage, t: Translator): string {
  const location = [formatPosition(source, passage, t), ...passage.section].join(' › ');
  return location.length > MAX_LOCATION_LENGTH ? `${location.slice(0, MAX_LOCATION_LENGTH).toWellFormed()}…` : location;
}

export interface CitationTarget {
  readonly passage: Passage;
  readonly source: ReportSource;
}

/** Maps each citation number to its passage and source. */
export function getCitationTargets(report: Pick<Report, 'passages' | 'sources'>): Map<number, CitationTarget> {
  const evidence = new Map<number, CitationTarget>();
  for (const passage of report.passages) {
    const source = report.sources[passage.source];
    if (source) evidence.set(passage.number, { passage, source });
  }
  return evidence;
}

/** Like `getCitationTargets`, for only the numbers that the text cites or a flag names, in ascending order. */
export function getCitedTargets(report: Report): Map<number, CitationTarget> {
  const cited = new Set(report.sections.flatMap(({ markdown }) => findCitations(markdown).map(({ number }) => number)));
  for (const { passage } of report.sections.flatMap(({ flags }) => flags)) if (passage) cited.add(passage);
  return new Map([...getCitationTargets(report)].filter(([number]) => cited.has(number)).toSorted(([a], [b]) => a - b));
}

/** Splits the sources by whether the text cites them. If it cites none, `uncited` has them all. */
export function partitionSources(report: Report): { cited: ReportSource[]; uncited: ReportSource[] } {
  const citedSources = new Set(Array.from(getCitedTargets(report).values(), ({ source }) => source));
  const { cited = [], uncited = [] } = Object.groupBy(report.sources, (source) =>
    citedSources.has(source) ? 'cited' : 'uncited',
  );
  return { cited, uncited };
}
