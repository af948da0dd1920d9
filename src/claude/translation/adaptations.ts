import type { RequestAdaptation } from '../../sampling/prompt.ts';
import type { JsonObject } from '../../common/json.ts';
import { CodedError } from '../../common/errors.ts';
import type { SamplingErrorDetails } from '../../sampling/errors.ts';

// Whitespace as defined by JavaScript, Unicode or Python, since the API does not document its definition.
// oxlint-disable-next-line no-control-regex
const VISIBLE = /[^\s\x1c-\x1f\x85]/;

export function isBlank(text: string): boolean {
  return !VISIBLE.test(text);
}

/** The adaptations of one request, at most one per code. */
export class AdaptationSet {
  readonly #byCode = new Map<RequestAdaptation['code'], RequestAdaptation>();

  add(adaptation: RequestAdaptation): void {
    this.#byCode.set(adaptation.code, adaptation);
  }

  list(): RequestAdaptation[] {
    return [...this.#byCode.values()];
  }

  /** Replaces lone surrogates, which result from truncated text and make the API reject the request. */
  repairText(text: string): string {
    if (text.isWellFormed()) return text;
    this.add({ code: 'textRepaired' });
    return text.toWellFormed();
  }

  repairObject(object: object): JsonObject {
    return Object.fromEntries(
      Object.entries(object).map(([key, value]) => [this.repairText(key), this.#repair(value)]),
    );
  }

  #repair(value: unknown): unknown {
    if (typeof value === 'string') return this.repairText(value);
    if (Array.isArray(value)) return value.map((item) => this.#repair(item));
    return typeof value === 'object' && value !== null && !JSON.isRawJSON(value) ? this.repairObject(value) : value;
  }
}

/** For a request that is valid in MCP, but cannot be adapted to the Claude API. */
export function createUnsupportedRequestError(detail: string): CodedError<SamplingErrorDetails> {
  return new CodedError<SamplingErrorDetails>({ code: 'invalidRequest', detail }, detail);
}
