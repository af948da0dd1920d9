import path from 'node:path';
import { l10n } from 'vscode';
import { getRunCall, SUPPLIED_DOCUMENTS_SCOPE } from '../../common/requestContext.ts';
import { truncateText } from '../../common/text.ts';
import type { RequestAdaptation } from '../../sampling/prompt.ts';
import { isWaitingForRateLimit, type ModelChoice, type RequestRecord } from '../../sampling/record.ts';
import type { SamplingGrant, ApprovalRequest } from '../../sampling/service.ts';
import type { LabeledValue } from '../../webview/messages.ts';
import { formatUsageCost, formatDollars, formatTime, formatInteger } from '../format.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { describeRunOffer } from './describeRun.ts';

function formatModelName({ name, isPriceAssumed }: ModelChoice): string {
  return isPriceAssumed ? l10n.t('{0} (price unknown, estimated high)', name) : name;
}

export function formatMaxCost({ requests, runOffer }: ApprovalRequest): string {
  return formatDollars(runOffer?.maxCost ?? requests.reduce((total, { plan }) => total + (plan?.maxCost ?? 0), 0));
}

/** The server with the topic or the tool, where it is known which call the requests belong to. */
export function formatRequestLabel(records: readonly RequestRecord[]): string {
  const [call, ...others] = new Set(records.flatMap(({ calls }) => calls));
  const server = sanitizeUiText(records[0]?.server.name ?? '', 60);
  return call && others.length === 0 ? sanitizeUiText(call.subject ?? `${server}: ${call.tool}`, 80) : server;
}

function describeRequests(approval: ApprovalRequest, server: string): string {
  const { requests } = approval;
  const models = [...new Set(requests.flatMap(({ plan }) => (plan ? formatModelName(plan.model) : [])))].join(', ');
  return requests.length === 1
    ? l10n.t(
        '“{0}” wants to send a prompt to {1}, for at most {2} per attempt.',
        server,
        models,
        formatMaxCost(approval),
      )
    : l10n.t(
        '“{0}” wants to send {1} prompts to {2}, for at most {3} in all per attempt.',
        server,
        requests.length,
        models,
        formatMaxCost(approval),
      );
}

/** The server, the models and the maximum cost. The server name is truncated so that the cost stays visible. */
export function describeApproval(approval: ApprovalRequest): string {
  const { stage, requests, folders, runOffer } = approval;
  const server = sanitizeUiText(approval.server.name, 60);
  if (stage === 'answer') return l10n.t('Claude’s answer waits for your review before “{0}” gets it.', server);
  const summary = runOffer
    ? describeRunOffer(runOffer, runOffer.models.map(formatModelName))
    : describeRequests(approval, server);
  const isFromWikipedia = requests.some(({ calls }) => calls.some(({ run }) => run?.sources.includes('wikipedia')));
  const subjects = [...new Set(requests.flatMap(({ calls }) => calls.flatMap(({ subject }) => subject ?? [])))];
  const folderNames = folders
    .filter((folder) => folder !== SUPPLIED_DOCUMENTS_SCOPE)
    .map((folder) => path.basename(folder));
  return [
    summary,
    isFromWikipedia && l10n.t('This includes passages from Wikipedia.'),
    folderNames.length > 0 && l10n.t('This includes documents and code from {0}.', folderNames.join(', ')),
    folders.includes(SUPPLIED_DOCUMENTS_SCOPE) && l10n.t('This includes web pages or results of research sources.'),
    subjects.length > 0 && l10n.t('Topic: {0}.', truncateText(subjects.join('; '), 80)),
  ]
    .filter(Boolean)
    .join(' ');
}

/** Empty for the prompt of a research run, which starts with fixed text and is described by its topic. */
export function getApprovalPreview({ stage, requests: [first] }: ApprovalRequest): string {
  if (stage === 'prompt' && first && getRunCall(first)) return '';
  return truncateText((stage === 'answer' ? first?.content?.draft : first?.preview) ?? '', 190);
}

function describeStatus(record: RequestRecord): string {
  const { status, stopReason, refusalCategory } = record;
  if (isWaitingForRateLimit(record)) return l10n.t('Waiting for the rate limit');
  if (status === 'answered' && stopReason === 'refusal') {
    return refusalCategory === undefined
      ? l10n.t('Refused by the model')
      : l10n.t('Refused by the model ({0})', sanitizeUiText(refusalCategory, 40));
  }
  return {
    preparing: l10n.t('Preparing'),
    waiting: l10n.t('Waiting for approval'),
    queued: l10n.t('Queued'),
    writing: l10n.t('Writing'),
    retrying: l10n.t('Waiting to retry'),
    reviewingAnswer: l10n.t('Waiting for your review'),
    answered: l10n.t('Answered'),
    denied: l10n.t('Denied'),
    cancelled: l10n.t('Cancelled'),
    failed: l10n.t('Failed'),
  }[status];
}

