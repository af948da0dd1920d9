import type * as vscode from 'vscode';
import type { ManagedServer } from '../../../mcp/managedServer.ts';
import { collectDocuments } from '../../../research/collection/collector.ts';
import { fetchPage } from '../../../research/collection/pageFetcher.ts';
import { searchToolSource, type ToolSourceHost } from '../../../research/collection/toolSource.ts';
import type { DocumentCollector } from '../../../research/documentCollector.ts';
import { localizeError } from '../../notifications.ts';
import type { ServersApi } from '../../servers/index.ts';
import { getSetting } from '../../settings.ts';
import { getUserEntries } from '../../userSettings.ts';
import { approveSourceServer } from './serverApproval.ts';

export function createDocumentCollector(context: vscode.ExtensionContext, servers: ServersApi): DocumentCollector {
  const getServer = async (name: string): Promise<ManagedServer> => (await servers.getPool()).getServer(name);
  const host: ToolSourceHost = {
    listTools: (server, signal) => servers.listTools(server, signal),
    callTool: (request) => servers.callTool(request),
    readResource: async (server, uri, signal) =>
      (await getServer(server)).useConnection(signal, (connection) =>
        connection.readResource(uri, { signal, call: { tool: uri, folders: [] } }),
      ),
    getSourceEntry: (source) => getUserEntries('precis.research.sources')[source],
    approveServer: async (source, server) =>
      approveSourceServer(context.workspaceState, source, (await getServer(server)).definition),
  };
  return (request, signal) =>
    collectDocuments(
      {
        wikiUrl: getSetting('wikipedia.url'),
        fetchPage,
        searchSource: (source, query) => searchToolSource(host, source, query, signal),
        formatError: (error) => localizeError(error).message,
      },
      request,
      signal,
    );
}
