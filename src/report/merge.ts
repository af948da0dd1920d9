import { findCitations } from './markers.ts';
import type { ReportNotice, Passage, Report, ReportSection, ReportSource } from './schema.ts';
import { applyTextEdits } from './textEdits.ts';

type UnnumberedPassage = Omit<Passage, 'number' | 'source'> & { readonly source: ReportSource };

const isSameSource = (a: ReportSource, b: ReportSource): boolean =>
  a.url === b.url &&
  a.file === b.file &&
  a.revision === b.revision &&
  a.suppliedBy === b.suppliedBy &&
  // A supplied document may have no URL.
  (a.suppliedBy === undefined || a.title === b.title);

/** Adds `chunks` to `report` as numbered passages. A duplicate keeps its existing number. */
export function addPassages(
  report: Pick<Report, 'passages' | 'sources'>,
  chunks: readonly UnnumberedPassage[],
): Passage[] {
  let highest = report.passages.reduce((most, { number }) => Math.max(most, number), 0);
  return chunks.map(({ source: origin, section, anchor, line, page, cell, text }) => {
    if (!report.sources.some((known) => isSameSource(known, origin))) report.sources.push(origin);
    const source = report.sources.findIndex((known) => isSameSource(known, origin));
    const known = report.passages.find(
      (passage) =>
        passage.source === source && passage.text === text && passage.section.join('\n') === section.join('\n'),
    );
    const passage = known ?? { number: ++highest, source, section, anchor, line, page, cell, text };
    if (!known) report.passages.push(passage);
    return passage;
  });
}

export function addNotices(report: Report, ...notices: ReportNotice[]): void {
  const known = new Set(report.notices.map((notice) => JSON.stringify(notice)));
  report.notices.push(...notices.filter((notice) => !known.has(JSON.stringify(notice))));
}

/** Records that `section` reached the token limit. A follow-up marks only itself, not the report. */
export function markCutOff(report: Report, section: ReportSection): void {
  if (section.role === 'followUp') section.incomplete = 'cutOff';
  else addNotices(report, { code: 'cutOff' });
}

/** Rewrites the markers of `section`, and shifts the offsets in `flags` and `unchecked` to match. */
function renumberSection(section: ReportSection, getNumber: (number: number) => number): ReportSection {
  const replacements = [...Map.groupBy(findCitations(section.markdown), ({ start }) => start)].map(
    ([start, group]) => ({
      start,
      end: group[0]?.end ?? start,
      text: group.map(({ number }) => `[${getNumber(number)}]`).join(''),
    }),
  );
  const shiftOffset = (offset: number): number =>
    replacements.reduce(
      (sum, { start, end, text }) => (end <= offset ? sum + text.length - (end - start) : sum),
      offset,
    );
  const shiftRange = <Range extends { start: number; end: number }>(range: Range): Range => ({
    ...range,
    start: shiftOffset(range.start),
    end: shiftOffset(range.end),
  });
  return {
    ...section,
    markdown: applyTextEdits(section.markdown, replacements).text,
    flags: section.flags.map((flag) =>
      shiftRange(flag.passage ? { ...flag, passage: getNumber(flag.passage) || undefined } : flag),
    ),
    ...(section.unchecked && { unchecked: section.unchecked.map(shiftRange) }),
  };
}

function getSectionKey(section: ReportSection): string {
  return JSON.stringify([section.heading, renumberSection(section, () => 0).markdown]);
}

/**
 * Appends the last section of `answered`, a follow-up, to `current`: the same report, which another window may have
 * extended since. Earlier follow-ups that `current` lacks, because a save failed, are appended too.
 */
export function mergeFollowUp<Current extends Report>(current: Current, answered: Report): Current {
  const merged = { ...structuredClone(current), folders: current.folders ?? answered.folders };
  const numbers = new Map<number, number | undefined>();
  for (const passage of answered.passages) {
    const source = answered.sources[passage.source];
    if (source) numbers.set(passage.number, addPassages(merged, [{ ...passage, source }])[0]?.number);
  }
  const savedKeys = new Set(current.sections.map(getSectionKey));
  const added = answered.sections.filter(
    (section) =>
      section.role === 'followUp' && (section === answered.sections.at(-1) || !savedKeys.has(getSectionKey(section))),
  );
  // No passage has the number 0, so an unknown marker cannot come to cite another window's passage.
  merged.sections.push(...added.map((section) => renumberSection(section, (number) => numbers.get(number) ?? 0)));
  addNotices(merged, ...answered.notices);
  return merged;
}
