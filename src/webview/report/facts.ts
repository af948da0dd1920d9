import type { Report, SavedReport, ReportUsage } from '../../report/schema.ts';
import { formatUsageFacts } from '../../report/render/labels.ts';
import { getEditorLanguage, translate } from '../locale.ts';

/** The line under a report's title: its date, model, tokens and cost. */
export function getReportFacts(
  report: (Report & Partial<SavedReport>) | undefined,
  usage: ReportUsage | undefined,
): string[] {
  const language = getEditorLanguage();
  const date = report?.createdAt && new Date(report.createdAt).toLocaleDateString(language, { dateStyle: 'medium' });
  return [date ?? '', ...(usage ? formatUsageFacts(usage, language, translate) : [report?.model ?? ''])];
}
