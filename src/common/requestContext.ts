/** A server's identity for approval and accounting. */
export interface ServerIdentity {
  readonly name: string;
  /** A digest of the exact launch, working directory included, or of the URL. The default for the two ids below. */
  readonly identity: string;
  /** What blocks are tied to: the server's entry, which is the same in every folder and window. */
  readonly definitionId?: string;
  /** What grants are tied to: `identity`, without the working directory if that cannot change the program. */
  readonly grantId?: string;
  /** Set when the open folder can change which program runs. Grants then hold in this directory alone. */
  readonly directory?: string;
  /** A local server from the user's own config, so `name` means the same server in every folder. */
  readonly hasGlobalName?: boolean;
}

/** Stands in `ToolCall.folders` for the documents that the client supplies, which may be as private as a folder's. */
export const SUPPLIED_DOCUMENTS_SCOPE = 'precis:documents';

/** The bounds of one sampling request that a run may send. */
export interface DeclaredRequest {
  readonly maxTokens: number;
  readonly maxPromptBytes: number;
  readonly modelPreferences?: object;
}

export interface DeclaredStep {
  readonly name: string;
  /** The maximum number of texts that the step writes, and of further searches for each. */
  readonly maxCount: number;
  readonly maxSearches: number;
  readonly requests: readonly DeclaredRequest[];
}

/** The sampling that a tool call will do, so that one approval can cover all of it. */
export interface RunDeclaration {
  readonly steps: readonly DeclaredStep[];
  /** The kinds of source that its prompts quote, such as `wikipedia`. */
  readonly sources: readonly string[];
}

/** One tool call. It is compared by reference: a run's grant or denial lives as long as the object. */
export interface ToolCall {
  readonly tool: string;
  /** What the user knows the call by, such as a research topic. It never comes from the server. */
  readonly subject?: string;
  /** The local folders whose documents this call may put in a prompt. Each needs its own grant. */
  readonly folders: readonly string[];
  /** The id of the model that the user chose for this call. It overrides any pin, and never comes from the server. */
  readonly model?: string;
  /** The caller saves each answer itself, so part of a round has value even if the round fails. */
  readonly keepsPartialResults?: boolean;
  /** Declared by the caller, for the bundled server only. It never comes from the server. */
  readonly run?: RunDeclaration;
}

/** The sampling requests of one `input_required` result. The server gets all their answers or none. Compared by reference. */
export interface InputRound {
  readonly requestCount: number;
}

/** The server and the tool calls that a server-to-client request belongs to. */
export interface RequestContext {
  readonly server: ServerIdentity;
  /**
   * The modern era names exactly one call. The legacy era names none, so this is every call
   * that was open on the connection; it is empty for a request made outside any call.
   */
  readonly calls: readonly ToolCall[];
  /** Aborts when the server cancels the request or exits, or when the calls are cancelled. */
  readonly signal: AbortSignal;
  /** Set in the modern era only. */
  readonly round?: InputRound;
}

/** The call with a declared run that a request belongs to. A legacy-era request with several open calls has none. */
export function getRunCall({ calls }: Pick<RequestContext, 'calls'>): ToolCall | undefined {
  return calls.length === 1 && calls[0]?.run ? calls[0] : undefined;
}
