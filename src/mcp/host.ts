import type { CreateMessageResultWithTools, ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import type { RequestContext } from '../common/requestContext.ts';
import type { WorkspaceFolderInfo, InputDefinition, TransportConfig, ServerDefinition } from './config/definition.ts';

/** Has the shape of `vscode.SecretStorage`. */
export interface SecretStore {
  keys(): PromiseLike<string[]>;
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
}

/** What a server's definition is resolved against. */
export interface HostEnvironment {
  readonly environment: Readonly<Record<string, string | undefined>>;
  readonly folders: readonly WorkspaceFolderInfo[];
  readonly isTrusted: boolean;
}

export interface ElicitationRequest {
  readonly params: ElicitRequestParams;
  readonly requestContext: RequestContext;
  /**
   * The result retries the call, so a URL elicitation should resolve only once the user has finished in the
   * browser.
   */
  readonly resumesCall: boolean;
}

/** The editor services and user prompts that the MCP client depends on. */
export interface ServerHost {
  readonly clientVersion: string;
  readonly storageDirectory: string;
  readonly secrets: SecretStore;
  readonly idleTimeoutMs?: number;
  getEnvironment(): HostEnvironment;
  /** `line` has its secrets masked. */
  log(server: string, line: string): void;
  /** Localizes `error` for the server's log. */
  formatError(error: unknown): string;
  sample(params: unknown, requestContext: RequestContext): Promise<CreateMessageResultWithTools>;
  elicit(elicitation: ElicitationRequest): Promise<ElicitResult>;
  approveStart(definition: ServerDefinition, displayConfig: TransportConfig): Promise<boolean>;
  promptForInput(server: string, input: InputDefinition, signal: AbortSignal): Promise<string | undefined>;
  /**
   * Resolves to whether the browser was opened. The authorization server redirects it to the loopback URL
   * `callback`.
   */
  openAuthorizationUrl(server: string, page: URL, callback: URL): Promise<boolean>;
  /** Shows cancellable progress until `settled` resolves. */
  showStartProgress(server: string, settled: Promise<unknown>, cancel: () => void): void;
}
