import type { Report, ReportSection } from './schema.ts';

export function isSectionWritten({ markdown }: ReportSection): boolean {
  return markdown.trim() !== '';
}

export function removeUnwrittenSections(report: Report): Report {
  return { ...report, sections: report.sections.filter(isSectionWritten) };
}

/** Removes the unwritten sections, and adds their headings to the report's single `unfinished` notice. */
export function markUnfinished(report: Report): Report {
  const headings = new Set([
    ...report.notices.flatMap((notice) => (notice.code === 'unfinished' ? notice.headings : [])),
    ...report.sections.flatMap((section) => (isSectionWritten(section) ? [] : (section.heading ?? []))),
  ]);
  const otherNotices = report.notices.filter(({ code }) => code !== 'unfinished');
  return {
    ...removeUnwrittenSections(report),
    notices: [...otherNotices, { code: 'unfinished', headings: [...headings] }],
  };
}
