import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolveStep, sendError, sendJson, STATUS_ERRORS, type StatusError, type ScriptStep } from './claude/script.ts';
import { MODELS, buildModelsPage, calculateCost, type MockModel } from './claude/models.ts';
import { RateLimiter, type RateLimitOptions } from './claude/rateLimits.ts';
import { composeReply, countInputTokens, getDefaultReply, type MockReply } from './claude/reply.ts';
import { sendStream, sendMessage } from './claude/respond.ts';
import { BadRequest, checkRequest, type Json } from './claude/rules.ts';

export interface MockClaudeOptions {
  port?: number;
  apiKey?: string;
  models?: readonly MockModel[];
  /** `absent` answers 404, as a gateway may; `bare` leaves every nullable field null. */
  modelsApi?: 'full' | 'bare' | 'absent';
  /** `x-api-key` imitates a gateway that ignores `Authorization`. */
  keyHeader?: 'authorization' | 'x-api-key';
  /** The `anthropic-workspace-id` that the key needs: for messages only, or for the Models API too. */
  workspace?: { id: string; scope: 'messages' | 'all' };
  /** False leaves `requests` empty, for long runs. */
  keepRequests?: boolean;
  /** Chooses the step for each request once the script has run out. */
  nextStep?: () => ScriptStep;
}

export interface RecordedRequest {
  readonly headers: IncomingHttpHeaders;
  readonly body: Json;
  /** `performance.now()` when the whole request had arrived. */
  readonly at: number;
  /** Set when the response has closed. */
  status?: number;
  /** The response closed before it was finished. */
  aborted?: boolean;
  /** Why it broke the API's rules. */
  refusal?: string;
  /** What it has been billed so far, even if it was interrupted. */
  readonly bill: Bill;
}

export interface Bill {
  requests: number;
  inputTokens: number;
  outputTokens: number;
  /** US dollars. */
  cost: number;
}

export interface MockClaude {
  readonly url: string;
  readonly apiKey: string;
  /** Requests to the Messages API, oldest first. */
  readonly requests: RecordedRequest[];
  /** The headers of each request to the Models API. */
  readonly modelRequests: IncomingHttpHeaders[];
  getBill(): Bill;
  /** Queues one step for each of the next valid requests. */
  script(...steps: ScriptStep[]): void;
  setReply(reply: (body: Json) => MockReply | Promise<MockReply>): void;
  /** Paces thinking and text. The default is no delay. */
  setTokensPerSecond(rate: number): void;
  /** Starts each model with full token buckets. The default is no limit. */
  setRateLimits(limits: RateLimitOptions): void;
  /** Forgets requests, bill, script, reply, pace and rate limits. */
  reset(): void;
  close(): Promise<void>;
}

const MAX_BODY_BYTES = 32 * 1024 * 1024;

function createBill(): Bill {
  return { requests: 0, inputTokens: 0, outputTokens: 0, cost: 0 };
}

function createState() {
  return {
    bill: createBill(),
    rateLimits: {} as RateLimitOptions,
    rateLimiters: new Map<string, RateLimiter>(),
    steps: [] as ScriptStep[],
    reply: getDefaultReply as Parameters<MockClaude['setReply']>[0],
    tokensPerSecond: Infinity,
  };
}

