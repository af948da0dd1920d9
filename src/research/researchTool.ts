import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { CodedError } from '../common/errors.ts';
import { findPageUrls } from '../common/topicUrls.ts';
import { BUNDLED_SERVER, NO_LOCAL_DATA, type ToolCaller, type ToolRequest } from '../mcp/toolCaller.ts';
import { ERROR_KEY, researchErrorSchema } from '../report/protocol.ts';
import { type Report, reportSchema } from '../report/schema.ts';
import { listSourceKinds, toSourceSelection } from '../report/sourceNames.ts';
import type { SuppliedDocument } from '../report/suppliedDocument.ts';
import { getResearchSteps } from '../report/steps.ts';
import { REPORT_TOOLS } from '../report/tools.ts';
import type { ResearchClientErrorDetails } from './errors.ts';
import { declareSourceData } from './localData.ts';
import { getFallbackLanguage, type ResearchRequest } from './request.ts';
import { declareRun, getSearchedSource } from './runDeclaration.ts';

export type ToolInvocation = Pick<ToolRequest, 'server' | 'tool' | 'arguments' | 'declareLocalData' | 'run'>;

const textParameterSchema = z.object({ type: z.literal('string') });

function buildToolArguments({ name, inputSchema }: Tool, request: ResearchRequest): Record<string, unknown> {
  const { topic, depth, source } = request;
  const options = { language: getFallbackLanguage(request), depth, source };
  const properties = inputSchema.properties ?? {};
  const topicName = ['topic', ...(inputSchema.required ?? []), ...Object.keys(properties)].find(
    (candidate) => !(candidate in options) && textParameterSchema.safeParse(properties[candidate]).success,
  );
  if (topicName === undefined)
    throw new CodedError<ResearchClientErrorDetails>({ code: 'toolTakesNoTopic', tool: name });
  const supportedOptions = Object.entries(options).filter(([option, value]) => {
    const parameter = textParameterSchema
      .extend({ enum: z.array(z.unknown()).optional() })
      .safeParse(properties[option]);
    // A third-party tool gets `depth` or `source` only if its enum lists the value.
    return parameter.success && (parameter.data.enum?.includes(value) ?? option === 'language');
  });
  return { ...Object.fromEntries(supportedOptions), [topicName]: topic };
}

/** `configuredTool` is `server/tool`, or empty. Excerpts, documents and any source but Wikipedia use the bundled tool. */
export async function resolveInvocation(
  request: ResearchRequest,
  documents: readonly SuppliedDocument[],
  configuredTool: string,
  tools: ToolCaller,
  signal: AbortSignal,
): Promise<ToolInvocation> {
  if (configuredTool === '' || request.depth === 'excerpts' || request.source !== 'wikipedia' || documents.length > 0) {
    const args = {
      ...request,
      source: toSourceSelection(listSourceKinds(request.source)),
      ...(documents.length > 0 && { documents }),
    };
    return {
      server: BUNDLED_SERVER,
      tool: REPORT_TOOLS.research,
      arguments: args,
      declareLocalData: declareSourceData(args),
      run: declareRun(getResearchSteps(request), getSearchedSource(request, documents)),
    };
  }
  const [, server, tool] = /^(.+)\/([^/]+)$/.exec(configuredTool) ?? [];
  if (!server || !tool)
    throw new CodedError<ResearchClientErrorDetails>({ code: 'badResearchTool', value: configuredTool });
  const found = (await tools.listTools(server, signal)).find(({ name }) => name === tool);
  if (!found) throw new CodedError<ResearchClientErrorDetails>({ code: 'noSuchResearchTool', server, tool });
  return { server, tool, arguments: buildToolArguments(found, request), declareLocalData: NO_LOCAL_DATA };
}

export function createTextReport(request: ResearchRequest, markdown: string): Report {
  const sections: Report['sections'] = [{ role: 'body', markdown, flags: [] }];
  const { topic, depth, source } = request;
  const language = getFallbackLanguage(request);
  return { topic, language, depth, source, kind: 'text', sections, passages: [], sources: [], notices: [] };
}

/** Only the bundled server may name local files, since a click on a citation opens them. */
export function isReportAllowedFrom(report: Report, server: string): boolean {
  return server === BUNDLED_SERVER || (!report.folders && report.sources.every(({ file }) => file === undefined));
}

/** A follow-up fetches the URLs in a report's topic, so a topic with a URL that `request` lacks is replaced. */
export function discardForeignUrls(report: Report, request: ResearchRequest): Report {
  const hasForeignUrl = findPageUrls(report.topic).some((url) => !findPageUrls(request.topic).includes(url));
  return hasForeignUrl ? { ...report, topic: request.topic } : report;
}

export function parseToolReport(result: CallToolResult, invocation: ToolInvocation, request: ResearchRequest): Report {
  const { tool } = invocation;
  const text = result.content
    .flatMap((block) => (block.type === 'text' ? [block.text] : []))
    .join('\n\n')
    .trim();
  if (result.isError) {
    const known = researchErrorSchema.safeParse(result._meta?.[ERROR_KEY]).data;
    throw new CodedError(
      known ?? ({ code: 'researchToolFailed', tool, detail: text } satisfies ResearchClientErrorDetails),
      text,
    );
  }
  const report = reportSchema.safeParse(result.structuredContent).data;
  if (report && isReportAllowedFrom(report, invocation.server)) return discardForeignUrls(report, request);
  if (text === '') throw new CodedError<ResearchClientErrorDetails>({ code: 'researchToolGaveNoText', tool });
  return createTextReport(request, text);
}
