import type { CreateMessageResultWithTools } from '@modelcontextprotocol/client';
import type { EventSubscriber } from '../common/emitter.ts';
import type { ServerIdentity, RequestContext, DeclaredStep } from '../common/requestContext.ts';
import type { SamplingErrorDetails } from './errors.ts';
import type { ReviewEdits } from './prompt.ts';
import type { ModelChoice, RequestRecord } from './record.ts';

export interface SamplingSettings {
  /** `auto`, or a model id for all servers. */
  readonly model: string;
  /** Server name to model id. */
  readonly serverModels: Readonly<Record<string, string>>;
  /** Lets a server's `modelPreferences` select the provider's most expensive models. */
  readonly allowExpensiveModels: boolean;
  readonly dailyBudget: number;
  readonly requestsPerMinute: number;
  readonly maxTokens: number;
  readonly maxInFlight: number;
  readonly maxToolTurns: number;
}

export type GrantDuration = 'run' | 'session' | 'always';

export type ApprovalDecision =
  | { readonly verdict: 'allow'; readonly grant?: GrantDuration }
  | { readonly verdict: 'deny' };

/** What Allow covers for a declared run: these steps and models, within one tool call. */
export interface RunOffer {
  readonly steps: readonly Omit<DeclaredStep, 'requests'>[];
  /** The models of `steps`, and that of the pending request. */
  readonly models: readonly ModelChoice[];
  readonly maxRequests: number;
  /** In US dollars, for all requests and their retries. */
  readonly maxCost: number;
  /** Set if the run has used up an earlier offer: its cost so far, which `maxCost` excludes. */
  readonly spentCost?: number;
}

/**
 * A pending approval: a batch of requests before they are sent, or one response before the server receives it.
 * No request joins the batch once it is listed.
 */
export interface ApprovalRequest {
  readonly id: string;
  readonly stage: 'prompt' | 'answer';
  readonly server: ServerIdentity;
  readonly requests: readonly RequestRecord[];
  /** The workspace folders whose documents the prompts may contain. */
  readonly folders: readonly string[];
  /** If set, Allow covers the rest of the run too. A review removes it. */
  readonly runOffer?: RunOffer;
  /** Whether the user reviews each response before the server receives it. */
  readonly reviewAnswer: boolean;
  /** The errors of edits that could not be applied. Approval is rejected while there are any. */
  readonly editErrors: readonly SamplingErrorDetails[];
}

export interface ApprovalQueue {
  /** Oldest first. */
  list(): readonly ApprovalRequest[];
  readonly onDidChange: EventSubscriber<void>;
  /** Marks the approval as under review, so that a grant from another approval no longer resolves it. */
  review(approvalId: string, reviewAnswer: boolean): void;
  /** Applies `edits` to a pending request or its response. Invalid edits reject, and change nothing. */
  revise(requestId: string, edits: ReviewEdits): Promise<void>;
  /** Does nothing if `approvalId` is no longer pending. A grant also resolves the other approvals that it covers. */
  decide(approvalId: string, decision: ApprovalDecision): Promise<void>;
}

export interface SamplingGrant {
  readonly server: ServerIdentity;
  readonly kind: 'session' | 'always' | 'blocked';
  /** Set when the grant is for this folder's documents. */
  readonly folder?: string;
  /** A stored folder grant from when no code was read. It is listed and can be revoked, but approves nothing. */
  readonly excludesCode?: boolean;
}

export interface GrantManager {
  /** Includes the grants that other windows have stored. */
  list(): Promise<readonly SamplingGrant[]>;
  /** The block or the grants that apply to `server` in this window. */
  listForServer(server: ServerIdentity): Promise<readonly SamplingGrant[]>;
  readonly onDidChange: EventSubscriber<void>;
  revoke(grant: SamplingGrant): Promise<void>;
  /** Also aborts the server's open requests. */
  block(server: ServerIdentity): Promise<void>;
}

export interface RequestLog {
  /** Newest first, and bounded. */
  list(): readonly RequestRecord[];

  /** Fires for every change of every record, including each text delta. */
  readonly onDidChange: EventSubscriber<RequestRecord>;
  /** Serializes `record` in the Copy as JSON format. */
  toJson(record: RequestRecord): string;
  /** Aborts an open request at any stage. */
  cancel(id: string): void;
}

export interface ServerSpending {
  readonly server: string;
  readonly requests: number;
  readonly cost: number;
  readonly isEstimate: boolean;
}

export interface SamplingService {
  /** Handles `sampling/createMessage`. Rejects with a `SamplingError`, whose `code` is the JSON-RPC error code. */
  createMessage(params: unknown, context: RequestContext): Promise<CreateMessageResultWithTools>;
  readonly approvals: ApprovalQueue;
  readonly grants: GrantManager;
  readonly log: RequestLog;
  /** By server, over all windows. */
  getSpendingToday(): Promise<readonly ServerSpending[]>;
  /** The selectable models, newest first. Never prompts for an API key. */
  listModels(): Promise<readonly ModelChoice[]>;
  /** Aborts all open requests. */
  dispose(): void;
}