/** Serves, on loopback, an imitation of the Claude API that refuses what the real one refuses. */
export async function serveMockClaude(options: MockClaudeOptions = {}): Promise<MockClaude> {
  const { apiKey = 'sk-ant-mock-key', models = MODELS, modelsApi = 'full', keepRequests = true } = options;
  const requests: RecordedRequest[] = [];
  const modelRequests: IncomingHttpHeaders[] = [];
  let state = createState();

  function getAccessError(headers: IncomingHttpHeaders, isMessage: boolean): StatusError | undefined {
    const { keyHeader = 'authorization', workspace } = options;
    if (headers[keyHeader] !== (keyHeader === 'authorization' ? `Bearer ${apiKey}` : apiKey))
      return STATUS_ERRORS.wrongKey;
    const workspaceId = headers['anthropic-workspace-id'];
    if (!workspace || workspaceId === workspace.id) return undefined;
    if (workspaceId)
      return { status: 404, type: 'not_found_error', message: `Workspace \`${String(workspaceId)}\` not found.` };
    if (!isMessage && workspace.scope === 'messages') return undefined;
    return {
      status: 400,
      message: 'anthropic-workspace-id is required when authenticating with an identity-linked API key',
    };
  }

  async function handleMessages(recorded: RecordedRequest, bytes: number, response: ServerResponse): Promise<void> {
    const { body } = recorded;
    const model = models.find(({ id }) => id === body.model);
    if (!model) return sendError(response, { status: 404, type: 'not_found_error', message: `model: ${body.model}` });
    const inputTokens = countInputTokens(body, bytes);
    checkRequest(body, model, inputTokens);
    const { steps, reply, tokensPerSecond, rateLimiters } = state;
    const bills = [state.bill, recorded.bill];
    const rateLimiter = rateLimiters.get(model.id) ?? new RateLimiter(state.rateLimits);
    rateLimiters.set(model.id, rateLimiter);
    const rateLimitError = rateLimiter.admitRequest(inputTokens);
    response.setHeaders(rateLimiter.getHeaders());
    if (rateLimitError) return sendError(response, rateLimitError);
    const step = resolveStep(steps.shift() ?? options.nextStep?.() ?? 'ok');
    if ('status' in step) return sendError(response, step);
    const composition = composeReply(step.reply ?? (await reply(body)), body, model);
    const inputCost = calculateCost(model, inputTokens, 0);
    for (const bill of bills) {
      bill.requests += 1;
      bill.inputTokens += inputTokens;
      bill.cost += inputCost;
    }
    const onTokens = (count: number): void => {
      rateLimiter.consumeOutput(count);
      for (const bill of bills) {
        bill.outputTokens += count;
        bill.cost += calculateCost(model, inputTokens, count) - inputCost;
      }
    };
    const whole = { ...composition, model: model.id, inputTokens, tokensPerSecond, onTokens };
    await step.startAfter;
    if (step.gatewayStatus) return sendMessage(response, whole, step.gatewayStatus);
    return body.stream ? sendStream(response, whole, step) : sendMessage(response, whole);
  }

  async function routeRequest(request: IncomingMessage, bytes: Buffer, response: ServerResponse): Promise<void> {
    const { headers, method } = request;
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost');
    const accessError = getAccessError(headers, method === 'POST');
    if (method === 'GET' && pathname === '/v1/models' && modelsApi !== 'absent') {
      modelRequests.push(headers);
      if (accessError) return sendError(response, accessError);
      return sendJson(response, 200, buildModelsPage(models, searchParams.get('after_id'), modelsApi === 'bare'));
    }
    if (method !== 'POST' || pathname !== '/v1/messages') {
      return sendError(response, { status: 404, type: 'not_found_error', message: 'Not found' });
    }
    if (bytes.length > MAX_BODY_BYTES) return sendError(response, { status: 413, type: 'request_too_large' });
    const recorded: RecordedRequest = {
      headers,
      body: JSON.parse(bytes.toString()),
      at: performance.now(),
      bill: createBill(),
    };
    if (keepRequests) requests.push(recorded);
    response.on('close', () =>
      Object.assign(recorded, { status: response.statusCode, aborted: !response.writableEnded }),
    );
    if (accessError) return sendError(response, accessError);
    return handleMessages(recorded, bytes.length, response).catch((error: unknown) => {
      if (!(error instanceof BadRequest)) throw error;
      recorded.refusal = error.message;
      sendError(response, { status: 400, message: error.message });
    });
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      routeRequest(request, Buffer.concat(chunks), response).catch((error: unknown) => {
        if (response.headersSent) response.destroy();
        else sendError(response, { status: 400, message: `The mock could not handle this: ${String(error)}` });
      });
    });
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    apiKey,
    requests,
    modelRequests,
    getBill: () => ({ ...state.bill }),
    script: (...steps) => void state.steps.push(...steps),
    setReply: (reply) => void (state.reply = reply),
    setTokensPerSecond: (rate) => void (state.tokensPerSecond = rate),
    setRateLimits(limits) {
      state.rateLimits = limits;
      state.rateLimiters.clear();
    },
    reset() {
      requests.length = modelRequests.length = 0;
      state = createState();
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
