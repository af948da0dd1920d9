import * as vscode from 'vscode';
import { type ServerIdentity, SUPPLIED_DOCUMENTS_SCOPE } from '../../common/requestContext.ts';
import type { SamplingGrant, GrantDuration, ApprovalRequest } from '../../sampling/service.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { showNotification } from '../notifications.ts';
import { createCommandAction } from '../userMessage.ts';
import { describeGrant } from './describe.ts';
import type { LazySamplingService } from './lazyService.ts';

const MAX_PATH_LENGTH = 1000;

/** Describes the scope of a grant. `folders` are the workspace folders whose documents it covers. */
function describeScope({ server, kind, excludesCode }: SamplingGrant, folders: readonly string[]): string | undefined {
  const paths = folders.filter((folder) => folder !== SUPPLIED_DOCUMENTS_SCOPE).join(', ');
  const scopes = [
    paths &&
      (excludesCode
        ? vscode.l10n.t('Documents in {0}; asks again now that code is read', paths)
        : vscode.l10n.t('Documents and code in {0}', paths)),
    folders.includes(SUPPLIED_DOCUMENTS_SCOPE) && vscode.l10n.t('Web pages and results of research sources'),
  ];
  if (folders.length > 0) return sanitizeUiText(scopes.filter(Boolean).join(' · '), MAX_PATH_LENGTH);
  if (kind !== 'blocked' && server.directory !== undefined)
    return sanitizeUiText(vscode.l10n.t('Only in {0}', server.directory), MAX_PATH_LENGTH);
  // The scope of a legacy grant is unknown until its server is seen in the same folder.
  return kind === 'session' || server.definitionId === undefined ? undefined : vscode.l10n.t('In every folder');
}

/** Rows that would look the same, such as for two versions of one entry, end in the start of their identity. */
function buildGrantItems(grants: readonly SamplingGrant[]): (vscode.QuickPickItem & { grant: SamplingGrant })[] {
  const items = grants.map((grant) => ({
    grant,
    label: sanitizeUiText(grant.server.name),
    description: describeGrant(grant),
    detail: describeScope(grant, grant.folder === undefined ? [] : [grant.folder]),
    iconPath: new vscode.ThemeIcon(grant.kind === 'blocked' ? 'circle-slash' : 'pass'),
  }));
  const groups = Map.groupBy(items, ({ label, description, detail }) => JSON.stringify([label, description, detail]));
  for (const item of [...groups.values()].filter((group) => group.length > 1).flat())
    item.description += ` · ${vscode.l10n.t('definition {0}', sanitizeUiText(item.grant.server.identity.slice(0, 8)))}`;
  return items.toSorted((a, b) => a.label.localeCompare(b.label));
}

export async function pickGrantDuration({
  server,
  requests,
  folders,
  runOffer,
}: ApprovalRequest): Promise<GrantDuration | undefined> {
  const durations: (vscode.QuickPickItem & { duration: GrantDuration })[] = [
    {
      duration: 'run',
      label: vscode.l10n.t('This run'),
      description: runOffer
        ? vscode.l10n.t('Until this tool call ends, with no cost ceiling')
        : vscode.l10n.t('Until this tool call ends'),
    },
    {
      duration: 'session',
      label: vscode.l10n.t('This session'),
      description: vscode.l10n.t('Until this window closes'),
    },
    {
      duration: 'always',
      label: server.directory === undefined ? vscode.l10n.t('Always') : vscode.l10n.t('Always in this folder'),
      description: vscode.l10n.t('Until you revoke it or the server’s definition changes'),
      detail: describeScope({ server, kind: 'always' }, folders),
    },
  ];
  const isInRun = requests.some(({ calls }) => calls.length > 0);
  const picked = await vscode.window.showQuickPick(isInRun ? durations : durations.slice(1), {
    title: vscode.l10n.t('Allow “{0}” to sample without asking', sanitizeUiText(server.name, 60)),
    placeHolder: vscode.l10n.t('For how long? The daily budget still holds.'),
    ignoreFocusOut: true,
  });
  return picked?.duration;
}

export async function describeServerGrant(
  sampling: LazySamplingService,
  server: ServerIdentity,
): Promise<string | undefined> {
  const own = await (await sampling.service()).grants.listForServer(server);
  const strongest = own.find(({ kind }) => kind === 'always') ?? own[0];
  return strongest && describeGrant(strongest);
}

export async function manageGrants(sampling: LazySamplingService): Promise<void> {
  const { grants } = await sampling.service();
  const items = buildGrantItems(await grants.list());
  if (items.length === 0) {
    showNotification('info', {
      message: vscode.l10n.t('There are no grants: every server asks before it samples.'),
      actions: [createCommandAction(vscode.l10n.t('Block a Server'), 'precis.blockServer')],
    });
    return;
  }
  const picked = await vscode.window.showQuickPick(items, {
    title: vscode.l10n.t('Sampling Grants'),
    placeHolder: vscode.l10n.t('Select the grants to revoke and the blocks to lift'),
    canPickMany: true,
    matchOnDetail: true,
  });
  for (const { grant } of picked ?? []) await grants.revoke(grant);
}

export async function blockServer(sampling: LazySamplingService, server: ServerIdentity): Promise<void> {
  const { grants } = await sampling.service();
  await grants.block(server);
  showNotification('info', {
    message: vscode.l10n.t('“{0}” is blocked from sampling.', server.name),
    actions: [{ label: vscode.l10n.t('Undo'), run: () => grants.revoke({ server, kind: 'blocked' }) }],
  });
}
