import os from 'node:os';
import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { Emitter } from '../common/emitter.ts';
import type { ToolCall } from '../common/requestContext.ts';
import type { StdioConfig, ServerDefinition } from './config/definition.ts';
import { type LoadedConfig, type ConfigLocations, defineServers, readConfigs } from './config/sources.ts';
import type { ServerHost } from './host.ts';
import { ServerError } from './errors.ts';
import { ManagedServer } from './managedServer.ts';
import { BUNDLED_SERVER, type ToolCaller, type ToolRequest } from './toolCaller.ts';

export interface PoolHost extends ServerHost {
  getConfigLocations(): Omit<ConfigLocations, 'folders'>;
  /** Excludes the `--folder` arguments, which the pool adds. */
  getBundledLaunch(): Pick<StdioConfig, 'command' | 'args' | 'env'>;
}

/** Every server, by name. Each use reloads the config, so an outdated definition never runs. */
export class ServerPool implements ToolCaller {
  readonly #host: PoolHost;
  readonly #changed = new Emitter();
  readonly #configsChanged = new Emitter<readonly LoadedConfig[]>();
  readonly #bundled: ManagedServer;
  /** Servers that are no longer defined stay, unlisted, so that closing the window ends their open calls too. */
  readonly #known = new Map<string, ManagedServer>();
  #listed = new Map<string, ManagedServer>();
  #configs: readonly LoadedConfig[] = [];
  #lastRefresh: Promise<unknown> = Promise.resolve();
  #nextRefresh: Promise<void> | undefined;
  #isDisposed = false;

  /** Fires when a server is added or removed, or when its state or lists change. */
  readonly onDidChange = this.#changed.listen;
  readonly onDidChangeConfigs = this.#configsChanged.listen;

  constructor(host: PoolHost) {
    this.#host = host;
    this.#bundled = this.#createManagedServer(this.#defineBundled());
  }

  async listServers(): Promise<ManagedServer[]> {
    await this.refresh();
    return [this.#bundled, ...this.#listed.values()];
  }

  async getServer(name: string): Promise<ManagedServer> {
    if (name === BUNDLED_SERVER) this.#bundled.redefine(this.#defineBundled());
    else await this.refresh();
    if (this.#isDisposed) throw new ServerError(name, { code: 'serverStopped' });
    const server = name === BUNDLED_SERVER ? this.#bundled : this.#listed.get(name);
    if (!server) throw new ServerError(name, { code: 'unknownServer' });
    return server;
  }

  /** Concurrent callers share one config load, but never one that started before their call. */
  refresh(): Promise<void> {
    this.#nextRefresh ??= this.#lastRefresh.then(() => {
      this.#nextRefresh = undefined;
      return this.#loadConfigs();
    });
    this.#lastRefresh = Promise.allSettled([this.#nextRefresh]);
    return this.#nextRefresh;
  }

  async listTools(name: string, signal: AbortSignal): Promise<readonly Tool[]> {
    return (await this.getServer(name)).useConnection(signal, (connection) => connection.list('tools', signal));
  }

  async callTool(request: ToolRequest): Promise<CallToolResult> {
    const server = await this.getServer(request.server);
    const { tool, subject, model, keepsPartialResults } = request;
    const folders = [...new Set(request.declareLocalData(this.#getFolderPaths()))];
    const run = request.server === BUNDLED_SERVER ? request.run : undefined;
    const call: ToolCall = { tool, subject, model, keepsPartialResults, folders, run };
    request.onStart?.(call);
    return server.useConnection(request.signal, (connection) =>
      connection.callTool(request.tool, request.arguments, { ...request, call }),
    );
  }

  notifyRootsChanged(): void {
    for (const { state } of this.#known.values()) if (state.kind === 'running') state.connection.notifyRootsChanged();
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true;
    await Promise.all([this.#bundled, ...this.#known.values()].map((server) => server.stop()));
  }

  async #loadConfigs(): Promise<void> {
    this.#bundled.redefine(this.#defineBundled());
    const { folders } = this.#host.getEnvironment();
    const configs = await readConfigs({ ...this.#host.getConfigLocations(), folders }, this.#configs);
    if (configs.length === this.#configs.length && configs.every((config, index) => config === this.#configs[index]))
      return;
    this.#configs = configs;
    const before = this.#listed;
    this.#listed = new Map();
    for (const definition of defineServers(configs)) {
      const server = this.#known.get(definition.name) ?? this.#createManagedServer(definition);
      server.redefine(definition);
      this.#known.set(definition.name, server);
      this.#listed.set(definition.name, server);
    }
    for (const [name, server] of before) if (!this.#listed.has(name)) server.retire();
    this.#configsChanged.emit(configs);
    this.#changed.emit();
  }

  #createManagedServer(definition: ServerDefinition): ManagedServer {
    return new ManagedServer(definition, this.#host, () => this.#changed.emit());
  }

  #getFolderPaths(): string[] {
    return this.#host.getEnvironment().folders.map((folder) => folder.path);
  }

  #defineBundled(): ServerDefinition {
    const { command, args, env } = this.#host.getBundledLaunch();
    const folders = this.#getFolderPaths().flatMap((folder) => ['--folder', folder]);
    const launch: StdioConfig = { type: 'stdio', command, args: [...args, ...folders], env, cwd: os.tmpdir() };
    const source = { kind: 'bundled', id: 'bundled', label: BUNDLED_SERVER } as const;
    return { name: BUNDLED_SERVER, key: BUNDLED_SERVER, source, entry: { launch, disabled: false }, inputs: [] };
  }
}
