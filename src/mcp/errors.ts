import { CodedError } from '../common/errors.ts';

/** An error in a config file or in one of its entries. */
export type ConfigErrorDetails =
  | { code: 'notJson'; detail: string }
  | { code: 'notUtf8'; file: string }
  | { code: 'fileTooLarge'; file: string; megabytes: number }
  | { code: 'fileUnreadable'; file: string; detail: string }
  | { code: 'tooDeep'; limit: number }
  | { code: 'noServersKey' }
  | { code: 'duplicateName'; name: string }
  | { code: 'wrongType'; key: string; expected: 'string' | 'strings' | 'object' | 'boolean' }
  | { code: 'missingKey'; key: string }
  | { code: 'needsCommandOrUrl' }
  | { code: 'unknownValue'; key: string; value: string; known: readonly string[] }
  | { code: 'misspeltKey'; key: string; known: string }
  | { code: 'headersHelper' }
  | { code: 'sandbox' }
  | { code: 'badUrl' }
  | { code: 'badHeader'; header: string }
  | { code: VariableErrorCode; variable: string };

export type VariableErrorCode = 'unsetVariable' | 'unknownVariable' | 'noFolder' | 'unknownInput' | 'commandInput';

export class ConfigError extends Error {
  readonly details: ConfigErrorDetails;

  constructor(details: ConfigErrorDetails) {
    super(details.code);
    this.details = details;
  }
}

export type ServerErrorDetails =
  | { code: 'unknownServer' }
  | { code: 'serverDisabled' }
  | { code: 'badServerEntry'; configError: ConfigErrorDetails }
  | { code: 'workspaceNotTrusted' }
  | { code: 'startCancelled' }
  | { code: 'programNotFound'; command: string; path: string }
  | { code: 'folderNotFound'; folder: string }
  | { code: 'launchFailed'; detail: string }
  | { code: 'serverExited'; exit: string; stderr: readonly string[] }
  | { code: 'serverStopped' }
  | { code: 'serverSilent'; minutes: number }
  | { code: 'serverNotReading' }
  | { code: 'messageTooLarge'; megabytes: number }
  | { code: 'messageTooDeep'; limit: number }
  | { code: 'listTooLong'; limit: number }
  | { code: 'tooManyRounds'; limit: number }
  | { code: 'serverUnreachable'; detail: string }
  | { code: 'connectionLost' }
  | { code: 'httpRefused'; status: number }
  | { code: 'sessionExpired' }
  | { code: 'signInFailed'; detail: string }
  | { code: 'serverError'; detail: string }
  | { code: 'linkNotOpened' }
  | { code: 'toolNeedsTasks'; tool: string }
  | { code: 'badToolArguments' };

export type NamedServerErrorDetails = ServerErrorDetails & { server: string };

export class ServerError extends CodedError<NamedServerErrorDetails> {
  constructor(server: string, errorDetails: ServerErrorDetails) {
    const { code, ...details } = errorDetails;
    const suffix = Object.keys(details).length > 0 ? ` ${JSON.stringify(details)}` : '';
    super({ ...errorDetails, server }, `MCP server "${server}": ${code}${suffix}`);
  }
}

export function hasServerErrorCode(error: unknown, ...codes: ServerErrorDetails['code'][]): boolean {
  return error instanceof ServerError && codes.includes(error.details.code);
}
