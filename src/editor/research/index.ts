import * as vscode from 'vscode';
import { memoize } from '../../common/scheduling.ts';
import type { SavedReport } from '../../report/schema.ts';
import type { ReportStore } from '../../research/reportStore.ts';
import { getResearchRequest, type ResearchRequest } from '../../research/request.ts';
import type { ReportSearch } from '../../research/reportSearch.ts';
import { isNode, isScriptArgument, registerCommand } from '../commands.ts';
import { runAndShowErrors } from '../notifications.ts';
import type { ServersApi } from '../servers/index.ts';
import { registerSavedPassages } from './citations/savedPassages.ts';
import { confirmExternalAccess } from './collection/confirmation.ts';
import { copyReport, deleteReport, exportReport, renameReport, type ReportNode } from './reportActions.ts';
import type { ReportPanels } from './reportPanels.ts';
import { registerReportsView } from './reportsView.ts';
import { showReportSearch } from './searchPicker.ts';
import { SummaryView } from './summaryView.ts';
import { createDefaultRequest, parseEditorRequest, promptForTopic } from './topicInput.ts';
import { deleteIndex, toIncludePattern } from './workspace.ts';

/** Keeps purging and indexing out of the list's first render. */
const MAINTENANCE_DELAY_MS = 200;

export interface ResearchServices {
  readonly store: ReportStore;
  readonly search: ReportSearch;
  readonly reportPanels: ReportPanels;
}

export function registerResearch(
  context: vscode.ExtensionContext,
  { store, search, reportPanels }: ResearchServices,
  servers: ServersApi,
): void {
  const summary = new SummaryView(context, store);
  const runMaintenance = (): void => runAndShowErrors(() => store.purgeDeleted().then(() => search.updateIndex()));
  registerReportsView(context, store, {
    onSelect: (id) => summary.show(id),
    onRender: memoize(() => setTimeout(runMaintenance, MAINTENANCE_DELAY_MS)),
  });

  const research = async (request: ResearchRequest): Promise<SavedReport> =>
    (await reportPanels.research(request)).report;
  const askAndResearch = async (suggestion: ResearchRequest): Promise<SavedReport | undefined> => {
    const pendingRequest = promptForTopic(suggestion, context.workspaceState);
    reportPanels.warmUp();
    const request = await pendingRequest;
    return request && research(request);
  };
  registerCommand(context, 'precis.research', async (argument) => {
    if (!isScriptArgument(argument)) return askAndResearch(createDefaultRequest(context.workspaceState));
    const request = parseEditorRequest(argument);
    await confirmExternalAccess(request, 'script');
    return research(request);
  });
  registerCommand(context, 'precis.addResearchSource', async (argument) => {
    const { addResearchSource } = await import('./collection/addSource.ts');
    return addResearchSource(context, await servers.getPool(), argument);
  });
  // The Explorer passes the clicked item, then the whole selection.
  registerCommand(context, 'precis.researchFiles', async (clicked, selection) => {
    const uris = [Array.isArray(selection) && selection.length > 0 ? selection : clicked]
      .flat()
      .filter((each) => each instanceof vscode.Uri);
    if (uris.length === 0) return undefined;
    const include = await Promise.all(uris.map(toIncludePattern));
    return askAndResearch({ ...createDefaultRequest(context.workspaceState), source: 'workspace', include });
  });
  registerCommand(context, 'precis.deleteIndex', () => deleteIndex(context));
  registerSavedPassages(context);
  registerCommand(context, 'precis.searchReports', async () => {
    const id = await showReportSearch(search);
    if (id === undefined) return;
    summary.show(id);
    await reportPanels.open(id);
  });

  const registerNodeCommand = (command: string, run: (node: ReportNode) => unknown): void =>
    registerCommand(context, command, (argument) => isNode<ReportNode>(argument, 'report') && run(argument));
  registerNodeCommand('precis.openReport', ({ id }) => reportPanels.open(id));
  registerNodeCommand('precis.pinReport', ({ id }) => store.setPinned(id, true));
  registerNodeCommand('precis.unpinReport', ({ id }) => store.setPinned(id, false));

  const registerReportCommand = (command: string, run: (report: SavedReport) => unknown): void =>
    registerNodeCommand(command, async ({ id, report }) => run(report ?? (await store.read(id))));
  registerReportCommand('precis.copyReport', copyReport);
  registerReportCommand('precis.exportReport', exportReport);
  registerReportCommand('precis.renameReport', (report) => renameReport(store, report));
  registerReportCommand('precis.deleteReport', (report) => deleteReport(store, report));
  registerReportCommand('precis.researchAgain', (report) => askAndResearch(getResearchRequest(report)));
}
