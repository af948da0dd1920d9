import { isSectionWritten, markUnfinished, removeUnwrittenSections } from '../../report/partialReport.ts';
import type { Report } from '../../report/schema.ts';
import { checkSection } from './checkSection.ts';
import { EvidenceIndex } from './evidence.ts';
import { trimToWholeSentences } from './wholeSentences.ts';

/** Runs the lexical check on the sections at `indexes`. It compares wording, and does not establish truth. */
export function checkSections(report: Report, indexes: readonly number[]): Report {
  const evidenceIndex = new EvidenceIndex(report);
  const requested = new Set(indexes);
  const sections = report.sections.map((section, index) =>
    requested.has(index) ? checkSection(section, report, evidenceIndex) : section,
  );
  return { ...report, sections };
}

/** Removes the sections that were never written, and names the planned ones in a notice. */
export function finalizeSections(report: Report): Report {
  const hasUnwrittenPlan = report.sections.some((section) => section.role !== 'followUp' && !isSectionWritten(section));
  return report.depth === 'deep' && hasUnwrittenPlan ? markUnfinished(report) : removeUnwrittenSections(report);
}

/** Checks a whole report, whether its sections are a model's raw text or have been checked before. */
export function checkReport(untrimmed: Report): Report {
  const sections = untrimmed.sections.map((section) =>
    section.incomplete === 'interrupted' ? { ...section, markdown: trimToWholeSentences(section.markdown) } : section,
  );
  const report = { ...untrimmed, sections };
  if (report.kind !== 'summary') return report;
  const checked = finalizeSections(checkSections(report, [...report.sections.keys()]));
  return { ...checked, notices: checked.notices.filter(({ code }) => code !== 'unchecked') };
}
