import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { ClaudeCredentials, CredentialProvider } from '../../src/claude/credentials.ts';
import { createClaudeProvider } from '../../src/claude/provider.ts';
import type { RequestContext, ToolCall } from '../../src/common/requestContext.ts';
import { createSamplingService } from '../../src/sampling/pipeline.ts';
import type { ApprovalDecision, SamplingSettings } from '../../src/sampling/service.ts';
import { serveMockClaude, type MockClaudeOptions, type MockClaude } from '../support/claude.ts';
import { SERVER, SETTINGS } from './requests.ts';

export function createTempDirectory(): string {
  const directory = mkdtempSync(path.join(tmpdir(), 'precis-sampling-'));
  // A refresh of the model list may still be writing, and only the asynchronous removal looks again when it retries.
  onTestFinished(() => rm(directory, { recursive: true, force: true, maxRetries: 5 }));
  return directory;
}

export async function startMockClaude(options?: MockClaudeOptions): Promise<MockClaude> {
  const claude = await serveMockClaude(options);
  onTestFinished(() => claude.close());
  return claude;
}

export function waitUntil<T>(condition: () => T | Promise<T>) {
  return vi.waitUntil(condition, { timeout: 30_000, interval: 5 });
}

export function createCall(...folders: string[]): ToolCall {
  return { tool: 'tool', folders };
}

/** The details of the error that a request rejects with. */
export function getRejection(answer: Promise<unknown>) {
  return answer.then(
    () => 'answered',
    (error) => error.details,
  );
}

interface TestSamplerOptions {
  settings?: Partial<SamplingSettings>;
  /** Answers each approval request with a grant for the session. */
  granted?: boolean;
  claude?: MockClaude;
  storageDir?: string;
  keys?: CredentialProvider;
  idleTimeoutMs?: number;
}

/** One window's sampler, on the real provider and SDK, with a mock for Claude. */
export async function createTestSampler(options: TestSamplerOptions = {}) {
  const { claude = await startMockClaude(), storageDir = createTempDirectory(), idleTimeoutMs } = options;
  const secret: { access?: ClaudeCredentials } = { access: { baseUrl: claude.url, apiKey: claude.apiKey } };
  const keys = options.keys ?? {
    getStoredCredentials: async () => secret.access,
    requestCredentials: async () => secret.access,
  };
  const settings = { ...SETTINGS, ...options.settings };
  const provider = createClaudeProvider({ keys, storageDir, idleTimeoutMs });
  const sampler = createSamplingService({ provider, settings: () => settings, storageDir });
  onTestFinished(() => sampler.dispose());

  const sendRequest = (params: unknown, origin: Partial<RequestContext> = {}) => {
    const answer = sampler.createMessage(params, {
      server: SERVER,
      calls: [createCall()],
      signal: new AbortController().signal,
      ...origin,
    });
    // Tests look at a refusal after the steps that cause it.
    answer.catch(() => undefined);
    return answer;
  };
  const waitForApproval = () => waitUntil(() => sampler.approvals.list()[0]);
  const decide = async (decision: ApprovalDecision) => sampler.approvals.decide((await waitForApproval()).id, decision);
  if (options.granted) {
    sampler.approvals.onDidChange(() => {
      for (const { id } of sampler.approvals.list())
        void sampler.approvals.decide(id, { verdict: 'allow', grant: 'session' });
    });
  }
  return {
    claude,
    storageDir,
    secret,
    settings,
    sampler,
    ask: sendRequest,
    waitForApproval,
    decide,
    getRecord: () => sampler.log.list()[0]!,
    getAdaptationCodes: () => sampler.log.list()[0]!.plan!.adaptations.map(({ code }) => code),
    getSentBody: () => claude.requests.at(-1)!.body,
    getSpentCost: async () => (await sampler.getSpendingToday()).reduce((sum, { cost }) => sum + cost, 0),
  };
}
