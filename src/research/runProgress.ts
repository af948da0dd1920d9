import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter, type EventSubscriber } from '../common/emitter.ts';
import type { ToolCall } from '../common/requestContext.ts';
import { BUNDLED_SERVER, type ToolProgress } from '../mcp/toolCaller.ts';
import { findCitations } from '../report/markers.ts';
import { CAN_SEARCH_KEY, isRefusal, PROGRESS_KEY, progressSchema, SECTION_KEY } from '../report/protocol.ts';
import { addNotices, markCutOff } from '../report/merge.ts';
import { isSectionWritten, markUnfinished, removeUnwrittenSections } from '../report/partialReport.ts';
import type { Report, ReportUsage } from '../report/schema.ts';
import type { RequestRecord } from '../sampling/record.ts';
import { createReportId } from './reportStore.ts';
import type { ResearchRequest } from './request.ts';
import { isReportAllowedFrom, createTextReport, discardForeignUrls } from './researchTool.ts';
import { sumUsage, getRequestUsage } from './usage.ts';

const SETTLE_POLL_INTERVAL_MS = 5;
/** Longer text is shown as report text even before its first citation. */
const MAX_PREAMBLE_LENGTH = 400;

/** Whether `text` precedes a search, or still may: report text cites a passage in its first sentence. */
function isPreamble({ meta, status, stopReason }: RequestRecord, text: string): boolean {
  if (meta?.[SECTION_KEY] === undefined) return false;
  if (status === 'answered') return stopReason === 'toolUse';
  return meta[CAN_SEARCH_KEY] === true && text.length <= MAX_PREAMBLE_LENGTH && findCitations(text).length === 0;
}

/** The live state of one run: the server's progress notifications and the client's sampling requests. */
export class RunProgress {
  readonly request: ResearchRequest;
  /** Allocated at the start, so that a restored panel can find a report saved during a window reload. */
  readonly reportId: string = createReportId();
  /** The id of the model that the user chose for this run, after a refusal. */
  model: string | undefined;
  stage: 'starting' | 'searching' | 'indexing' | 'reading' | 'writing' = 'starting';
  server: string = BUNDLED_SERVER;
  titles: readonly string[] = [];
  /** The last file counts of the `indexing` stage. */
  indexing: { readonly done: number; readonly total: number } | undefined;
  /** The queries of the searches that the model requested. */
  queries: readonly string[] = [];
  /** The last of `queries` is running. */
  isModelSearching: boolean = false;
  /** The last progress message of a tool that does not report stages. */
  message: string | undefined;

  readonly #calls = new Set<ToolCall>();
  /** Each request's text is kept here because the log may evict it. */
  readonly #texts = new Map<RequestRecord, string>();
  readonly #changed = new Emitter();
  readonly #onCall: ((call: ToolCall) => void) | undefined;
  #outline: Report | undefined;

  readonly onDidChange: EventSubscriber<void> = this.#changed.listen;

  constructor(request: ResearchRequest, onCall?: (call: ToolCall) => void) {
    this.#onCall = onCall;
    this.request = request;
  }

  get isThirdPartyTool(): boolean {
    return this.server !== BUNDLED_SERVER;
  }

