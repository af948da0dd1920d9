import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Emitter, type EventSubscriber } from '../common/emitter.ts';
import { memoize, loadModule } from '../common/scheduling.ts';
import { hasErrorCode, CodedError } from '../common/errors.ts';
import type { SavedReport } from '../report/schema.ts';
import type { ResearchClientErrorDetails } from './errors.ts';

const DELETED_RETENTION_MS = 30 * 24 * 60 * 60 * 1000;
const loadReportFileModule = memoize(() => loadModule(() => import('./reportFile.ts')));
const loadReportLockModule = memoize(() => import('./reportLock.ts'));
const DELETED_NAME = /^(.+)\.(\d+)\.deleted$/;

export interface ReportListItem {
  readonly id: string;
  readonly isPinned: boolean;
}

export function createReportId(): string {
  return `${new Date().toISOString().replaceAll(/\D/g, '')}-${randomBytes(4).toString('hex')}`;
}

/**
 * The saved reports: `<id>.json` each, with an empty `<id>.pin` beside a pinned one. Ids sort by
 * time, so the file names alone give the list's order, and there is no index to go stale.
 */
export class ReportStore {
  readonly #directory: string;
  readonly #changed = new Emitter<string>();

  /** Fires with the id of a report that this window changed. */
  readonly onDidChange: EventSubscriber<string> = this.#changed.listen;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Pinned reports first, then the newest. */
  async list(): Promise<ReportListItem[]> {
    const names = new Set(await this.#listFileNames());
    return [...names]
      .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
      .map((name) => name.slice(0, -'.json'.length))
      .map((id) => ({ id, isPinned: names.has(`${id}.pin`) }))
      .toSorted((a, b) => Number(b.isPinned) - Number(a.isPinned) || (a.id < b.id ? 1 : -1));
  }

  async read(id: string): Promise<SavedReport> {
    return (await loadReportFileModule()).readReportFile(this.#getPath(id, 'json'));
  }

  async save(report: SavedReport): Promise<void> {
    await (await loadReportFileModule()).writeReportFile(this.#getPath(report.id, 'json'), report);
    this.#changed.emit(report.id);
  }

  /** Reads, changes and writes a report under its lock, so that concurrent updates are not lost. */
  update(id: string, change: (report: SavedReport) => SavedReport): Promise<SavedReport> {
    return this.#withLock(id, async () => {
      const changed = change(await this.read(id));
      await this.save(changed);
      return changed;
    });
  }

  /**
   * Like `update`, for paid work. A deleted report is restored first; if no file of it remains, `fallback` is saved.
   */
  restoreAndUpdate(fallback: SavedReport, change: (report: SavedReport) => SavedReport): Promise<SavedReport> {
    const { id } = fallback;
    return this.#withLock(id, async () => {
      const changed = (await this.#restore(id)) ? change(await this.read(id)) : fallback;
      await this.save(changed);
      return changed;
    });
  }

  async setPinned(id: string, isPinned: boolean): Promise<void> {
    const pin = this.#getPath(id, 'pin');
    await (isPinned ? writeFile(pin, '') : rm(pin, { force: true }));
    this.#changed.emit(id);
  }

  /** Soft-deletes the report for `DELETED_RETENTION_MS`. Resolves to the undo function. */
  async delete(id: string): Promise<() => Promise<void>> {
    await this.#withLock(id, () => rename(this.#getPath(id, 'json'), this.#getPath(id, `${Date.now()}.deleted`))).catch(
      (error: unknown) => {
        throw hasErrorCode(error, 'ENOENT')
          ? new CodedError<ResearchClientErrorDetails>({ code: 'reportMissing' })
          : error;
      },
    );
    this.#changed.emit(id);
    return async () => {
      if (!(await this.#withLock(id, () => this.#restore(id))))
        throw new CodedError<ResearchClientErrorDetails>({ code: 'reportMissing' });
      this.#changed.emit(id);
    };
  }

  async purgeDeleted(now: number = Date.now()): Promise<void> {
    const names = await this.#listFileNames();
    for (const name of names) {
      const [, id, deletedAt] = DELETED_NAME.exec(name) ?? [];
      if (id === undefined || now - Number(deletedAt) <= DELETED_RETENTION_MS) continue;
      if (!names.includes(`${id}.json`)) await rm(this.#getPath(id, 'pin'), { force: true });
      await rm(path.join(this.#directory, name), { force: true });
    }
  }

  /** The modification time of report `id` or, without `id`, of the directory. `undefined` if it does not exist. */
  getRevision(id?: string): number | undefined {
    return statSync(id === undefined ? this.#directory : this.#getPath(id, 'json'), { throwIfNoEntry: false })?.mtimeMs;
  }

  /** Restores the latest deleted file of report `id`, unless the report exists. Resolves to whether it now exists. */
  async #restore(id: string): Promise<boolean> {
    if (this.getRevision(id) !== undefined) return true;
    const deletedNames = (await this.#listFileNames()).filter((name) => DELETED_NAME.exec(name)?.[1] === id);
    const latest = deletedNames.toSorted().at(-1);
    if (latest !== undefined) await rename(path.join(this.#directory, latest), this.#getPath(id, 'json'));
    return latest !== undefined;
  }

  async #withLock<T>(id: string, action: () => Promise<T>): Promise<T> {
    return (await loadReportLockModule()).withFileLock(this.#getPath(id, 'json'), action);
  }

  async #listFileNames(): Promise<string[]> {
    await mkdir(this.#directory, { recursive: true });
    return readdir(this.#directory);
  }

  #getPath(id: string, extension: string): string {
    if (path.basename(id) !== id) throw new CodedError<ResearchClientErrorDetails>({ code: 'reportMissing' });
    return path.join(this.#directory, `${id}.${extension}`);
  }
}
