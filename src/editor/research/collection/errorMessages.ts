import { l10n } from 'vscode';
import type { CollectionErrorDetails } from '../../../research/collection/errors.ts';
import { createSettingAction, type ErrorMessageTable, type MessageAction } from '../../userMessage.ts';

const createSourcesAction = (): MessageAction => createSettingAction(l10n.t('Edit Sources'), 'precis.research.sources');

export const COLLECTION_ERROR_MESSAGES: ErrorMessageTable<CollectionErrorDetails> = {
  pageUrlHasCredentials: ({ host }) => [
    l10n.t('The URL for {0} contains a user name or password, which Precis does not send. Remove it.', host),
  ],
  pageUnreachable: ({ url, detail }) => [
    l10n.t('{0} could not be fetched ({1}). Check the URL, your connection and your proxy.', url, detail),
    createSettingAction(l10n.t('Proxy Settings'), 'http.proxy'),
  ],
  pageHttpError: ({ url, status }) => [
    status === 401 || status === 403
      ? l10n.t(
          '{0} denied access (HTTP {1}). Precis sends no cookies or credentials: save the page in the workspace and research that file.',
          url,
          status,
        )
      : l10n.t('{0} returned HTTP {1}. Check the URL, or try again later.', url, status),
  ],
  pageTimeout: ({ url, seconds }) => [l10n.t('{0} timed out after {1} seconds. Try again later.', url, seconds)],
  pageTooLarge: ({ url, megabytes }) => [l10n.t('{0} exceeds the limit of {1} MB for a page.', url, megabytes)],
  pageTypeUnsupported: ({ url, type }) => [l10n.t('{0} has the type {1}. Precis reads HTML, PDF and text.', url, type)],
  pageRedirectLimit: ({ url, limit }) => [
    l10n.t('{0} redirects more than {1} times. The page may require cookies, which Precis does not send.', url, limit),
  ],
  pageRedirectInvalid: ({ url, target }) => [
    l10n.t('{0} redirects to {1}, which is not an HTTP(S) URL without credentials.', url, target),
  ],
  pageRedirectPrivate: ({ url, target }) => [
    l10n.t('{0} is public and redirects to a private address, which Precis does not follow: {1}', url, target),
  ],
  pageRedirectUnresolved: ({ url, target }) => [
    l10n.t(
      '{0} redirects to a host that does not resolve on this machine, and may be private. If you trust it, type its URL: {1}',
      url,
      target,
    ),
  ],
  tooManyPages: ({ limit }) => [l10n.t('The text has more than {0} URLs. Remove some.', limit)],
  researchSourceInvalid: ({ source }) => [
    l10n.t('precis.research.sources has no entry “{0}” with a “server” and a “tool”.', source),
    createSourcesAction(),
  ],
  researchSourceNotApproved: ({ source, server }) => [
    l10n.t('The workspace server “{0}” was not approved for the source “{1}”, and received nothing.', server, source),
    createSourcesAction(),
  ],
  researchSourceToolMissing: ({ server, tool }) => [
    l10n.t('The server “{0}” has no tool “{1}”. Correct precis.research.sources.', server, tool),
    createSourcesAction(),
  ],
  researchSourceQueryMissing: ({ server, tool }) => [
    l10n.t('The tool “{1}” of “{0}” has no string argument for the topic. Set “queryArgument”.', server, tool),
    createSourcesAction(),
  ],
  researchSourceToolError: ({ tool, detail }) => [l10n.t('The search tool “{0}” returned an error: {1}', tool, detail)],
  researchSourceTimeout: ({ source, seconds }) => [
    l10n.t('{0} timed out after {1} seconds. Try again later.', source, seconds),
  ],
  researchSourceEmpty: ({ source }) => [l10n.t('“{0}” returned no results. Try other keywords.', source)],
};
