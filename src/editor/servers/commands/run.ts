import type { ContentBlock, Tool } from '@modelcontextprotocol/client';
import * as vscode from 'vscode';
import { parseExactJson, readExactField } from '../../../common/exactJson.ts';
import { isObject } from '../../../common/json.ts';
import type { CallOptions } from '../../../mcp/connection.ts';
import type { ServerPool } from '../../../mcp/pool.ts';
import { ServerError } from '../../../mcp/errors.ts';
import type { ToolRequest } from '../../../mcp/toolCaller.ts';
import { declareManualCallData } from '../../../research/localData.ts';
import { isScriptArgument } from '../../commands.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { ArgumentPrompter } from '../forms/arguments.ts';
import type { ServerHooks, CallResultContent } from '../hooks.ts';
import type { EditorHost } from '../host.ts';
import { isServerNode } from '../nodes.ts';
import { chooseServer, NEVER_ABORTED } from '../pick.ts';
import { showDelayedProgress } from '../slowProgress.ts';

const { l10n, ProgressLocation } = vscode;

type ToolRun = Pick<ToolRequest, 'server' | 'tool' | 'arguments'>;
type CallControls = Pick<ToolRequest, 'signal' | 'onStart' | 'onProgress'>;
type CallTask<Result> = (controls: CallControls) => Promise<Result>;

/** Runs tools, gets prompts and reads resources, for the user or for a script. */
export class CallRunner {
  readonly #pool: ServerPool;
  readonly #prompter: ArgumentPrompter;
  readonly #hooks: ServerHooks;
  #last: ToolRun | undefined;

  constructor(pool: ServerPool, host: EditorHost, hooks: ServerHooks) {
    this.#pool = pool;
    this.#prompter = new ArgumentPrompter(pool, host);
    this.#hooks = hooks;
  }

  async runTool(argument: unknown): Promise<unknown> {
    if (isScriptArgument(argument) && typeof argument.server === 'string' && typeof argument.tool === 'string') {
      const { server, tool } = argument;
      // JSON text can hold numbers that a JavaScript object cannot.
      const given =
        typeof argument.arguments === 'string' ? parseExactJson(argument.arguments) : (argument.arguments ?? {});
      if (!isObject(given)) throw new ServerError(server, { code: 'badToolArguments' });
      return withProgress(tool, ProgressLocation.Window, this.#createToolTask({ server, tool, arguments: given }));
    }
    const server = await chooseServer(
      this.#pool,
      argument,
      ({ definition: { entry } }) => !('launch' in entry && entry.disabled),
    );
    if (!server) return undefined;
    const { name } = server.definition;
    const tool =
      isServerNode(argument) && argument.kind === 'tools'
        ? argument.primitive
        : await pickTool(await this.#pool.listTools(name, NEVER_ABORTED));
    const values =
      tool && (await this.#prompter.promptForArguments(name, tool.name, readExactField(tool, 'inputSchema')));
    return (
      values &&
      this.#runInResultPage(name, tool.name, this.#createToolTask({ server: name, tool: tool.name, arguments: values }))
    );
  }

  /** Saves all files, restarts the server and repeats the last tool call. */
  async rerunTool(): Promise<unknown> {
    const last = this.#last;
    if (!last) return this.runTool(undefined);
    await vscode.workspace.saveAll(false);
    await (await this.#pool.getServer(last.server)).stop();
    return this.#runInResultPage(last.server, last.tool, this.#createToolTask(last));
  }

  async getPrompt(node: unknown): Promise<unknown> {
    if (!isServerNode(node) || node.kind !== 'prompts') return undefined;
    const { name, arguments: parameters = [] } = node.primitive;
    const values = await this.#prompter.promptForStrings(node.server, name, parameters);
    if (!values) return undefined;
    return this.#runInResultPage(node.server, name, async (controls) => {
      const server = await this.#pool.getServer(node.server);
      const options = beginCall(name, controls);
      const { messages } = await server.useConnection(options.signal, (connection) =>
        connection.getPrompt(name, values, options),
      );
      const roles = { user: l10n.t('User:'), assistant: l10n.t('Assistant:') };
      return {
        content: messages.flatMap(({ role, content }): ContentBlock[] => [
          { type: 'text', text: roles[role] },
          content,
        ]),
      };
    });
  }

  async readResource(node: unknown): Promise<unknown> {
    if (!isServerNode(node) || (node.kind !== 'resources' && node.kind !== 'templates')) return undefined;
    const { name } = node.primitive;
    const uri =
      node.kind === 'resources'
        ? node.primitive.uri
        : await this.#prompter.promptForUri(node.server, name, node.primitive.uriTemplate);
    if (uri === undefined) return undefined;
    return this.#runInResultPage(node.server, name, async (controls) => {
      const server = await this.#pool.getServer(node.server);
      const options = beginCall(name, controls);
      const { contents } = await server.useConnection(options.signal, (connection) =>
        connection.readResource(uri, options),
      );
      return { content: contents.map((resource) => ({ type: 'resource', resource })) };
    });
  }

  #createToolTask(run: ToolRun): CallTask<CallResultContent> {
    return (controls) => {
      this.#last = run;
      return this.#pool.callTool({
        ...run,
        ...controls,
        declareLocalData: declareManualCallData(run.server, run.arguments),
      });
    };
  }

  /** Never rejects: the result page shows the error and its actions. */
  async #runInResultPage(
    server: string,
    title: string,
    work: CallTask<CallResultContent>,
  ): Promise<CallResultContent | undefined> {
    const page = this.#hooks.beginResult({
      title,
      subtitle: server,
      runAgain: () => this.#runInResultPage(server, title, work),
    });
    try {
      const result = await withProgress(title, ProgressLocation.Notification, (controls) =>
        work({ ...controls, onStart: (call) => page.follow(call) }),
      );
      page.show(result);
      return result;
    } catch (error) {
      page.fail(error);
      return undefined;
    }
  }
}

function beginCall(name: string, { onStart, ...controls }: CallControls): CallOptions {
  const call = { tool: name, folders: [] };
  onStart?.(call);
  return { ...controls, call };
}

function withProgress<Result>(
  name: string,
  location: vscode.ProgressLocation,
  work: CallTask<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const running = work({ signal: controller.signal, onProgress: (progress) => report(progress) });
  const title = l10n.t('Running {0}', sanitizeUiText(name, 80));
  const report = showDelayedProgress({ title, location, cancel: () => controller.abort() }, running);
  return running;
}

async function pickTool(tools: readonly Tool[]): Promise<Tool | undefined> {
  const items = tools.map((tool) => ({
    label: sanitizeUiText(tool.name),
    description: tool.title && sanitizeUiText(tool.title, 80),
    detail: tool.description && sanitizeUiText(tool.description, 150),
    tool,
  }));
  const placeHolder = tools.length > 0 ? l10n.t('Pick a tool to run') : l10n.t('This server offers no tools');
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.tool;
}
