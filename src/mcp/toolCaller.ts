import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import type { RunDeclaration, ToolCall } from '../common/requestContext.ts';

/** The name under which the bundled research server is listed and called. */
export const BUNDLED_SERVER = 'precis';

export interface ToolProgress {
  readonly progress: number;
  readonly total?: number | undefined;
  readonly message?: string | undefined;
  readonly _meta?: Readonly<Record<string, unknown>> | undefined;
}

/** Returns the local directories whose documents a call may put in a prompt, given the open workspace folders. */
export type LocalDataDeclaration = (openFolders: readonly string[]) => readonly string[];

export const NO_LOCAL_DATA: LocalDataDeclaration = () => [];

export interface ToolRequest {
  readonly server: string;
  readonly tool: string;
  readonly arguments: Readonly<Record<string, unknown>>;
  /** Each declared directory needs its own sampling grant. It is never inferred from `arguments`. */
  readonly declareLocalData: LocalDataDeclaration;
  readonly subject?: string;
  /** The id of the model that the user chose for this call's sampling requests. */
  readonly model?: string;
  /** See `ToolCall.keepsPartialResults`. */
  readonly keepsPartialResults?: boolean;
  /** See `ToolCall.run`. It is ignored for any server but the bundled one. */
  readonly run?: RunDeclaration;
  readonly signal: AbortSignal;
  /** In the legacy era, serializes such calls, so that each sampling request can be attributed to one. */
  readonly exclusive?: boolean;
  /** Receives the call before anything is sent. Its sampling requests list it in `RequestContext.calls`. */
  readonly onStart?: (call: ToolCall) => void;
  readonly onProgress?: (progress: ToolProgress) => void;
}

/** Both methods start the server if necessary, and reject with a `CodedError`. */
export interface ToolCaller {
  listTools(server: string, signal: AbortSignal): Promise<readonly Tool[]>;
  /**
   * In the modern era a failed sampling request rejects the call with that same error, once the
   * round's other requests have ended. An abort rejects with the signal's reason.
   */
  callTool(request: ToolRequest): Promise<CallToolResult>;
}
