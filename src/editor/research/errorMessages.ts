import { commands, l10n, Uri } from 'vscode';
import type { ErrorDetails } from '../../common/errors.ts';
import type { ResearchErrorDetails } from '../../report/protocol.ts';
import { formatNotice } from '../../report/render/labels.ts';
import type { ResearchClientErrorDetails } from '../../research/errors.ts';
import {
  createCommandAction,
  type MessageAction,
  createSettingAction,
  type UserMessage,
  type ErrorMessageTable,
  localizeErrorDetails,
} from '../userMessage.ts';
import { COLLECTION_ERROR_MESSAGES } from './collection/errorMessages.ts';

const createEnterTopicAction = (): MessageAction => createCommandAction(l10n.t('Enter a Topic'), 'precis.research');
const createContactAction = (): MessageAction =>
  createSettingAction(l10n.t('Set a Contact'), 'precis.wikipedia.contact');
const createWikiUrlAction = (): MessageAction => createSettingAction(l10n.t('Check Wiki URL'), 'precis.wikipedia.url');
const createToolAction = (): MessageAction =>
  createSettingAction(l10n.t('Change Research Tool'), 'precis.research.tool');
const createOpenFolderAction = (): MessageAction =>
  createCommandAction(l10n.t('Open Folder'), 'workbench.action.files.openFolder');
const createOpenFileAction = (file: string): MessageAction => ({
  label: l10n.t('Open File'),
  run: () => commands.executeCommand('vscode.open', Uri.file(file)),
});

const ERROR_MESSAGES: ErrorMessageTable<ResearchErrorDetails | ResearchClientErrorDetails> = {
  emptyTopic: () => [l10n.t('The topic is empty. Type a subject or a question.'), createEnterTopicAction()],
  topicTooLong: ({ limit }) => [
    l10n.t('The text is longer than {0} characters. Shorten it.', limit),
    createEnterTopicAction(),
  ],
  badLanguage: ({ language }) => [
    l10n.t('“{0}” is not a wiki language code. Use one such as en or fr.', language),
    createSettingAction(l10n.t('Set Language'), 'precis.research.language'),
  ],
  noResults: ({ topic, notices = [] }) => [
    [
      l10n.t('Nothing was found for “{0}”. Check the spelling, or try other words.', topic),
      ...notices.map((notice) => formatNotice(notice, l10n.t)),
    ].join(' '),
  ],
  documentNotSupplied: ({ url }) => [
    url === undefined
      ? l10n.t('The chosen sources returned no documents. Try other words.')
      : l10n.t('The page {0} was not read, so there is nothing to research.', url),
  ],
  badWikiUrl: ({ url }) => [
    l10n.t('The wiki URL “{0}” is invalid. Use an HTTP or HTTPS URL.', url),
    createWikiUrlAction(),
  ],
  wikiUnreachable: ({ host, detail }) => [
    l10n.t('{0} could not be reached ({1}). Check your connection and your proxy.', host, detail),
    createSettingAction(l10n.t('Proxy Settings'), 'http.proxy'),
  ],
  wikiForbidden: ({ host }) => [
    l10n.t('{0} refused the request (403). Wikimedia asks each client for a contact: set your own.', host),
    createContactAction(),
  ],
  wikiRateLimited: ({ host, retryAfterSeconds }) => [
    l10n.t(
      'The rate limit of {0} was exceeded (429). Wait {1} s, or set your own contact to get a separate rate limit.',
      host,
      Math.ceil(retryAfterSeconds),
    ),
    createContactAction(),
  ],
  wikiFailed: ({ host, detail }) => [l10n.t('{0} returned an error: {1}', host, detail), createWikiUrlAction()],
  noFolders: () => [l10n.t('No folder is open, so there are no documents to research.'), createOpenFolderAction()],
  workspaceTooLarge: ({ detail }) => [
    l10n.t('The workspace is too large to research ({0}). Open a smaller folder.', detail),
    createOpenFolderAction(),
  ],
  answerNotText: () => [l10n.t('The model’s response contained no text. Try again.')],
  foldersNotOpen: ({ folders }) => [
    l10n.t('This report is about folders that are not open: {0}. Open them to ask a follow-up.', folders.join(', ')),
    createOpenFolderAction(),
  ],
  modelRefused: ({ model = 'Claude', category }) => [
    category
      ? l10n.t('{0} declined to answer (category: {1}). Another model may answer.', model, category)
      : l10n.t('{0} declined to answer. Another model may answer.', model),
  ],
  meaningNotChosen: () => [l10n.t('The topic has several meanings, and none was chosen.')],
  badResearchArgument: ({ name }) => [
    l10n.t(
      'The research argument “{0}” is invalid. Pass topic and language as strings, depth as brief, deep or excerpts, source as wikipedia, workspace, a name in precis.research.sources or a list of these, and include as a list of glob patterns.',
      name,
    ),
    createEnterTopicAction(),
  ],
  badResearchTool: ({ value }) => [
    l10n.t('The research tool “{0}” is invalid. Use the format server/tool.', value),
    createToolAction(),
  ],
  noSuchResearchTool: ({ server, tool }) => [
    l10n.t('The server “{0}” has no tool “{1}”.', server, tool),
    createToolAction(),
  ],
  toolTakesNoTopic: ({ tool }) => [
    l10n.t('The tool “{0}” has no string parameter for the topic.', tool),
    createToolAction(),
  ],
  researchToolFailed: ({ tool, detail }) => [
    l10n.t('The tool “{0}” failed: {1}', tool, detail),
    createCommandAction(l10n.t('Show Server Log'), 'precis.showServerLog'),
  ],
  researchToolGaveNoText: ({ tool }) => [
    l10n.t('The tool “{0}” returned no text to show as a report.', tool),
    createToolAction(),
  ],
  reportMissing: () => [l10n.t('This report has been deleted.'), createEnterTopicAction()],
  reportDamaged: ({ file }) => [
    l10n.t('The report {0} is damaged or cannot be read. It has been left as it is.', file),
    createOpenFileAction(file),
  ],
  reportTooNew: ({ file }) => [
    l10n.t('The report {0} was saved by a newer Precis. It has been left as it is: update Precis to open it.', file),
    createCommandAction(l10n.t('Check for Updates'), 'workbench.extensions.action.checkForUpdates'),
  ],
  reportNotSaved: ({ detail }) => [
    l10n.t('The report could not be saved ({0}). Free some disk space and save again.', detail),
  ],
};

export function localizeResearchError(details: ErrorDetails): UserMessage | undefined {
  return localizeErrorDetails(ERROR_MESSAGES, details) ?? localizeErrorDetails(COLLECTION_ERROR_MESSAGES, details);
}
