import type { ContentBlock, CreateMessageResultWithTools } from '@modelcontextprotocol/client';
import type { EventSubscriber } from '../../common/emitter.ts';
import type { ServerIdentity, RequestContext, ToolCall } from '../../common/requestContext.ts';

export interface CallResultContent {
  readonly content: readonly ContentBlock[];
  readonly structuredContent?: unknown;
  readonly isError?: boolean;
}

/** The page that shows one run of a tool, a prompt or a resource. */
export interface ResultPageHandle {
  follow(call: ToolCall): void;
  show(result: CallResultContent): void;
  fail(error: unknown): void;
}

/** What servers need from the rest of the extension. */
export interface ServerHooks {
  sample(params: unknown, requestContext: RequestContext): Promise<CreateMessageResultWithTools>;
  describeGrant(server: ServerIdentity): Promise<string | undefined>;
  readonly onDidChangeGrants: EventSubscriber<void>;
  beginResult(view: { title: string; subtitle: string; runAgain(): unknown }): ResultPageHandle;
}
