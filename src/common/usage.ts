export interface TokenUsage {
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** US dollars. */
  readonly cost: number;
  readonly isEstimate: boolean;
}

export const NO_USAGE: TokenUsage = { inputTokens: 0, outputTokens: 0, cost: 0, isEstimate: false };

export function addUsage(a: TokenUsage, b: TokenUsage): TokenUsage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cost: a.cost + b.cost,
    isEstimate: a.isEstimate || b.isEstimate,
  };
}
