import path from 'node:path';
import {
  CLIENT_CAPABILITIES_META_KEY,
  McpServer,
  type ClientCapabilities,
  type McpServerFactory,
} from '@modelcontextprotocol/server';
import { homepage, version } from '../../package.json';
import { registerReadingTools } from './tools/readingTools.ts';
import { registerReportTools } from './tools/reportTools.ts';
import type { ToolSession } from './tools/runWorkflow.ts';
import { WikiSource } from './sources/wiki/wikiSource.ts';
import { WorkspaceSource } from './sources/workspace/workspaceSource.ts';

export interface ServerOptions {
  readonly wikiUrl?: string;
  readonly contact?: string;
  readonly folders: readonly string[];
  /** Where the workspace index is stored. Without it nothing is written. */
  readonly cacheDirectory?: string;
}

/** Wikimedia's policy requires "Name/version (contact)". A header value must be printable ASCII. */
function formatUserAgent(contact: string): string {
  return `Precis/${version} (${contact.toWellFormed().replace(/[^ -~]+/g, encodeURIComponent)})`;
}

/** Creates one server per connection. All share the source providers, with their caches and rate limits. */
export function createServerFactory({ wikiUrl, contact, folders, cacheDirectory }: ServerOptions): McpServerFactory {
  const urlTemplate = wikiUrl?.trim() || 'https://{lang}.wikipedia.org';
  const wiki = new WikiSource(urlTemplate, formatUserAgent(contact?.trim() || homepage));
  const sources = {
    wikipedia: wiki,
    wikiUrl: urlTemplate,
    workspace: new WorkspaceSource(folders, cacheDirectory),
    folders: folders.map((folder) => path.resolve(folder)),
  };

  return ({ era }) => {
    const server = new McpServer({ name: 'precis-research', title: 'Precis research', version });
    const session: ToolSession = {
      sources,
      isModernEra: era === 'modern',
      getClientCapabilities({ mcpReq }) {
        const envelope: { [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities } = mcpReq.envelope ?? {};
        return envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
      },
    };
    registerReportTools(server, session);
    registerReadingTools(server, wiki, session);
    return server;
  };
}
