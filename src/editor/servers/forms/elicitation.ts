import type { ElicitRequestFormParams, ElicitRequestURLParams, ElicitResult } from '@modelcontextprotocol/client';
import * as vscode from 'vscode';
import { readExactField } from '../../../common/exactJson.ts';
import { getFormFields } from '../../../forms/fields.ts';
import type { ElicitationRequest } from '../../../mcp/host.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { showForm } from './form.ts';
import { openInBrowser, runWithCancellationToken } from '../prompts.ts';
import { waitForUserAction } from './pendingElicitations.ts';

const { l10n } = vscode;

export async function handleElicitation(elicitation: ElicitationRequest): Promise<ElicitResult> {
  const { params, requestContext } = elicitation;
  const title = l10n.t(
    '{0} asks: {1}',
    sanitizeUiText(requestContext.server.name, 80),
    sanitizeUiText(params.message, 600),
  );
  const openLabel = params.mode === 'url' ? l10n.t('Review Link…') : l10n.t('Answer…');
  const action = await waitForUserAction(title, openLabel, requestContext.signal);
  if (action !== 'accept') return { action };
  return params.mode === 'url'
    ? handleUrlElicitation(title, params, elicitation)
    : handleFormElicitation(title, params, elicitation);
}

async function handleFormElicitation(
  title: string,
  params: ElicitRequestFormParams,
  { requestContext }: ElicitationRequest,
): Promise<ElicitResult> {
  const fields = getFormFields(readExactField(params, 'requestedSchema'));
  const values = await showForm({ purpose: 'answer', title, fields, values: {}, signal: requestContext.signal });
  if (values === undefined) return { action: 'cancel' };
  // Each value was validated against its field's schema, and elicitation schemas are flat.
  return values === 'declined'
    ? { action: 'decline' }
    : { action: 'accept', content: values as ElicitResult['content'] };
}

async function handleUrlElicitation(
  title: string,
  params: ElicitRequestURLParams,
  { requestContext, resumesCall }: ElicitationRequest,
): Promise<ElicitResult> {
  const url = new URL(params.url);
  const items = [
    {
      label: `$(link-external) ${l10n.t('Open {0}', sanitizeUiText(url.host))}`,
      detail: sanitizeUiText(url.href, 2000),
      action: 'accept',
    },
    { label: `$(close) ${l10n.t('Decline')}`, action: 'decline' },
  ] as const;
  const placeHolder = l10n.t('Open this page in your browser only if you trust the site');
  const picked = await runWithCancellationToken(requestContext.signal, (token) =>
    vscode.window.showQuickPick(items, { title, placeHolder, ignoreFocusOut: true }, token),
  );
  if (picked?.action !== 'accept') return { action: picked?.action ?? 'cancel' };
  if (!(await openInBrowser(url))) return { action: 'cancel' };
  if (!resumesCall) return { action: 'accept' };
  const message = `${sanitizeUiText(requestContext.server.name, 80)}: ${l10n.t('Continue when you have finished in the browser')}`;
  return { action: await waitForUserAction(message, l10n.t('Continue'), requestContext.signal) };
}
