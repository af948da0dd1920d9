// Config entries for the servers that tests launch.
import path from 'node:path';
import { quoteNumbers } from '../../../src/mcp/config/numbers.ts';
import { projectRoot } from '../tools.ts';

function createNodeEntry(file: string, env: Record<string, unknown>, ...args: string[]) {
  // An unquoted number in settings is rejected unless a settings file gives its digits.
  return quoteNumbers({ command: process.execPath, args: [path.resolve(import.meta.dirname, file), ...args], env });
}

export const createScriptedEntry = (env = {}, faults = {}) =>
  createNodeEntry('scripted.mjs', { FAULTS: JSON.stringify(faults), ...env });
export const createModernEntry = (env = {}) => createNodeEntry('modern.mjs', env);
export const createEverythingEntry = () =>
  createNodeEntry(
    path.join(projectRoot, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'),
    {},
    'stdio',
  );
export const createReportServerEntry = (report) =>
  createNodeEntry('reportServer.mjs', { REPORT: JSON.stringify(report) });
