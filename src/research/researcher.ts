import type { EventSubscriber } from '../common/emitter.ts';
import { CodedError, getErrorDetails } from '../common/errors.ts';
import { findPageUrls, removeUrls, replacePageUrls } from '../common/topicUrls.ts';
import { BUNDLED_SERVER, type ToolCaller } from '../mcp/toolCaller.ts';
import { isRefusal, researchErrorSchema, type ResearchErrorDetails } from '../report/protocol.ts';
import { addNotices, mergeFollowUp } from '../report/merge.ts';
import { isSectionWritten } from '../report/partialReport.ts';
import {
  type Report,
  reportSchema,
  SAVED_REPORT_VERSION,
  type SavedReport,
  type ReportUsage,
} from '../report/schema.ts';
import { getFollowUpSteps } from '../report/steps.ts';
import { REPORT_TOOLS } from '../report/tools.ts';
import type { RequestRecord } from '../sampling/record.ts';
import type { CollectedDocuments, CollectionRequest, DocumentCollector } from './documentCollector.ts';
import { combineDeclarations, declareReportData, declareSourceData } from './localData.ts';
import type { ReportStore } from './reportStore.ts';
import { formatReportTitle, getResearchRequest } from './request.ts';
import { type ToolInvocation, resolveInvocation, parseToolReport } from './researchTool.ts';
import { declareRun, getSearchedSource } from './runDeclaration.ts';
import type { RunProgress } from './runProgress.ts';
import { sumUsage } from './usage.ts';

const CHECK_TIMEOUT_MS = 15_000;

export interface ResearchResult {
  readonly report: SavedReport;
  /** The error that stopped the report early, or `noKey` if excerpts replace the summary. */
  readonly partialResultError?: unknown;
  /** The report could not be written to disk, and exists only here. */
  readonly saveError?: unknown;
  /** Present with `saveError`. */
  readonly retrySave?: () => Promise<SavedReport>;
  /** The report was deleted during this follow-up, and has been restored with its answer. */
  readonly wasRestored?: boolean;
}

export interface ResearcherDependencies {
  readonly tools: ToolCaller;
  readonly store: ReportStore;
  readonly onRequestChange: EventSubscriber<RequestRecord>;
  /** `server/tool`, or empty for the bundled tool. */
  readonly getConfiguredTool: () => string;
  readonly collectDocuments?: DocumentCollector;
}

function createSavedReport(id: string, report: Report, usage: ReportUsage | undefined): SavedReport {
  const createdAt = new Date().toISOString();
  const title = formatReportTitle(replacePageUrls(report.topic, report.sources));
  return { ...report, version: SAVED_REPORT_VERSION, id, title, createdAt, usage };
}

/** Runs a topic or a follow-up through an MCP tool, and saves the report. */
export class Researcher {
  readonly #dependencies: ResearcherDependencies;

  constructor(dependencies: ResearcherDependencies) {
    this.#dependencies = dependencies;
  }

