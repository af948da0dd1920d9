import * as vscode from 'vscode';
import { getErrorDetails } from '../../common/errors.ts';
import { getReportFolders } from '../../common/reportFolders.ts';
import { researchErrorSchema } from '../../report/protocol.ts';
import type { ResearchRequest } from '../../research/request.ts';
import type { ResearchResult } from '../../research/researcher.ts';
import type { PageBanner } from '../../webview/messages.ts';
import { isCancellation } from '../cancellation.ts';
import { localizeError } from '../notifications.ts';
import type { MessageAction, UserMessage } from '../userMessage.ts';
import { getOpenFolders } from './workspace.ts';
import { promptForTopic } from './topicInput.ts';
import { formatDollars } from '../format.ts';
import { sanitizeUiText } from '../sanitize.ts';
import type { LazySamplingService } from '../sampling/lazyService.ts';

export interface BannerMessage extends UserMessage {
  readonly tone: PageBanner['tone'];
}

type RerunHandler = (request: ResearchRequest) => unknown;

const USER_DECISION_CODES = new Set(['denied', 'answerWithheld', 'withdrawn', 'meaningNotChosen']);
const MODEL_UNAVAILABLE_CODES = new Set([
  'denied',
  'blocked',
  'overBudget',
  'noCredit',
  'wrongKey',
  'apiOverloaded',
  'apiUnreachable',
  'modelRefused',
]);

function getErrorCode(error: unknown): string {
  return getErrorDetails(error)?.code ?? '';
}

export function createErrorBanner(error: unknown): BannerMessage {
  if (isCancellation(error))
    return { tone: 'info', message: vscode.l10n.t('The research was cancelled.'), actions: [] };
  return { tone: USER_DECISION_CODES.has(getErrorCode(error)) ? 'info' : 'error', ...localizeError(error) };
}

export function createRetryActions(request: ResearchRequest, rerun: RerunHandler): MessageAction[] {
  const edit = async (): Promise<unknown> => {
    const edited = await promptForTopic(request);
    return edited && rerun(edited);
  };
  return [
    { label: vscode.l10n.t('Try Again'), run: () => rerun(request) },
    { label: vscode.l10n.t('Edit Topic'), run: edit },
  ];
}

/** For a run that returned no report: the error, its actions, and variants of `request` to retry. */
export function createRunErrorBanner(error: unknown, request: ResearchRequest, rerun: RerunHandler): BannerMessage {
  const message = createErrorBanner(error);
  const details = researchErrorSchema.safeParse(getErrorDetails(error)).data;
  const createVariantAction = (label: string, change: Partial<ResearchRequest>): MessageAction => ({
    label,
    run: () => rerun({ ...request, ...change }),
  });
  const retries = createRetryActions(request, rerun);
  if (details?.code === 'noResults') {
    const suggestions = details.suggestions.map((topic) =>
      createVariantAction(vscode.l10n.t('Research “{0}”', topic), { topic }),
    );
    return { ...message, tone: 'info', actions: [...suggestions, ...retries.slice(1)] };
  }
  const others: MessageAction[] = [];
  if (MODEL_UNAVAILABLE_CODES.has(getErrorCode(error)))
    others.push(createVariantAction(vscode.l10n.t('Show Excerpts'), { depth: 'excerpts' }));
  if (details?.code === 'wikiUnreachable' && vscode.workspace.workspaceFolders?.length) {
    others.push(createVariantAction(vscode.l10n.t('Research the Workspace'), { source: 'workspace' }));
  }
  return { ...message, actions: [...message.actions, ...others, ...retries] };
}

/** For a partial report, or for excerpts that replace a summary. */
export function createPartialResultBanner(
  partialResultError: unknown,
  request: ResearchRequest,
  rerun?: RerunHandler,
): BannerMessage {
  if (rerun && getErrorCode(partialResultError) === 'noKey') {
    return {
      tone: 'info',
      message: vscode.l10n.t('Claude can turn these excerpts into a summary once it has your API key.'),
      actions: [{ label: vscode.l10n.t('Set Key and Summarize'), run: () => rerun(request) }],
    };
  }
  const message = createErrorBanner(partialResultError);
  return {
    ...message,
    message:
      getErrorCode(partialResultError) === 'modelRefused'
        ? vscode.l10n.t('{0} The rest of the report has been kept.', message.message)
        : vscode.l10n.t('{0} Every whole sentence that was on screen has been kept.', message.message),
    actions: [
      ...message.actions,
      ...(rerun ? [{ label: vscode.l10n.t('Start Over'), run: () => rerun(request) }] : []),
    ],
  };
}

/** For a follow-up that added an answer: its partial-result error, closed folders, and a restored report. */
export function createFollowUpBanner(
  { report, partialResultError, saveError, wasRestored }: ResearchResult,
  request: ResearchRequest,
): BannerMessage | undefined {
  const interruption = partialResultError
    ? saveError
      ? createErrorBanner(partialResultError)
      : createPartialResultBanner(partialResultError, request)
    : undefined;
  const { closed } = getReportFolders(report, getOpenFolders());
  const message = [
    interruption?.message,
    closed.length > 0 && vscode.l10n.t('These folders are not open, and were not searched: {0}.', closed.join(', ')),
    wasRestored && vscode.l10n.t('This report was deleted meanwhile. It has been restored with the new answer.'),
  ]
    .filter(Boolean)
    .join(' ');
  return message ? { tone: 'info', actions: [], ...interruption, message } : undefined;
}

/** If `error` is a refusal, prepends to `message` an action that calls `retry` with a model that the user picks. */
export function addModelRetry(
  message: BannerMessage,
  error: unknown,
  sampling: LazySamplingService,
  retry: { readonly label: string; readonly run: (model: string) => unknown },
): BannerMessage {
  const details = researchErrorSchema.safeParse(getErrorDetails(error)).data;
  if (details?.code !== 'modelRefused') return message;
  const pickModelAndRetry = async (): Promise<unknown> => {
    const models = await (await sampling.service()).listModels();
    const items = models
      .filter(({ id }) => id !== details.model)
      .map(({ id, name, inputPrice, outputPrice }) => ({
        id,
        label: sanitizeUiText(name),
        description: vscode.l10n.t('{0} in, {1} out', formatDollars(inputPrice), formatDollars(outputPrice)),
      }));
    const picked = await vscode.window.showQuickPick(items, {
      title: vscode.l10n.t('Model for This Retry'),
      placeHolder: vscode.l10n.t('Prices are for a million tokens'),
      ignoreFocusOut: true,
    });
    return picked && retry.run(picked.id);
  };
  return { ...message, actions: [{ label: retry.label, run: pickModelAndRetry }, ...message.actions] };
}
