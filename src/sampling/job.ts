import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { NO_USAGE } from '../common/usage.ts';
import { onAbort, raceAbort } from '../common/abort.ts';
import { isObject } from '../common/json.ts';
import type { RequestContext } from '../common/requestContext.ts';
import { SamplingError, type SamplingErrorDetails } from './errors.ts';
import type { FinalStatus, RequestContent, RequestRecord } from './record.ts';

type Writable<T> = { -readonly [K in keyof T]: T[K] };
export type MutableRequestRecord = Writable<RequestRecord>;

const STATUS_BY_ERROR_CODE: Partial<Record<SamplingErrorDetails['code'], FinalStatus>> = {
  denied: 'denied',
  answerWithheld: 'denied',
  blocked: 'denied',
  grantRevoked: 'denied',
  withdrawn: 'cancelled',
  roundFailed: 'cancelled',
};

/** A sampling request in progress: its log record and its abort controller. */
export class SamplingJob {
  readonly record: MutableRequestRecord;
  readonly content: Writable<RequestContent>;
  /** The approximate JSON length of the params, or 0 until they pass the nesting limit. */
  size = 0;
  /** The attempts that failed, excluding those that a rate limit rejected. */
  errorCount = 0;
  readonly #controller = new AbortController();
  readonly #removeAbortListener: () => void;
  readonly #onChange: (record: RequestRecord) => void;

  constructor(
    rawParams: unknown,
    { server, calls, signal }: RequestContext,
    onChange: (record: RequestRecord) => void,
  ) {
    const meta = isObject(rawParams) ? rawParams['_meta'] : undefined;
    this.content = { rawParams, buildPrompt: getNoPrompt, draft: '' };
    this.record = {
      id: randomUUID(),
      server,
      calls,
      meta: isObject(meta) ? meta : undefined,
      preview: '',
      status: 'preparing',
      content: this.content,
      attempts: 0,
      times: { received: Date.now() },
      usage: NO_USAGE,
    };
    this.#onChange = onChange;
    // All the requests of one call may share its signal.
    setMaxListeners(Infinity, signal);
    this.#removeAbortListener = onAbort(signal, () => this.abort({ code: 'withdrawn' }));
  }

  /** Its reason is a `SamplingError`. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** The maximum cost of one attempt in US dollars, or 0 until the request is prepared. */
  get maxCost(): number {
    return this.record.plan?.maxCost ?? 0;
  }

  abort(error: SamplingErrorDetails): void {
    this.#controller.abort(new SamplingError(error));
  }

  raceAbort<T>(work: Promise<T>): Promise<T> {
    return raceAbort(work, this.signal);
  }

  update(changes: Partial<RequestRecord>, times?: Partial<RequestRecord['times']>): void {
    Object.assign(this.record, changes);
    Object.assign(this.record.times, times);
    this.#onChange(this.record);
  }

  reportWait(error: SamplingErrorDetails, delayMs: number): void {
    this.update({ status: 'retrying', error }, { retry: Date.now() + Math.ceil(delayMs) });
  }

  end(error: SamplingErrorDetails | undefined): void {
    this.#removeAbortListener();
    const status = error ? (STATUS_BY_ERROR_CODE[error.code] ?? 'failed') : 'answered';
    this.update({ status, error }, { ended: Date.now(), retry: undefined });
  }
}

function getNoPrompt(): undefined {}