  async research(progress: RunProgress, signal: AbortSignal): Promise<ResearchResult> {
    const { tools, getConfiguredTool } = this.#dependencies;
    const { documents, notices } = await this.#collectDocuments(progress.request, signal);
    const run = async (depth: Report['depth']): Promise<{ report: Report; partialResultError?: unknown }> =>
      this.#callReportTool(
        await resolveInvocation({ ...progress.request, depth }, documents, getConfiguredTool(), tools, signal),
        progress,
        signal,
      );
    const { report, partialResultError } = await run(progress.request.depth).catch(async (error: unknown) => {
      if (getErrorDetails(error)?.code !== 'noKey') throw addCollectionNotices(error, progress.request.topic, notices);
      return { ...(await run('excerpts')), partialResultError: error };
    });
    addNotices(report, ...notices);
    // The server knows every configured source as `documents`, and Research Again needs their names.
    const saved = createSavedReport(progress.reportId, { ...report, source: progress.request.source }, progress.usage);
    return this.#save(saved, partialResultError, () => this.#write(saved));
  }

  /** `shown` is the panel's copy; another window may have extended the stored report since. */
  async followUp(
    shown: SavedReport,
    question: string,
    progress: RunProgress,
    signal: AbortSignal,
  ): Promise<ResearchResult> {
    const { store } = this.#dependencies;
    const stored = await store.read(shown.id).catch(() => shown);
    const earlier = stored.sections.length >= shown.sections.length ? stored : shown;
    const topic = earlier.hasUnconfirmedUrls ? removeUrls(earlier.topic, findPageUrls(earlier.topic)) : earlier.topic;
    const request = { ...getResearchRequest(earlier), topic, question };
    const { documents, notices } = await this.#collectDocuments(request, signal);
    const supplied = documents.length > 0 ? { documents } : {};
    const invocation: ToolInvocation = {
      server: BUNDLED_SERVER,
      tool: REPORT_TOOLS.followUp,
      arguments: { report: reportSchema.parse(earlier), question, ...supplied },
      declareLocalData: combineDeclarations(declareReportData(earlier), declareSourceData(supplied)),
      run: declareRun(getFollowUpSteps(earlier, question), getSearchedSource(earlier, documents)),
    };
    const { report, partialResultError } = await this.#callReportTool(
      invocation,
      progress,
      signal,
      countWrittenSections(earlier),
    );
    addNotices(report, ...notices);
    const appendAnswer = (current: SavedReport): SavedReport => ({
      ...mergeFollowUp(current, report),
      usage: sumUsage([current.usage, progress.usage]),
    });
    const answered = appendAnswer(earlier);
    const wasDeleted = stored !== shown && store.getRevision(shown.id) === undefined;
    const result = await this.#save(answered, partialResultError, () =>
      store.restoreAndUpdate(answered, appendAnswer).catch((error: unknown) => {
        const code = getErrorDetails(error)?.code;
        if (code !== 'reportDamaged' && code !== 'reportTooNew') throw error;
        // That file is never overwritten, so the answer goes into a copy.
        return this.#write({ ...answered, id: progress.reportId });
      }),
    );
    return { ...result, wasRestored: wasDeleted && !result.saveError };
  }

  async #collectDocuments(request: CollectionRequest, signal: AbortSignal): Promise<CollectedDocuments> {
    return (await this.#dependencies.collectDocuments?.(request, signal)) ?? { documents: [], notices: [] };
  }

  async #write(report: SavedReport): Promise<SavedReport> {
    await this.#dependencies.store.save(report);
    return report;
  }

  async #save(
    report: SavedReport,
    partialResultError: unknown,
    save: () => Promise<SavedReport>,
  ): Promise<ResearchResult> {
    try {
      return { report: await save(), partialResultError };
    } catch (saveError) {
      return { report, partialResultError, saveError, retrySave: save };
    }
  }

  async #callReportTool(
    invocation: ToolInvocation,
    progress: RunProgress,
    signal: AbortSignal,
    earlierSectionCount: number = 0,
  ): Promise<{ report: Report; partialResultError?: unknown }> {
    progress.server = invocation.server;
    const subscription = this.#dependencies.onRequestChange((record) => progress.trackRequest(record));
    try {
      const result = await this.#dependencies.tools.callTool({
        ...invocation,
        signal,
        subject: progress.request.topic,
        model: progress.model,
        // Only the bundled server's outline lets the answered requests of a failed round be kept.
        keepsPartialResults: !progress.isThirdPartyTool,
        exclusive: true,
        onStart: (call) => progress.trackCall(call),
        onProgress: (step) => progress.trackProgress(step),
      });
      const report = parseToolReport(result, invocation, progress.request);
      const partialResultError = getSamplingError(progress) ?? getRefusalError(progress);
      // If no sampling request succeeded, the tool's result only restates the error.
      if (
        partialResultError &&
        !progress.records.some(({ status, stopReason }) => status === 'answered' && !isRefusal(stopReason))
      )
        throw partialResultError;
      return { report, partialResultError };
    } catch (error) {
      await progress.waitUntilSettled();
      const partialResultError: unknown = signal.aborted
        ? signal.reason
        : (getSamplingError(progress) ?? getRefusalError(progress) ?? error);
      const partialReport = progress.partialReport;
      const report = partialReport && (await this.#checkCitations(partialReport));
      // The check drops an interrupted section that has no whole sentence.
      if (!report || countWrittenSections(report) <= earlierSectionCount) throw partialResultError;
      return { report, partialResultError };
    } finally {
      subscription.dispose();
    }
  }

  async #checkCitations(report: Report): Promise<Report> {
    const invocation: ToolInvocation = {
      server: BUNDLED_SERVER,
      tool: REPORT_TOOLS.check,
      arguments: { report },
      declareLocalData: declareReportData(report),
    };
    try {
      const result = await this.#dependencies.tools.callTool({
        ...invocation,
        signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
      });
      return parseToolReport(result, invocation, report);
    } catch {
      // The report already has an `unchecked` notice.
      return report;
    }
  }
}

/** If the server had nothing to search, the `notices` of the client's own sources are the cause. */
function addCollectionNotices(error: unknown, topic: string, notices: CollectedDocuments['notices']): unknown {
  const details = researchErrorSchema.safeParse(getErrorDetails(error)).data;
  if (notices.length === 0 || (details?.code !== 'noResults' && details?.code !== 'documentNotSupplied')) return error;
  const empty =
    details.code === 'noResults' ? details : { code: 'noResults' as const, topic, suggestions: [], notices: [] };
  return new CodedError<ResearchErrorDetails>({ ...empty, notices: [...notices, ...(empty.notices ?? [])] });
}

function countWrittenSections({ sections }: Report): number {
  return sections.filter(isSectionWritten).length;
}

function getRefusalError({ refusal }: RunProgress): CodedError | undefined {
  if (!refusal) return undefined;
  const { plan, refusalCategory: category } = refusal;
  return new CodedError<ResearchErrorDetails>({ code: 'modelRefused', model: plan?.model.id, category });
}

/** A third-party server may catch and reword a sampling error; the client has the original. */
function getSamplingError({ isThirdPartyTool, records }: RunProgress): CodedError | undefined {
  const details = records.findLast(({ status }) => status === 'failed' || status === 'denied')?.error;
  return isThirdPartyTool && details ? new CodedError(details) : undefined;
}
