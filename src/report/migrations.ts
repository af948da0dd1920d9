import * as z from 'zod';
import { type SavedReport, savedReportSchema } from './schema.ts';

type StoredFields = Readonly<Record<string, unknown>>;

/** Converts a stored report to the next format version. The chain sets `version`. */
export type ReportMigration = (stored: StoredFields) => StoredFields;

/**
 * The migration at index 0 converts version 1 to version 2, and so on. To change the format, append a migration,
 * increment `SAVED_REPORT_VERSION`, and add a file of the new version to `test/research/stored`.
 */
export const REPORT_MIGRATIONS: readonly ReportMigration[] = [
  // Version 2 adds fields and values. In version 1 an agent could write a URL in a topic with no confirmation.
  (stored) => (/https?:\/\//i.test(String(stored['topic'])) ? { ...stored, hasUnconfirmedUrls: true } : stored),
];

const versionedSchema = z.looseObject({ version: z.int().positive() });

/**
 * Applies, in order, the `migrations` that follow the version of `stored`. A newer version is returned unchanged.
 * @throws if `stored` has no valid `version`, or if a migration throws.
 */
export function migrateReport(stored: unknown, migrations: readonly ReportMigration[]): StoredFields {
  const report = versionedSchema.parse(stored);
  return migrations
    .slice(report.version - 1)
    .reduce<StoredFields>(
      (older, migrate, index) => ({ ...migrate(older), version: report.version + index + 1 }),
      report,
    );
}

/** Parses a report of any supported format version. */
export function parseSavedReport(stored: unknown): SavedReport {
  return savedReportSchema.parse(migrateReport(stored, REPORT_MIGRATIONS));
}
