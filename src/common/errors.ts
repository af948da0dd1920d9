export interface ErrorDetails {
  readonly code: string;
}

/**
 * An error that the editor can localize from `details` alone.
 * `message` is English, for protocol errors and logs.
 */
export class CodedError<Details extends ErrorDetails = ErrorDetails> extends Error {
  readonly details: Details;

  constructor(details: Details, message: string = details.code, options?: ErrorOptions) {
    super(message, options);
    this.details = details;
  }
}

export function getErrorDetails(error: unknown): ErrorDetails | undefined {
  return isCodedError(error) ? error.details : undefined;
}

function isCodedError(error: unknown): error is CodedError {
  return error instanceof CodedError;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `fetch` wraps the error that gives the cause, sometimes twice. */
export function getRootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return getRootCause(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? getRootCause(error.cause) : error;
}

/** Whether a file system or socket call failed with this `errno` name. */
export function hasErrorCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}
