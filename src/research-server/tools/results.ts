import type { CallToolResult } from '@modelcontextprotocol/server';
import { CodedError, getErrorMessage } from '../../common/errors.ts';
import { ERROR_KEY } from '../../report/protocol.ts';
import { renderReportMarkdown } from '../../report/render/exportMarkdown.ts';
import type { Report } from '../../report/schema.ts';

export function createToolResult(text: string, structuredContent: Record<string, unknown>): CallToolResult {
  return { content: [{ type: 'text', text }], structuredContent };
}

export function createReportResult(report: Report): CallToolResult {
  return createToolResult(renderReportMarkdown(report), report);
}

/** The error boundary of every tool: converts an exception to an `isError` result. */
export async function catchToolErrors<Result>(handler: () => Promise<Result>): Promise<Result | CallToolResult> {
  try {
    return await handler();
  } catch (error) {
    const errorMeta = error instanceof CodedError && { _meta: { [ERROR_KEY]: error.details as unknown } };
    return { content: [{ type: 'text', text: getErrorMessage(error) }], isError: true, ...errorMeta };
  }
}
