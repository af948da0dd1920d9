import { isObject, type JsonObject } from '../common/json.ts';
import { getQuotedFoldersOutside, getReportFolders, type ReportLocation } from '../common/reportFolders.ts';
import { SUPPLIED_DOCUMENTS_SCOPE } from '../common/requestContext.ts';
import { BUNDLED_SERVER, type LocalDataDeclaration, NO_LOCAL_DATA } from '../mcp/toolCaller.ts';

/** An allowlist: any other `source`, also one that is added later, counts as local data. */
const NON_WORKSPACE_SOURCES: ReadonlySet<unknown> = new Set(['wikipedia', 'documents']);

/** Whether `source`, one source or a list, may read the workspace. An empty list or an invalid value may. */
function isLocalSource(source: unknown): boolean {
  const sources: unknown[] = Array.isArray(source) ? source : [source];
  return sources.length === 0 || !sources.every((name) => NON_WORKSPACE_SOURCES.has(name));
}

/** Declares a call by the arguments that choose what it retrieves. The defaults are the server's. */
export function declareSourceData({
  source,
  include,
  documents,
}: Readonly<Record<string, unknown>>): LocalDataDeclaration {
  const readsWorkspace = source === undefined ? include !== undefined : isLocalSource(source);
  return (openFolders) => [
    ...(readsWorkspace ? openFolders : []),
    ...(documents === undefined ? [] : [SUPPLIED_DOCUMENTS_SCOPE]),
  ];
}

export function combineDeclarations(...declarations: LocalDataDeclaration[]): LocalDataDeclaration {
  return (openFolders) => declarations.flatMap((getFolders) => getFolders(openFolders));
}

/** Declares a call that takes `report`: the folders that it searches again, and those that the report quotes. */
export function declareReportData(
  report: ReportLocation & { readonly source: unknown; readonly sources: readonly { readonly suppliedBy?: unknown }[] },
): LocalDataDeclaration {
  const quotesSupplied = report.sources.some((source: { suppliedBy?: unknown }) => source.suppliedBy !== undefined);
  return (openFolders) => {
    const searched = isLocalSource(report.source) ? getReportFolders(report, openFolders).open : [];
    return [
      ...searched,
      ...getQuotedFoldersOutside(report, searched),
      ...(quotesSupplied ? [SUPPLIED_DOCUMENTS_SCOPE] : []),
    ];
  };
}

/** Declares a call whose `args` come unvalidated from the user or a script, through Run MCP tool. */
export function declareManualCallData(server: string, args: JsonObject): LocalDataDeclaration {
  if (server !== BUNDLED_SERVER) return NO_LOCAL_DATA;
  return combineDeclarations(
    declareSourceData(args),
    args.report === undefined ? NO_LOCAL_DATA : parseReportData(args.report),
  );
}

/** A `report` that does not list its sources declares every open folder. */
function parseReportData(report: unknown): LocalDataDeclaration {
  if (!isObject(report) || !Array.isArray(report.sources)) return (openFolders) => openFolders;
  const getString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  const { source, folders } = report;
  return declareReportData({
    source,
    folders: Array.isArray(folders) ? folders.flatMap((folder) => getString(folder) ?? []) : undefined,
    sources: report.sources
      .filter(isObject)
      .map(({ file, title, suppliedBy }) => ({ file: getString(file), title: getString(title), suppliedBy })),
  });
}
