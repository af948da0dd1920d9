import * as vscode from 'vscode';
import { isObject } from '../../common/json.ts';
import type { ServerIdentity } from '../../common/requestContext.ts';
import type { RequestRecord } from '../../sampling/record.ts';
import { isNode, registerCommand } from '../commands.ts';
import { blockServer, manageGrants } from './grants.ts';
import type { ApiKeyStore } from './credentials/apiKeyStore.ts';
import { registerLogView, type RequestNode } from './logView.ts';
import { chooseModel } from './modelPicker.ts';
import type { RequestPanelManager } from './requestPanelManager.ts';
import type { LazySamplingService } from './lazyService.ts';
import { registerApprovalCommands } from './approvalView.ts';

interface SamplingDependencies {
  readonly sampling: LazySamplingService;
  readonly keys: ApiKeyStore;
  readonly requestPanels: RequestPanelManager;
  readonly pickServer: (argument: unknown) => Promise<ServerIdentity | undefined>;
}

export function registerSampling(context: vscode.ExtensionContext, dependencies: SamplingDependencies): void {
  const { sampling, keys, requestPanels, pickServer } = dependencies;
  registerApprovalCommands(context, sampling, requestPanels);
  registerLogView(context, sampling);

  registerCommand(context, 'precis.setApiKey', () => keys.setKey());
  registerCommand(context, 'precis.removeApiKey', () => keys.removeKeys());
  registerCommand(context, 'precis.manageGrants', () => manageGrants(sampling));
  registerCommand(context, 'precis.blockServer', async (argument) => {
    const server = await pickServer(argument);
    if (server) await blockServer(sampling, server);
  });
  registerCommand(context, 'precis.chooseModel', (argument) => {
    const server = isObject(argument) ? argument.server : undefined;
    return chooseModel(sampling, typeof server === 'string' ? server : undefined);
  });

  const registerRequestCommand = (id: string, run: (record: RequestRecord) => unknown): void =>
    registerCommand(context, id, (argument) => isNode<RequestNode>(argument, 'request') && run(argument.record));
  registerRequestCommand('precis.openLogEntry', (record) => requestPanels.open([record]));
  registerRequestCommand('precis.cancelRequest', async ({ id }) => (await sampling.service()).log.cancel(id));
  registerRequestCommand('precis.copyLogEntry', async (record) => {
    await vscode.env.clipboard.writeText((await sampling.service()).log.toJson(record));
    vscode.window.setStatusBarMessage(vscode.l10n.t('Copied the request as JSON'), 3000);
  });
}
