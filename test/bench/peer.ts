// The extension that Precis is measured beside. It gives VS Code's own MCP client a server and a model, and holds
// a bare relay and the plain way to do research. All use the Claude and wiki addresses that Precis has.
import Anthropic from '@anthropic-ai/sdk';
import * as vscode from 'vscode';
import { Relay } from './relay.ts';

const MODEL = 'claude-sonnet-5-6';

function getSetting(name: string): any {
  return vscode.workspace.getConfiguration('precis').get(name);
}

function getText(parts: readonly unknown[]): string {
  return parts.map((part) => (part as vscode.LanguageModelTextPart).value).join('');
}

function createModelProvider(claude: Anthropic): vscode.LanguageModelChatProvider {
  const limits = { maxInputTokens: 1_000_000, maxOutputTokens: 8192 };
  return {
    provideLanguageModelChatInformation: () => [
      { id: MODEL, name: 'Mock', family: 'claude', version: '1', capabilities: {}, ...limits },
    ],
    async provideLanguageModelChatResponse(_model, turns, _options, progress) {
      const messages = turns.map(({ content }) => ({ role: 'user' as const, content: getText(content) }));
      for await (const event of await claude.messages.create({
        model: MODEL,
        max_tokens: 2048,
        messages,
        stream: true,
      })) {
        if (event.type === 'content_block_delta' && event.delta.type === 'text_delta') {
          progress.report(new vscode.LanguageModelTextPart(event.delta.text));
        }
      }
    },
    provideTokenCount: async () => 1,
  };
}

async function callTool(input: object): Promise<string> {
  const tool = vscode.lm.tools.find(({ name }) => /^mcp_bench.*_sample$/.test(name))!;
  return getText((await vscode.lm.invokeTool(tool.name, { input, toolInvocationToken: undefined })).content);
}

/** One search, five whole articles in turn, and one answer that is not streamed. */
async function runBaselineResearch(claude: Anthropic, topic: string): Promise<void> {
  const query = async (parameters: Record<string, string>) => {
    const search = new URLSearchParams({ action: 'query', format: 'json', formatversion: '2', ...parameters });
    return ((await (await fetch(`${getSetting('wikipedia.url')}/w/api.php?${search}`)).json()) as any).query;
  };
  const { search } = await query({ list: 'search', srsearch: topic, srlimit: '5' });
  if (search.length < 5) throw new Error(`The wiki has only ${search.length} articles on ${topic}.`);
  let content = `Summarize what these articles say about ${topic}.`;
  for (const { title } of search) {
    content += `\n\n${(await query({ prop: 'extracts', explaintext: '1', titles: title })).pages[0].extract}`;
  }
  await claude.messages.create({ model: MODEL, max_tokens: 2048, messages: [{ role: 'user', content }] });
}

/** Through the editor's `fetch`, which follows the user's proxy and certificates. */
async function generateBare({ baseURL, apiKey }: Anthropic, content: string): Promise<string> {
  const response = await fetch(`${baseURL}/v1/messages`, {
    method: 'POST',
    headers: { authorization: `Bearer ${apiKey}` },
    body: JSON.stringify({ model: MODEL, max_tokens: 2048, messages: [{ role: 'user', content }], stream: true }),
  });
  const deltas = (await response.text()).split('\n').filter((line) => line.includes('"text_delta"'));
  return deltas.map((line) => JSON.parse(line.slice('data:'.length)).delta.text).join('');
}

function registerRelay(claude: Anthropic): void {
  const server = getSetting('servers').bench;
  let relay: Relay | undefined;
  vscode.commands.registerCommand('relay.startServer', () =>
    (relay ??= new Relay(server, (prompt) => generateBare(claude, prompt))).listTools(),
  );
  vscode.commands.registerCommand('relay.callTool', (load: object) => relay!.sample(load));
  vscode.commands.registerCommand('relay.stopServer', () => relay?.stop().then(() => (relay = undefined)));
}

export function activate(): void {
  const claude = new Anthropic({ baseURL: getSetting('claude.baseUrl'), apiKey: process.env.PRECIS_BENCH_KEY });
  const { command, args } = getSetting('servers').bench;
  vscode.lm.registerLanguageModelChatProvider('peer', createModelProvider(claude));
  vscode.lm.registerMcpServerDefinitionProvider('peer', {
    provideMcpServerDefinitions: () => [new vscode.McpStdioServerDefinition('bench', command, args)],
  });
  registerRelay(claude);
  vscode.commands.registerCommand('peer.callTool', callTool);
  vscode.commands.registerCommand('peer.research', (topic: string) => runBaselineResearch(claude, topic));
}
