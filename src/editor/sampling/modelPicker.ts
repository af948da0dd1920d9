import * as vscode from 'vscode';
import type { ModelChoice } from '../../sampling/record.ts';
import { formatDollars } from '../format.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { getSamplingSettings, saveSetting } from '../settings.ts';
import type { LazySamplingService } from './lazyService.ts';

interface ModelItem extends vscode.QuickPickItem {
  readonly model?: string;
}

function toItem({ id, name, inputPrice, outputPrice, isPriceAssumed }: ModelChoice): ModelItem {
  const [input, output] = [formatDollars(inputPrice), formatDollars(outputPrice)];
  return {
    model: id,
    label: sanitizeUiText(name),
    description: isPriceAssumed
      ? vscode.l10n.t('Price unknown; counted at {0} in, {1} out', input, output)
      : vscode.l10n.t('{0} in, {1} out', input, output),
  };
}

/** Pins a model for one server or, without one, for all. */
export async function chooseModel(sampling: LazySamplingService, server: string | undefined): Promise<void> {
  const { model, serverModels } = getSamplingSettings();
  const current = server === undefined ? model : serverModels[server];
  const unpinned: ModelItem =
    server === undefined
      ? {
          label: vscode.l10n.t('Automatic'),
          description: vscode.l10n.t('What the server asks for, else the newest Sonnet'),
        }
      : { label: vscode.l10n.t('Same as all servers'), description: sanitizeUiText(model) };
  const items = async (): Promise<ModelItem[]> =>
    [unpinned, ...(await (await sampling.service()).listModels()).map(toItem)].map((item) => ({
      ...item,
      iconPath: new vscode.ThemeIcon((item.model ?? 'auto') === (current ?? 'auto') ? 'check' : 'blank'),
    }));
  const picked = await vscode.window.showQuickPick(items(), {
    title:
      server === undefined
        ? vscode.l10n.t('Model for All Servers')
        : vscode.l10n.t('Model for “{0}”', sanitizeUiText(server)),
    placeHolder: vscode.l10n.t('Prices are for a million tokens'),
  });
  if (!picked) return;
  if (server === undefined) return saveSetting('claude.model', picked.model);
  const others = Object.fromEntries(Object.entries(serverModels).filter(([name]) => name !== server));
  await saveSetting('claude.serverModels', picked.model === undefined ? others : { ...others, [server]: picked.model });
}
