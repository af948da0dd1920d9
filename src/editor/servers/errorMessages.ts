import { l10n } from 'vscode';
import type { ErrorDetails } from '../../common/errors.ts';
import type { NamedServerErrorDetails } from '../../mcp/errors.ts';
import {
  createCommandAction,
  type MessageAction,
  createSettingAction,
  type UserMessage,
  type ErrorMessageTable,
  localizeErrorDetails,
} from '../userMessage.ts';
import { localizeConfigError } from './configErrorMessages.ts';

const MAX_STDERR_LENGTH = 600;

// With a `kind`, as from a menu, the command shows its own error and does not also reject.
const createServerAction = (label: string, command: string, server: string): MessageAction =>
  createCommandAction(label, `precis.${command}`, { kind: 'server', server });
const createEditAction = (server: string): MessageAction =>
  createServerAction(l10n.t('Edit Server'), 'editServer', server);
const createLogAction = (server: string): MessageAction =>
  createServerAction(l10n.t('Show Log'), 'showServerLog', server);
const createRestartAction = (server: string): MessageAction =>
  createServerAction(l10n.t('Restart Server'), 'restartServer', server);
const createStartAction = (server: string): MessageAction =>
  createServerAction(l10n.t('Start Again'), 'startServer', server);
const createForgetAction = (server: string): MessageAction =>
  createServerAction(l10n.t('Forget Sign-in'), 'forgetServerSecrets', server);
const createRunToolAction = (server: string): MessageAction =>
  createServerAction(l10n.t('Pick a Tool'), 'runTool', server);

function formatStderrTail(stderr: readonly string[]): string {
  // Node's internal stack frames would displace the line that names the user's file.
  const text = stderr.filter((line) => !/^\s*at .*\bnode:/.test(line)).join('\n');
  return text.length > MAX_STDERR_LENGTH ? `…${text.slice(-MAX_STDERR_LENGTH)}` : text;
}

const ERROR_MESSAGES: ErrorMessageTable<NamedServerErrorDetails> = {
  unknownServer: ({ server }) => [
    l10n.t('There is no MCP server named “{0}”.', server),
    createCommandAction(l10n.t('Show Servers'), 'precis.servers.focus'),
    createCommandAction(l10n.t('Add MCP Server'), 'precis.addServer'),
  ],
  serverDisabled: ({ server }) => [
    l10n.t('“{0}” is disabled. Remove “disabled” from its entry to use it.', server),
    createEditAction(server),
  ],
  badServerEntry: ({ server, configError }) => [
    l10n.t('“{0}” cannot start. {1}', server, localizeConfigError(configError)),
    createEditAction(server),
  ],
  workspaceNotTrusted: ({ server }) => [
    l10n.t('“{0}” depends on this workspace, so it does not start in Restricted Mode.', server),
    createCommandAction(l10n.t('Manage Workspace Trust'), 'workbench.trust.manage'),
  ],
  startCancelled: ({ server }) => [l10n.t('The start of “{0}” was cancelled.', server), createStartAction(server)],
  programNotFound: ({ server, command, path }) => [
    l10n.t(
      '“{0}” cannot start: the program {1} was not found. Install it and restart the editor, or give its full path as “command”. The PATH searched was {2}',
      server,
      command,
      path,
    ),
    createEditAction(server),
  ],
  folderNotFound: ({ server, folder }) => [
    l10n.t('“{0}” cannot start: its working directory {1} does not exist.', server, folder),
    createEditAction(server),
  ],
  launchFailed: ({ server, detail }) => [
    l10n.t('“{0}” could not be launched ({1}). Check that its command is a program that you may run.', server, detail),
    createEditAction(server),
  ],
  serverExited: ({ server, exit, stderr }) => [
    stderr.length > 0
      ? l10n.t('“{0}” exited with code {1}. Its last output was: {2}', server, exit, `\n${formatStderrTail(stderr)}`)
      : l10n.t('“{0}” exited with code {1}, and wrote nothing to stderr.', server, exit),
    createLogAction(server),
    createEditAction(server),
  ],
  serverStopped: ({ server }) => [l10n.t('“{0}” was stopped.', server), createStartAction(server)],
  serverSilent: ({ server, minutes }) => [
    l10n.t('“{0}” timed out: no response or progress for {1} min.', server, Math.ceil(minutes)),
    createRestartAction(server),
    createLogAction(server),
  ],
  serverNotReading: ({ server }) => [
    l10n.t('“{0}” was stopped because it no longer reads its stdin.', server),
    createLogAction(server),
  ],
  messageTooLarge: ({ server, megabytes }) => [
    l10n.t('“{0}” was stopped because it wrote more than {1} MB without ending the message.', server, megabytes),
    createLogAction(server),
  ],
  messageTooDeep: ({ server, limit }) => [
    l10n.t('“{0}” was stopped because it sent JSON nested more than {1} levels deep.', server, limit),
    createLogAction(server),
  ],
  listTooLong: ({ server, limit }) => [
    l10n.t('A list from “{0}” does not end, or has more than {1} items.', server, limit),
    createLogAction(server),
  ],
  tooManyRounds: ({ server, limit }) => [
    l10n.t('“{0}” returned no result after {1} input_required rounds.', server, limit),
    createLogAction(server),
  ],
  serverUnreachable: ({ server, detail }) => [
    l10n.t('“{0}” could not be reached ({1}). Check its URL, your connection and your proxy.', server, detail),
    createEditAction(server),
    createSettingAction(l10n.t('Proxy Settings'), 'http.proxy'),
  ],
  connectionLost: ({ server }) => [
    l10n.t('The connection to “{0}” closed before it responded.', server),
    createRestartAction(server),
  ],
  httpRefused: ({ server, status }) =>
    status === 401 || status === 403
      ? [
          l10n.t('“{0}” refused access (HTTP {1}). Check its token, or sign in again.', server, status),
          createForgetAction(server),
          createEditAction(server),
        ]
      : [
          l10n.t('“{0}” responded with HTTP {1}. Check its URL, or try again later.', server, status),
          createEditAction(server),
          createLogAction(server),
        ],
  sessionExpired: ({ server }) => [
    l10n.t('“{0}” rejected the request, in a new session as well.', server),
    createLogAction(server),
  ],
  signInFailed: ({ server, detail }) => [
    l10n.t('Signing in to “{0}” failed: {1}', server, detail),
    createStartAction(server),
    createForgetAction(server),
  ],
  serverError: ({ server, detail }) => [
    l10n.t('“{0}” answered with an error: {1}', server, detail),
    createLogAction(server),
  ],
  linkNotOpened: ({ server }) => [
    l10n.t('“{0}” cannot continue until you open the URL in its elicitation request.', server),
    createRunToolAction(server),
  ],
  toolNeedsTasks: ({ server, tool }) => [
    l10n.t('The tool {0} runs only as an MCP task, which Precis does not support.', tool),
    createRunToolAction(server),
  ],
  badToolArguments: ({ server }) => [
    l10n.t('The arguments for a tool of “{0}” must be a JSON object.', server),
    createRunToolAction(server),
  ],
};

export function localizeServerError(details: ErrorDetails): UserMessage | undefined {
  return localizeErrorDetails(ERROR_MESSAGES, details);
}
