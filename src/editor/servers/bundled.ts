import type * as vscode from 'vscode';
import { getIndexDirectory } from '../research/workspace.ts';
import { getSetting } from '../settings.ts';
import { getUserValue } from '../userSettings.ts';

/** The editor's proxy settings do not apply to child processes, so they are passed as environment variables. */
export function getNetworkEnvironment(): Record<string, string> {
  // A workspace must not choose where a server's traffic goes.
  const proxy = getUserValue('http.proxy');
  const exceptions = getUserValue('http.noProxy');
  const noProxy = Array.isArray(exceptions) ? exceptions.join(',') : '';
  return {
    ...(typeof proxy === 'string' &&
      proxy !== '' && { HTTPS_PROXY: proxy, HTTP_PROXY: proxy, https_proxy: proxy, http_proxy: proxy }),
    ...(noProxy !== '' && { NO_PROXY: noProxy, no_proxy: noProxy }),
    ...(getUserValue('http.systemCertificates') !== false && { NODE_USE_SYSTEM_CA: '1' }),
  };
}

/** Runs the research server on the editor's own Node, so that users need none. It is given no folders. */
export function createBundledLaunch(context: vscode.ExtensionContext): {
  command: string;
  args: string[];
  env: Record<string, string>;
} {
  return {
    command: process.execPath,
    args: [context.asAbsolutePath('dist/server.js'), '--cache-dir', getIndexDirectory(context)],
    env: {
      ...getNetworkEnvironment(),
      ELECTRON_RUN_AS_NODE: '1',
      PRECIS_WIKI_URL: getSetting('wikipedia.url'),
      PRECIS_WIKI_CONTACT: getSetting('wikipedia.contact'),
    },
  };
}
