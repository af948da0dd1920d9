import { env, l10n, Uri } from 'vscode';
import type { ErrorDetails } from '../../common/errors.ts';
import type { SamplingErrorDetails } from '../../sampling/errors.ts';
import { formatDollars } from '../format.ts';
import {
  createCommandAction,
  type MessageAction,
  createSettingAction,
  type UserMessage,
  type ErrorMessageTable,
  localizeErrorDetails,
} from '../userMessage.ts';

const createSetKeyAction = (): MessageAction => createCommandAction(l10n.t('Set API Key'), 'precis.setApiKey');
const createChooseModelAction = (): MessageAction => createCommandAction(l10n.t('Choose Model'), 'precis.chooseModel');
const createShowRequestsAction = (): MessageAction =>
  createCommandAction(l10n.t('Show Requests'), 'precis.sampling.focus');
const createBaseUrlAction = (): MessageAction => createSettingAction(l10n.t('Check Base URL'), 'precis.claude.baseUrl');
const createLimitAction = (name: string): MessageAction =>
  createSettingAction(l10n.t('Change Limit'), `precis.sampling.${name}`);

function createConsoleAction(label: string, page: string): MessageAction {
  return { label, run: () => env.openExternal(Uri.parse(`https://platform.claude.com/settings/${page}`)) };
}

const ERROR_MESSAGES: ErrorMessageTable<SamplingErrorDetails> = {
  invalidRequest: ({ detail }) => [
    l10n.t('The request is invalid, so nothing was sent: {0}', detail),
    createShowRequestsAction(),
  ],
  denied: () => [l10n.t('You denied the request, so it was not sent.')],
  answerWithheld: () => [l10n.t('You withheld the answer from the server.')],
  blocked: () => [
    l10n.t('You have blocked this server from sampling.'),
    createCommandAction(l10n.t('Manage Grants'), 'precis.manageGrants'),
  ],
  grantRevoked: () => [l10n.t('You revoked the server’s grant before the request was sent.')],
  withdrawn: () => [l10n.t('The request was cancelled, or it timed out on the server.')],
  roundFailed: () => [l10n.t('The request was stopped because another request of the same round failed.')],
  overBudget: ({ budget, spent, needed }) => [
    needed > budget
      ? l10n.t(
          'The request could cost {0}, which is more than the whole daily budget of {1}. Raise the budget, or choose a cheaper model and run it again.',
          formatDollars(needed),
          formatDollars(budget),
        )
      : l10n.t(
          'The request could cost {0}, and {1} of today’s budget of {2} is spent. Raise the daily budget, or wait until tomorrow.',
          formatDollars(needed),
          formatDollars(spent),
          formatDollars(budget),
        ),
    createSettingAction(l10n.t('Change Budget'), 'precis.sampling.dailyBudget'),
    createChooseModelAction(),
  ],
  overRate: ({ limit }) => [
    l10n.t('The server exceeded its limit of {0} sampling requests per minute.', limit),
    createLimitAction('requestsPerMinute'),
  ],
  queueFull: ({ limit }) => [
    l10n.t('{0} sampling requests are already waiting. Answer them, or stop the server that sends them.', limit),
    createShowRequestsAction(),
  ],
  toolLoopTooLong: ({ limit }) => [
    l10n.t('The tool loop exceeded the limit of {0} turns.', limit),
    createLimitAction('maxToolTurns'),
  ],
  storageFailed: ({ file, detail }) => [
    l10n.t('Precis could not use {0} ({1}). Check the disk’s free space and the file’s permissions.', file, detail),
    { label: l10n.t('Copy Path'), run: () => env.clipboard.writeText(file) },
  ],
  unexpected: ({ detail }) => [l10n.t('The request failed unexpectedly: {0}', detail), createShowRequestsAction()],
  noKey: () => [l10n.t('Claude needs an Anthropic API key, and none is set.'), createSetKeyAction()],
  badBaseUrl: ({ url }) => [
    l10n.t(
      'The key is not sent to “{0}”. The base URL must use HTTPS, unless its host is loopback, and must contain no credentials or query string.',
      url,
    ),
    createBaseUrlAction(),
  ],
  wrongKey: () => [
    l10n.t('The API did not accept the key. It may be mistyped, revoked or expired.'),
    createSetKeyAction(),
  ],
  workspaceIdRequired: () => [
    l10n.t(
      'Your API key needs a valid workspace ID. Copy it from Settings › Workspaces in the Claude Console, or use a key that is scoped to one workspace.',
    ),
    createSettingAction(l10n.t('Set Workspace ID'), 'precis.claude.workspaceId'),
    createSetKeyAction(),
  ],
  noCredit: ({ isContractLimit }) => [
    isContractLimit
      ? l10n.t(
          'Your organization has reached the spending limit of its contract with Anthropic. Ask its administrator to have the limit raised.',
        )
      : l10n.t('Your Anthropic account has no credit left, or has reached its spending limit.'),
    createConsoleAction(l10n.t('Open Billing'), 'billing'),
  ],
  dataRetentionRequired: ({ model }) => [
    l10n.t(
      '{0} requires 30-day data retention, which your Anthropic organization or workspace has not enabled. Choose another model, or ask your administrator to enable it.',
      model,
    ),
    createChooseModelAction(),
  ],
  unknownModel: ({ model }) => [
    l10n.t('The API has no model “{0}”. It may have been retired.', model),
    createChooseModelAction(),
  ],
  promptTooLong: ({ model }) => [l10n.t('The prompt is too long for {0}.', model), createChooseModelAction()],
  apiRefused: ({ status, detail }) => [
    l10n.t('The API rejected the request ({0}): {1}', status, detail),
    createShowRequestsAction(),
  ],
  apiRateLimited: () => [
    l10n.t(
      'Your account is at its rate limit for this model. Try again later, choose another model, or ask for a higher limit.',
    ),
    createChooseModelAction(),
    createConsoleAction(l10n.t('Open Rate Limits'), 'limits'),
  ],
  apiOverloaded: () => [l10n.t('Claude is overloaded at the moment.'), createChooseModelAction()],
  apiUnreachable: ({ host, detail }) => [
    l10n.t('{0} could not be reached ({1}). Check your connection and your proxy.', host, detail),
    createBaseUrlAction(),
  ],
  streamCut: ({ timeoutSeconds }) => [
    timeoutSeconds
      ? l10n.t('The request timed out: Claude wrote nothing for {0} seconds. Try again.', timeoutSeconds)
      : l10n.t('The connection was interrupted before Claude finished its answer.'),
    createShowRequestsAction(),
  ],
};

export function localizeSamplingError(details: ErrorDetails): UserMessage | undefined {
  return localizeErrorDetails(ERROR_MESSAGES, details);
}
