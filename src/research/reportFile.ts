import { readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../common/atomicFile.ts';
import { hasErrorCode, getErrorMessage, CodedError } from '../common/errors.ts';
import { createEventLoopLimiter } from '../common/scheduling.ts';
import { parseSavedReport } from '../report/migrations.ts';
import { SAVED_REPORT_VERSION, type SavedReport } from '../report/schema.ts';
import type { ResearchClientErrorDetails } from './errors.ts';

/** A few synchronous reads per event loop iteration are four times as fast as using the thread pool. */
const waitForReadSlot = createEventLoopLimiter(8);
const newerSchema = z.object({ version: z.number().gt(SAVED_REPORT_VERSION) });

export async function readReportFile(file: string): Promise<SavedReport> {
  let stored: unknown;
  try {
    await waitForReadSlot();
    stored = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    // The file name overrides the stored `id`, so that a copied file is a separate report.
    return { ...parseSavedReport(stored), id: path.basename(file, '.json') };
  } catch (cause) {
    const details: ResearchClientErrorDetails = hasErrorCode(cause, 'ENOENT')
      ? { code: 'reportMissing' }
      : { code: newerSchema.safeParse(stored).success ? 'reportTooNew' : 'reportDamaged', file };
    throw new CodedError(details, getErrorMessage(cause), { cause });
  }
}

export async function writeReportFile(file: string, report: SavedReport): Promise<void> {
  try {
    await writeAtomically(file, JSON.stringify(report));
  } catch (cause) {
    const details: ResearchClientErrorDetails = { code: 'reportNotSaved', detail: getErrorMessage(cause) };
    throw new CodedError(details, undefined, { cause });
  }
}
