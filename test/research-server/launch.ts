import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { buildSync } from 'esbuild';
import { buildParserWorker } from '../../scripts/parserWorker.ts';
import { projectRoot } from '../support/tools.ts';

export const ERAS = ['modern', 'legacy'];

export function createTempDirectory() {
  const directory = mkdtempSync(path.join(tmpdir(), 'precis-server-'));
  return { directory, remove: () => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }) };
}

/** The server as it ships: one file, away from any node_modules. */
export function bundleServer({ hasParserWorker = false } = {}) {
  const { directory, remove } = createTempDirectory();
  const file = path.join(directory, 'server.js');
  const entryPoints = [path.join(projectRoot, 'src/research-server/main.ts')];
  // Only PDF, Word and HTML need the worker, which is slow to bundle.
  const define = hasParserWorker ? buildParserWorker(1).define : { 'import.meta.url': '""' };
  buildSync({ entryPoints, outfile: file, bundle: true, platform: 'node', mainFields: ['module', 'main'], define });
  return { file, remove };
}

export const createTextResult = (text: string, stopReason = 'endTurn') => ({
  role: 'assistant',
  model: 'mock',
  stopReason,
  content: { type: 'text', text },
});

export const getPromptText = (request): string => request.messages.at(-1).content.text;

export interface ClientOptions {
  era?: string;
  /** Answers sampling requests. Without it the client offers no sampling. */
  model?: (request, signal: AbortSignal) => unknown;
  user?: (question) => unknown;
  /** The client offers tools in sampling. */
  hasTools?: boolean;
}

/** A real SDK client that records what the server sends it. */
export async function connectClient(transport, { era = 'modern', model, user, hasTools }: ClientOptions) {
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: {
        ...(model && { sampling: hasTools ? { tools: {} } : {} }),
        ...(user && { elicitation: { form: {} } }),
      },
      ...(era === 'modern' && { versionNegotiation: { mode: 'auto' } }),
    },
  );
  const sampled: any[] = [];
  const progress: any[] = [];
  if (model) {
    client.setRequestHandler('sampling/createMessage', async ({ params }, context): Promise<any> => {
      // In the modern era, the SDK passes `_meta` only in the context.
      const request = { ...params, _meta: context.mcpReq._meta };
      sampled.push(request);
      return model(request, context.mcpReq.signal);
    });
  }
  if (user) client.setRequestHandler('elicitation/create', async ({ params }): Promise<any> => user(params));
  await client.connect(transport);

  async function call(name: string, input: Record<string, unknown>, options = {}) {
    const onprogress = (update) => progress.push(update);
    const result: any = await client.callTool({ name, arguments: input }, { onprogress, ...options });
    const errorDetails = result._meta?.['precis/problem'];
    return { report: result.structuredContent, text: result.content[0].text, isError: result.isError, errorDetails };
  }
  const research = (topic: string, rest = {}, options = {}) =>
    call('research_and_summarize', { topic, ...rest }, options);
  return { client, sampled, progress, call, research, close: () => client.close() };
}

// The SDK launches a server twice to learn its era, unless the transport is a subclass.
class SingleLaunchTransport extends StdioClientTransport {}

export function launchServer(
  file: string,
  wikiUrl: string,
  options: ClientOptions & { env?: object; args?: string[] } = {},
) {
  const env = { PRECIS_WIKI_URL: wikiUrl, ...options.env };
  return connectClient(
    new SingleLaunchTransport({ command: process.execPath, args: [file, ...(options.args ?? [])], env }),
    options,
  );
}
