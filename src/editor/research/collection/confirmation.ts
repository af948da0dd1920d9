import * as vscode from 'vscode';
import { findPageUrls, removeUrls } from '../../../common/topicUrls.ts';
import { isSourceKind, listSourceNames } from '../../../report/sourceNames.ts';
import type { ResearchRequest } from '../../../research/request.ts';
import { confirmAction } from '../../notifications.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { getSetting } from '../../settings.ts';
import { formatSourceNames } from '../sources.ts';

/**
 * Asks before a request that the user did not type fetches a URL, or before an agent's topic goes to a research source.
 * A script is asked about URLs too, since an agent or a link can run a command. The chat's own confirmation is not
 * used, because "Always Allow" would extend it to every later URL.
 * @throws A `CancellationError` if the user declines.
 */
export async function confirmExternalAccess(
  { topic, source }: ResearchRequest,
  caller: 'agent' | 'script',
): Promise<void> {
  const typedUrls = findPageUrls(topic, getSetting('wikipedia.url'));
  const query = removeUrls(topic, typedUrls);
  // `href` is what is requested: the host is in Punycode, and invisible characters are percent-encoded.
  const urls = typedUrls.map((url) => new URL(url).href);
  const sources =
    caller === 'agent' && query !== '' ? listSourceNames(source).filter((name) => !isSourceKind(name)) : [];
  const actions = urls.map((url) => vscode.l10n.t('Fetch {0}', url));
  if (sources.length > 0)
    actions.push(vscode.l10n.t('Send “{0}” to {1}', sanitizeUiText(query, query.length), formatSourceNames(sources)));
  if (actions.length === 0) return;
  const hosts = new Set(urls.map((url) => new URL(url).host));
  const targets = [...hosts, ...sources.map(formatSourceNames)].join(', ');
  const message =
    caller === 'agent'
      ? vscode.l10n.t('Let an agent read from {0} through Precis?', targets)
      : vscode.l10n.t('Let a command read from {0} through Precis?', targets);
  if (!(await confirmAction(message, actions.join('\n\n'), vscode.l10n.t('Allow'))))
    throw new vscode.CancellationError();
}
