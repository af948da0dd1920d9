import * as vscode from 'vscode';
import { onAbort } from '../../common/abort.ts';
import { formatCommandLine } from '../../mcp/config/commandLine.ts';
import type { InputDefinition, TransportConfig, ServerDefinition } from '../../mcp/config/definition.ts';
import { sanitizeUiText } from '../sanitize.ts';

const { l10n } = vscode;

/** Runs `ask` with a token that is cancelled when `signal` aborts, which closes its quick pick or input box. */
export async function runWithCancellationToken<T>(
  signal: AbortSignal,
  ask: (token: vscode.CancellationToken) => Thenable<T>,
): Promise<T> {
  const source = new vscode.CancellationTokenSource();
  const stopListening = onAbort(signal, () => source.cancel());
  try {
    return await ask(source.token);
  } finally {
    stopListening();
    source.dispose();
  }
}

/** Uses a modal dialog, because a notification would truncate a long command. */
export async function approveStart(
  { name, source }: ServerDefinition,
  displayConfig: TransportConfig,
): Promise<boolean> {
  const start = l10n.t('Start Server');
  const message = l10n.t('Start the MCP server “{0}” that this workspace defines?', sanitizeUiText(name, 80));
  const detail = [...describeLaunch(displayConfig), l10n.t('Defined in: {0}', formatCommandLine([source.id]))].join(
    '\n\n',
  );
  return (await vscode.window.showWarningMessage(message, { modal: true, detail }, start)) === start;
}

function describeLaunch(launch: TransportConfig): string[] {
  const formatPairs = (pairs: Readonly<Record<string, string | null>>): string =>
    Object.entries(pairs)
      .map(([name, value]) => formatCommandLine([`${name}=${value ?? ''}`]))
      .join('\n');
  if (launch.type === 'stdio') {
    const env = formatPairs(launch.env);
    return [
      l10n.t('It runs this command with your permissions:'),
      formatCommandLine([launch.command, ...launch.args]),
      l10n.t('Working directory: {0}', formatCommandLine([launch.cwd ?? ''])),
      ...(env ? [`${l10n.t('With this environment:')}\n${env}`] : []),
    ];
  }
  const sent = [formatPairs(launch.headers), formatPairs(launch.oauth)].filter(Boolean).join('\n');
  return [
    l10n.t('It connects to this URL:'),
    formatCommandLine([launch.url]),
    ...(sent ? [`${l10n.t('It sends:')}\n${sent}`] : []),
  ];
}

export function promptForInput(
  server: string,
  input: InputDefinition,
  signal: AbortSignal,
): Promise<string | undefined> {
  const title = l10n.t('{0} needs “{1}”', sanitizeUiText(server, 80), sanitizeUiText(input.id, 80));
  const prompt = sanitizeUiText(input.description ?? input.id);
  return runWithCancellationToken(signal, async (token) => {
    if (input.type !== 'pickString') {
      const options = { title, prompt, value: input.default, password: input.password, ignoreFocusOut: true };
      return vscode.window.showInputBox(options, token);
    }
    const items = input.options
      .toSorted((a, b) => Number(b.value === input.default) - Number(a.value === input.default))
      .map(({ label, value }) => ({
        label: sanitizeUiText(label),
        description: label === value ? '' : sanitizeUiText(value),
        value,
      }));
    return (await vscode.window.showQuickPick(items, { title, placeHolder: prompt, ignoreFocusOut: true }, token))
      ?.value;
  });
}

/** `Uri.parse` would re-encode the query, which breaks signed URLs. `openExternal` also accepts a string. */
export async function openInBrowser(url: URL): Promise<boolean> {
  return vscode.env.openExternal(url.href as unknown as vscode.Uri);
}

export async function openAuthorizationUrl(server: string, url: URL, callback: URL): Promise<boolean> {
  const signIn = l10n.t('Sign In');
  const message = l10n.t('The MCP server “{0}” asks you to sign in.', sanitizeUiText(server, 80));
  const detail = l10n.t('Your browser will open {0}.', url.origin);
  if ((await vscode.window.showInformationMessage(message, { modal: true, detail }, signIn)) !== signIn) return false;
  // In a remote window this forwards the callback port, so that the redirect reaches it.
  await vscode.env.asExternalUri(vscode.Uri.parse(callback.href));
  return openInBrowser(url);
}
