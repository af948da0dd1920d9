import {
  inputRequired,
  type CallToolResult,
  type ClientCapabilities,
  type InputRequiredResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { getErrorMessage } from '../../common/errors.ts';
import { PROGRESS_KEY, type ResearchProgress } from '../../report/protocol.ts';
import { selectSource, type ServerSources, type SourceArguments } from '../sources/sourceSelection.ts';
import { resumeWorkflow, type ResearchInput } from '../workflow/workflow.ts';
import {
  workflowStateSchema,
  type InputResponses,
  type InputRequiredStep,
  type WorkflowContext,
  type WorkflowState,
  type WorkflowStep,
} from '../workflow/state.ts';
import { createReportResult } from './results.ts';

export interface ToolSession {
  readonly sources: ServerSources;
  readonly isModernEra: boolean;
  getClientCapabilities(context: ServerContext): ClientCapabilities | undefined;
}

/** A sampling request can wait a long time for the user's approval. */
const RESPONSE_TIMEOUT_MS = 24 * 3600_000;

function formatProgress(progress: ResearchProgress): string {
  if (progress.stage === 'indexing') return `Indexing ${progress.done} of ${progress.total} files`;
  if (progress.stage === 'reading') return `Reading ${progress.titles.join(', ')}`;
  if (progress.stage === 'modelSearch') return `Searching for ${progress.query}`;
  return progress.stage === 'searching' ? 'Searching' : 'Writing';
}

function createWorkflowContext(session: ToolSession, context: ServerContext, args: SourceArguments): WorkflowContext {
  const { signal, notify, _meta } = context.mcpReq;
  const { sampling, elicitation } = session.getClientCapabilities(context) ?? {};
  const progressToken = _meta?.progressToken;
  let count = 0;
  return {
    source: selectSource(session.sources, args),
    canSample: sampling !== undefined,
    canUseTools: sampling?.tools !== undefined,
    canElicit: elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined),
    signal,
    reportProgress(progress) {
      if (progressToken === undefined) return;
      const params = {
        progressToken,
        progress: ++count,
        message: formatProgress(progress),
        _meta: { [PROGRESS_KEY]: progress },
      };
      // A disconnect is detected through `signal`.
      notify({ method: 'notifications/progress', params }).catch(() => {});
    },
  };
}

/** Replaces the SDK's legacy-era shim, which discards every response of a step if one request fails. */
async function sendLegacyRequests(
  { mcpReq }: ServerContext,
  { requests, isOptional }: InputRequiredStep,
): Promise<InputResponses> {
  const options = { signal: mcpReq.signal, timeout: RESPONSE_TIMEOUT_MS };
  const results = await Promise.allSettled(
    Object.entries(requests).map(async ([key, request]) => [key, await mcpReq.send(request, options)] as const),
  );
  mcpReq.signal.throwIfAborted();
  const responses = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  const rejected = results.find((result) => result.status === 'rejected');
  if (rejected && responses.length === 0 && !isOptional) {
    throw new Error(
      `The sampling or elicitation request failed (${getErrorMessage(rejected.reason)}). The depth "excerpts" needs no model.`,
    );
  }
  return Object.fromEntries(responses);
}

function parseState(text: string): WorkflowState {
  try {
    return workflowStateSchema.parse(JSON.parse(text));
  } catch {
    throw new Error('Invalid requestState: this server did not issue it. Call the tool again without it.');
  }
}

/** Runs the workflow until its next `input_required` result in the modern era, and to completion in the legacy era. */
export async function runWorkflow(
  session: ToolSession,
  context: ServerContext,
  args: SourceArguments,
  start: (workflow: WorkflowContext) => Promise<WorkflowStep>,
  input?: ResearchInput,
): Promise<CallToolResult | InputRequiredResult> {
  const workflow = createWorkflowContext(session, context, args);
  const requestState = context.mcpReq.requestState<string>();
  let step = await (requestState
    ? resumeWorkflow(workflow, parseState(requestState), context.mcpReq.inputResponses ?? {}, input)
    : start(workflow));
  while ('requests' in step) {
    if (session.isModernEra)
      return inputRequired({ inputRequests: step.requests, requestState: JSON.stringify(step.state) });
    step = await resumeWorkflow(workflow, step.state, await sendLegacyRequests(context, step), input);
  }
  return createReportResult(step.report);
}
