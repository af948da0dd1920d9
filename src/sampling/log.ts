import { Emitter } from '../common/emitter.ts';
import type { RequestContext } from '../common/requestContext.ts';
import { SamplingJob, type MutableRequestRecord } from './job.ts';
import { measureJsonSize } from './request/params.ts';
import type { SamplingErrorDetails } from './errors.ts';
import type { RequestRecord } from './record.ts';
import { serializeRecord } from './recordJson.ts';
import type { RequestLog } from './service.ts';

const MAX_ENDED = 500;
const MAX_CONTENT_CHARACTERS = 16_000_000;
/** A server controls the size of `meta` and `plan`. Above this size, the record is evicted with its content. */
const MAX_KEPT_CHARACTERS = 4000;

/** All open requests, and a bounded history of ended ones. */
export class InMemoryRequestLog implements RequestLog {
  readonly #changes = new Emitter<RequestRecord>();
  readonly onDidChange = this.#changes.listen;
  /** In order of arrival. */
  readonly #records = new Map<string, MutableRequestRecord>();
  readonly #open = new Map<string, SamplingJob>();
  /** These two are in order of ending. */
  readonly #ended = new Set<MutableRequestRecord>();
  readonly #contentSizes = new Map<MutableRequestRecord, number>();
  #contentSize = 0;

  list(): readonly RequestRecord[] {
    return [...this.#records.values()].toReversed();
  }

  toJson(record: RequestRecord): string {
    return serializeRecord(record);
  }

  cancel(id: string): void {
    this.#open.get(id)?.abort({ code: 'withdrawn' });
  }

  listOpenJobs(): SamplingJob[] {
    return [...this.#open.values()];
  }

  open(rawParams: unknown, context: RequestContext): SamplingJob {
    const job = new SamplingJob(rawParams, context, (record) => this.#changes.emit(record));
    this.#records.set(job.record.id, job.record);
    this.#open.set(job.record.id, job);
    return job;
  }

  close(job: SamplingJob, error?: SamplingErrorDetails): void {
    const { record, content } = job;
    this.#open.delete(record.id);
    // Params that exceed the nesting limit cannot be safely serialized.
    if (job.size === 0) content.rawParams = record.meta = undefined;
    job.end(error);
    const size = job.size + content.draft.length + measureJsonSize([content.answer, content.originalAnswer]);
    this.#ended.add(record);
    this.#contentSizes.set(record, size);
    this.#contentSize += size;
    this.#trim(record);
  }

  #trim(newest: MutableRequestRecord): void {
    for (const oldest of this.#ended) {
      if (this.#ended.size <= MAX_ENDED) break;
      this.#dropContent(oldest);
      this.#evictRecord(oldest);
    }
    for (const oldest of this.#contentSizes.keys()) {
      if (this.#contentSize <= MAX_CONTENT_CHARACTERS || oldest === newest) break;
      this.#dropContent(oldest);
      if (measureJsonSize([oldest.meta, oldest.plan]) > MAX_KEPT_CHARACTERS) this.#evictRecord(oldest);
    }
  }

  #dropContent(record: MutableRequestRecord): void {
    this.#contentSize -= this.#contentSizes.get(record) ?? 0;
    this.#contentSizes.delete(record);
    record.content = undefined;
  }

  #evictRecord(record: MutableRequestRecord): void {
    this.#ended.delete(record);
    this.#records.delete(record.id);
  }
}
