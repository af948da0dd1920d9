import type { ConfigErrorDetails } from '../errors.ts';

export interface WorkspaceFolderInfo {
  readonly name: string;
  readonly path: string;
}

/** Where servers are defined. */
export interface ConfigSource {
  readonly kind: 'bundled' | 'settings' | 'user' | 'workspace';
  /** The file's path, or a constant for a source without a file. It feeds stored digests. */
  readonly id: string;
  /** Disambiguates two servers with the same name. */
  readonly label: string;
  readonly folder?: WorkspaceFolderInfo;
}

export interface SourceSpan {
  readonly offset: number;
  readonly length: number;
}

export interface StdioConfig {
  readonly type: 'stdio';
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd?: string | undefined;
  /** Null removes an inherited variable. */
  readonly env: Readonly<Record<string, string | null>>;
  readonly envFile?: string | undefined;
}

export const OAUTH_KEYS = [
  'clientId',
  'clientSecret',
  'clientMetadataUrl',
  'callbackPort',
  'issuer',
  'scope',
  'grant',
  'privateKey',
  'algorithm',
  'idpTokenUrl',
  'idpClientId',
  'idToken',
] as const;

export type OAuthOptions = Readonly<Partial<Record<(typeof OAUTH_KEYS)[number], string>>>;

export interface HttpConfig {
  /** `http` falls back to SSE. */
  readonly type: 'http' | 'sse';
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly oauth: OAuthOptions;
}

/** How to spawn or connect to a server. Variables are unexpanded in a definition, and expanded once it is resolved. */
export type TransportConfig = StdioConfig | HttpConfig;

export interface InputDefinition {
  readonly id: string;
  readonly type: string;
  readonly description?: string | undefined;
  readonly default?: string | undefined;
  readonly password: boolean;
  readonly options: readonly { readonly label: string; readonly value: string }[];
}

export type ServerEntry =
  | { readonly launch: TransportConfig; readonly disabled: boolean }
  | { readonly configError: ConfigErrorDetails };

export interface ServerDefinition {
  /** Unique among all servers. Equals `key`, unless an earlier source uses that name. */
  readonly name: string;
  /** The name in its source. */
  readonly key: string;
  readonly source: ConfigSource;
  readonly entry: ServerEntry;
  /** The source's inputs that this entry mentions. */
  readonly inputs: readonly InputDefinition[];
}