export function summarizeRecord(record: RequestRecord): string {
  const cost = record.usage.cost > 0 ? formatUsageCost(record.usage) : undefined;
  return [describeStatus(record), cost, record.plan?.model.name].filter((part) => part !== undefined).join(' · ');
}

export function buildRecordFacts(record: RequestRecord): LabeledValue[] {
  const { plan, usage, times, attempts } = record;
  const formatElapsedTime = (time: number | undefined): string | undefined =>
    time === undefined || times.sent === undefined ? undefined : l10n.t('{0} ms', formatInteger(time - times.sent));
  const isUsed = usage.cost > 0;
  const facts: [string, string | false | undefined][] = [
    [l10n.t('Status'), describeStatus(record)],
    [l10n.t('Tool'), record.calls.map(({ tool }) => tool).join(', ') || l10n.t('Outside any tool call')],
    [l10n.t('Model'), plan && formatModelName(plan.model)],
    [l10n.t('Maximum cost per attempt'), plan && formatDollars(plan.maxCost)],
    [l10n.t('Cost'), isUsed && formatUsageCost(usage)],
    [
      l10n.t('Tokens'),
      isUsed && l10n.t('{0} in, {1} out', formatInteger(usage.inputTokens), formatInteger(usage.outputTokens)),
    ],
    [l10n.t('Stop reason'), record.stopReason],
    [l10n.t('Attempts'), attempts > 1 && formatInteger(attempts)],
    [l10n.t('Received'), formatTime(times.received)],
    [l10n.t('Time to first token'), formatElapsedTime(times.firstText)],
    [l10n.t('Total duration'), formatElapsedTime(times.ended)],
  ];
  return facts.flatMap(([label, value]) => (value ? [{ label, value }] : []));
}

export function describeGrant({ kind }: SamplingGrant): string {
  return { session: l10n.t('Allowed this session'), always: l10n.t('Always allowed'), blocked: l10n.t('Blocked') }[
    kind
  ];
}

export function describeAdaptation(adaptation: RequestAdaptation): string {
  switch (adaptation.code) {
    case 'leftOut':
      return l10n.t('Omitted, because Claude does not support it: {0}.', adaptation.fields.join(', '));
    case 'maxTokensSet':
      return l10n.t('maxTokens was missing or above the limit, and is set to {0}.', formatInteger(adaptation.used));
    case 'thinkingHeadroom':
      return l10n.t(
        'Thinking cannot be disabled for this model, so {0} tokens are added to its limit.',
        formatInteger(adaptation.tokens),
      );
    case 'stopSequencesLocal':
      return l10n.t('Stop sequences that the API rejects are applied by Precis instead.');
    case 'continuation':
      return l10n.t(
        'The last message is an assistant prefill, so a user message is added that asks the model to continue it.',
      );
    case 'blankTextDropped':
      return l10n.t('Blank text blocks are omitted.');
    case 'textRepaired':
      return l10n.t('Invalid Unicode characters are replaced.');
    case 'toolsRenamed':
      return l10n.t('Tool names or ids are changed for Claude, and changed back for the server.');
    case 'toolSchemaWrapped':
      return l10n.t(
        'These tools’ input schemas are wrapped in an object that the API accepts: {0}.',
        adaptation.tools.join(', '),
      );
    case 'toolRequiredByInstruction':
      return l10n.t('This model cannot be forced to use a tool, so an instruction asks it to.');
    case 'toolResultRewritten':
      return l10n.t('A tool result is converted to a format that the API accepts.');
    case 'imageRelabelled':
      return l10n.t('An image’s MIME type is corrected to match its content.');
    case 'imageMoved':
      return l10n.t('An image is moved to a user message, where the API accepts it.');
    case 'hintReplaced':
      return l10n.t('The server’s model hint “{0}” is not available or not allowed.', adaptation.hint);
    case 'userTurnAdded':
      return l10n.t('A short user message is added, because the API requires one.');
    case 'editedByUser':
      return l10n.t('You edited this request.');
  }
}
