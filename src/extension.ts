import path from 'node:path';
import type * as vscode from 'vscode';
import { registerServerSharing } from './editor/chat/serverSharing.ts';
import { registerChatTools } from './editor/chat/tools.ts';
import { ResultPanels } from './editor/pages/resultPanel.ts';
import { registerResearch, type ResearchServices } from './editor/research/index.ts';
import { ReportPanels } from './editor/research/reportPanels.ts';
import { SamplingNotifier } from './editor/sampling/notifier.ts';
import { describeServerGrant } from './editor/sampling/grants.ts';
import { registerSampling } from './editor/sampling/index.ts';
import { ApiKeyStore } from './editor/sampling/credentials/apiKeyStore.ts';
import { RequestPanelManager } from './editor/sampling/requestPanelManager.ts';
import { LazySamplingService } from './editor/sampling/lazyService.ts';
import { registerServers } from './editor/servers/index.ts';
import { registerTour } from './editor/tour.ts';
import { ReportStore } from './research/reportStore.ts';
import { ReportSearch } from './research/reportSearch.ts';

let stopResearch: (() => Promise<void>) | undefined;
let stopServers: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const keys = new ApiKeyStore(context);
  const sampling = new LazySamplingService(context, keys);
  const alerts = new SamplingNotifier(context, sampling);
  const resultPanels = new ResultPanels(context, sampling);

  const servers = registerServers(context, {
    sample: async (params, origin) => (await sampling.service()).createMessage(params, origin),
    describeGrant: (server) => describeServerGrant(sampling, server),
    onDidChangeGrants: sampling.onDidChangeGrants,
    beginResult: (view) => resultPanels.begin(view),
  });
  stopServers = () => servers.dispose();

  registerSampling(context, {
    sampling,
    keys,
    requestPanels: new RequestPanelManager(context, sampling),
    pickServer: (argument) => servers.pickServer(argument),
  });

  const store = new ReportStore(path.join(context.globalStorageUri.fsPath, 'reports'));
  const research: ResearchServices = {
    store,
    search: new ReportSearch(store),
    reportPanels: new ReportPanels({ context, store, sampling, alerts }, servers),
  };
  stopResearch = () => research.reportPanels.stopRuns();
  registerResearch(context, research, servers);
  registerChatTools(context, research);
  registerServerSharing(context);
  registerTour(context);
}

export async function deactivate(): Promise<void> {
  await stopResearch?.();
  await stopServers?.();
}
