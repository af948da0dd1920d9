import * as vscode from 'vscode';
import type { KeyStatus } from '../../../claude/keyCheck.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { showValidatedInput } from './validatedInput.ts';
import { type ClaudeCredentials, parseWorkspaceId } from '../../../claude/credentials.ts';

interface KeyPromptOptions {
  readonly baseUrl: string;
  readonly workspaceId: string | undefined;
  /** The server whose request needs the key, if one does. */
  readonly server: string | undefined;
  readonly signal: AbortSignal | undefined;
}

interface EnteredKey {
  readonly apiKey: string;
  readonly status: KeyStatus;
}

/** Shows a password input box until the API accepts the key or the user dismisses it. */
export function promptForKey({
  baseUrl,
  workspaceId,
  server,
  signal,
}: KeyPromptOptions): Promise<EnteredKey | undefined> {
  const host = sanitizeUiText(new URL(baseUrl).host);
  return showValidatedInput({
    title: vscode.l10n.t('Anthropic API Key'),
    prompt: server
      ? vscode.l10n.t(
          '“{0}” asks for Claude, which needs your key. The key stays in secret storage and is sent only to {1}.',
          sanitizeUiText(server, 60),
          host,
        )
      : vscode.l10n.t('The key stays in secret storage and is sent only to {0}.', host),
    placeholder: 'sk-ant-…',
    password: true,
    link: { tooltip: vscode.l10n.t('Get a Key from Anthropic'), url: 'https://platform.claude.com/settings/keys' },
    signal,
    async validate(value, closed) {
      const apiKey = value.trim().replace(/^(["'])(.*)\1$/, '$2');
      if (!/^[!-~]+$/.test(apiKey)) {
        throw new Error(vscode.l10n.t('Paste the key alone: it has no spaces or accented letters.'));
      }
      const { checkKey } = await import('../../../claude/keyCheck.ts');
      return { apiKey, status: await checkKey({ baseUrl, apiKey, workspaceId }, closed) };
    },
  });
}

/** Resolves to the new id, to `''` if the user clears a rejected one, or to `undefined` if they dismiss the box. */
export function promptForWorkspaceId(rejected: ClaudeCredentials, signal: AbortSignal): Promise<string | undefined> {
  return showValidatedInput({
    title: vscode.l10n.t('Anthropic Workspace ID'),
    prompt: rejected.workspaceId
      ? vscode.l10n.t(
          'The API did not accept this workspace ID. Copy the right one from Settings › Workspaces in the Claude Console.',
        )
      : vscode.l10n.t(
          'Your API key needs the ID of the workspace to bill. Copy it from Settings › Workspaces in the Claude Console.',
        ),
    placeholder: 'wrkspc_…',
    value: rejected.workspaceId ?? '',
    link: {
      tooltip: vscode.l10n.t('Open Workspaces in the Claude Console'),
      url: 'https://platform.claude.com/settings/workspaces',
    },
    signal,
    async validate(value, closed) {
      const workspaceId = parseWorkspaceId(value);
      if (!workspaceId && (value.trim() || !rejected.workspaceId)) {
        throw new Error(
          vscode.l10n.t('Paste the workspace’s ID alone, such as wrkspc_01AbC, not its name or the key.'),
        );
      }
      const { checkKey } = await import('../../../claude/keyCheck.ts');
      if ((await checkKey({ ...rejected, workspaceId }, closed)) === 'needsWorkspaceId') {
        throw new Error(vscode.l10n.t('The API does not accept this workspace ID with your key.'));
      }
      return workspaceId ?? '';
    },
  });
}
