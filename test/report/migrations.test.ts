import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { migrateReport, parseSavedReport, REPORT_MIGRATIONS } from '../../src/report/migrations.ts';
import { SAVED_REPORT_VERSION } from '../../src/report/schema.ts';

function readStoredReport(version: number) {
  return JSON.parse(readFileSync(new URL(`../research/stored/version-${version}.json`, import.meta.url), 'utf8'));
}

// The second migration reads what the first one wrote, so a skipped, repeated or reordered step changes the result.
const MIGRATIONS = [
  (stored) => ({ ...stored, source: [stored.source] }),
  ({ source, ...stored }: any) => ({ ...stored, sourceNames: source.map((name) => name.toUpperCase()) }),
];

test('every format version has a migration path and a stored file that loads', () => {
  expect(REPORT_MIGRATIONS).toHaveLength(SAVED_REPORT_VERSION - 1);
  for (let version = 1; version <= SAVED_REPORT_VERSION; version++) {
    const stored = readStoredReport(version);
    expect(parseSavedReport(stored)).toMatchObject({ version: SAVED_REPORT_VERSION, title: stored.title });
  }
});

test('a report runs through the migrations that follow its version, and keeps its other fields', () => {
  const { source, ...fields } = readStoredReport(1);
  const expected = { ...fields, version: 3, sourceNames: [source.toUpperCase()] };
  for (const stored of [{ ...fields, source }, { ...fields, version: 2, source: [source] }, expected]) {
    expect(migrateReport(stored, MIGRATIONS)).toEqual(expected);
  }
});

test('a newer version is not migrated, and does not parse', () => {
  const newer = { ...readStoredReport(1), version: 99 };
  expect(migrateReport(newer, MIGRATIONS)).toEqual(newer);
  expect(() => parseSavedReport(newer)).toThrow('version');
});

test.each([0, -1, 1.5, '1', undefined])('the version %j is invalid', (version) => {
  expect(() => migrateReport({ ...readStoredReport(1), version }, MIGRATIONS)).toThrow('version');
});