  get records(): RequestRecord[] {
    return [...this.#texts.keys()];
  }

  get usage(): ReportUsage | undefined {
    return sumUsage(this.records.map(getRequestUsage));
  }

  /** The report with the text that has been written so far. */
  get draft(): Report | undefined {
    if (this.#outline) return this.#fillOutline(this.#outline, this.records);
    const text = [...this.#texts.values()].at(-1);
    // A third-party tool has no outline; its latest sampling result approximates its result.
    return text && this.isThirdPartyTool ? createTextReport(this.request, text) : undefined;
  }

  /**
   * The text on screen, when the run ended without a report; `undefined` if the run wrote none. Interrupted sections
   * are marked, and the citation check cuts them to whole sentences.
   */
  get partialReport(): Report | undefined {
    const draft = structuredClone(this.draft);
    const records = this.#outline ? this.records.filter(({ meta }) => meta?.[SECTION_KEY] !== undefined) : this.records;
    if (!draft || !records.some((record) => this.#texts.get(record)?.trim())) return undefined;
    for (const [index, section] of draft.sections.entries()) {
      const record = records.findLast(({ meta }) => !this.#outline || meta?.[SECTION_KEY] === index);
      if (!record || section.markdown === '' || this.#outline?.sections[index]?.markdown) continue;
      if (draft.kind === 'summary') addNotices(draft, { code: 'unchecked' });
      if (record.status !== 'answered') section.incomplete = 'interrupted';
      else if (record.stopReason === 'maxTokens') markCutOff(draft, section);
    }
    const isUnfinished =
      !this.#outline || draft.sections.some((section) => section.incomplete || !isSectionWritten(section));
    // An interrupted follow-up marks only its own section.
    const isFollowUp = draft.sections.at(-1)?.role === 'followUp';
    return isUnfinished && !isFollowUp ? markUnfinished(draft) : removeUnwrittenSections(draft);
  }

  /** The last request for report text that the model refused. A refused plan has a fallback, and does not count. */
  get refusal(): RequestRecord | undefined {
    return this.records.findLast(
      ({ stopReason, meta }) => isRefusal(stopReason) && (this.isThirdPartyTool || meta?.[SECTION_KEY] !== undefined),
    );
  }

  /** Resolves once every request of this run has ended, which happens shortly after an abort. */
  async waitUntilSettled(): Promise<void> {
    // A legacy-era request that may belong to another call stays pending for as long as that call.
    const isPendingOwnRequest = ({ times, calls }: RequestRecord): boolean =>
      times.ended === undefined && calls.every((call) => this.#calls.has(call));
    // Polled, because the editor disposes of event subscriptions before a closing window's requests end.
    while (this.records.some(isPendingOwnRequest)) await sleep(SETTLE_POLL_INTERVAL_MS);
  }

  trackCall(call: ToolCall): void {
    this.#calls.add(call);
    this.#onCall?.(call);
  }

  trackRequest(record: RequestRecord): void {
    if (!record.calls.some((call) => this.#calls.has(call))) return;
    const previousText = this.#texts.get(record) ?? '';
    const streamedText = record.content?.draft ?? previousText;
    const text = isPreamble(record, streamedText) ? '' : streamedText;
    if (isRefusal(record.stopReason) || record.error?.code === 'answerWithheld') this.#texts.set(record, '');
    // A failed attempt's text stays until the retry writes its own.
    else this.#texts.set(record, record.status === 'answered' ? text : text || previousText);
    this.#changed.emit();
  }

  trackProgress({ message, _meta }: ToolProgress): void {
    const progress = progressSchema.safeParse(_meta?.[PROGRESS_KEY]).data;
    this.isModelSearching = progress?.stage === 'modelSearch';
    if (progress?.stage === 'modelSearch') this.queries = [...this.queries, progress.query];
    else if (progress) this.stage = progress.stage;
    else this.message = message;
    if (progress?.stage === 'indexing') this.indexing = progress;
    if (progress?.stage === 'reading') this.titles = [...new Set([...this.titles, ...progress.titles])];
    if (progress?.stage === 'writing' && isReportAllowedFrom(progress.report, this.server))
      this.#outline = discardForeignUrls(progress.report, this.request);
    this.#changed.emit();
  }

  #fillOutline(outline: Report, records: readonly RequestRecord[]): Report {
    const sections = outline.sections.map((section, index) => {
      const record = records.findLast(({ meta }) => meta?.[SECTION_KEY] === index);
      return section.markdown === '' && record ? { ...section, markdown: this.#texts.get(record) ?? '' } : section;
    });
    return { ...outline, sections };
  }
}
