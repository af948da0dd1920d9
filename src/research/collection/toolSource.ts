import type { ReadResourceResult, Tool } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { CodedError } from '../../common/errors.ts';
import { isObject } from '../../common/json.ts';
import { truncateText } from '../../common/text.ts';
import { NO_LOCAL_DATA, type ToolCaller } from '../../mcp/toolCaller.ts';
import type { SuppliedDocument } from '../../report/suppliedDocument.ts';
import type { CollectionErrorDetails } from './errors.ts';
import { parseSearchResult } from './searchResults.ts';

const SEARCH_TIMEOUT_MS = 120_000;
const MAX_RESOURCE_READS = 20;
const QUERY_ARGUMENT = /^(?:q|query|search|(?:search_?)?(?:query|terms?|phrase|text)|keywords?|question|topic)$/i;

const sourceEntrySchema = z.object({
  server: z.string(),
  tool: z.string(),
  queryArgument: z.string().optional(),
  arguments: z.record(z.string(), z.unknown()).optional(),
});

/** An entry of `precis.research.sources`. */
export type ResearchSourceEntry = z.infer<typeof sourceEntrySchema>;

export interface ToolSourceHost extends ToolCaller {
  readResource(server: string, uri: string, signal: AbortSignal): Promise<ReadResourceResult>;
  /** The unvalidated entry of `precis.research.sources`. */
  getSourceEntry(source: string): unknown;
  /** Whether the server that now has the name `server` may receive the queries of `source`. */
  approveServer(source: string, server: string): Promise<boolean>;
}

function throwSourceError(details: CollectionErrorDetails): never {
  throw new CodedError(details);
}

/** Includes an optional string, which Python servers declare with `anyOf`. */
function isStringSchema(schema: unknown): boolean {
  if (!isObject(schema)) return false;
  return [schema.type].flat().includes('string') || (Array.isArray(schema.anyOf) && schema.anyOf.some(isStringSchema));
}

/** The arguments of `tool` that accept free text, the most likely query argument first. */
export function listQueryArguments({ inputSchema: { properties = {}, required = [] } }: Tool): string[] {
  const getScore = (name: string): number => (QUERY_ARGUMENT.test(name) ? 2 : 0) + (required.includes(name) ? 1 : 0);
  return Object.entries(properties)
    .filter(([, schema]) => isStringSchema(schema) && !(isObject(schema) && 'enum' in schema))
    .map(([name]) => name)
    .toSorted((first, second) => getScore(second) - getScore(first));
}

/**
 * Sends `query` to the tool of the research source named `source`, and returns its results as documents.
 * @throws A `CodedError`, or `signal.reason`.
 */
export async function searchToolSource(
  host: ToolSourceHost,
  source: string,
  query: string,
  signal: AbortSignal,
): Promise<SuppliedDocument[]> {
  const entry =
    sourceEntrySchema.safeParse(host.getSourceEntry(source)).data ??
    throwSourceError({ code: 'researchSourceInvalid', source });
  const { server, tool } = entry;
  if (!(await host.approveServer(source, server)))
    throwSourceError({ code: 'researchSourceNotApproved', source, server });
  const definition =
    (await host.listTools(server, signal)).find(({ name }) => name === tool) ??
    throwSourceError({ code: 'researchSourceToolMissing', server, tool });
  const queryArgument =
    entry.queryArgument ??
    listQueryArguments(definition).find((name) => !Object.hasOwn(entry.arguments ?? {}, name)) ??
    throwSourceError({ code: 'researchSourceQueryMissing', server, tool });

  // It starts after `listTools`, which may wait for an approval or a sign-in.
  const timeout = AbortSignal.timeout(SEARCH_TIMEOUT_MS);
  const callSignal = AbortSignal.any([signal, timeout]);
  const args = { ...entry.arguments, [queryArgument]: query };
  const result = await host
    .callTool({ server, tool, arguments: args, declareLocalData: NO_LOCAL_DATA, subject: query, signal: callSignal })
    .catch((error: unknown) => {
      if (error !== timeout.reason) throw error;
      return throwSourceError({ code: 'researchSourceTimeout', source, seconds: SEARCH_TIMEOUT_MS / 1000 });
    });
  if (result.isError) {
    const detail = result.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join(' ');
    throwSourceError({ code: 'researchSourceToolError', tool, detail: truncateText(detail, 300) });
  }
  let readCount = 0;
  const documents = await parseSearchResult(result, async (uri) => {
    if (++readCount > MAX_RESOURCE_READS) return [];
    // A server need not serve the resources that it links to.
    return (await host.readResource(server, uri, callSignal).catch(() => undefined))?.contents ?? [];
  });
  if (documents.length === 0) throwSourceError({ code: 'researchSourceEmpty', source });
  return documents.map((document, index) => {
    const defaultTitle = documents.length > 1 ? `${source} (${index + 1})` : source;
    return { ...document, title: truncateText(document.title.trim() || defaultTitle, 300), source };
  });
}
