/** The sources that the research server has. `documents` are those that the client supplies with a call. */
export const SOURCE_KINDS = ['wikipedia', 'workspace', 'documents'] as const;
export type SourceKind = (typeof SOURCE_KINDS)[number];

/** One source or several. A name that is not a `SourceKind` is an entry of `precis.research.sources`. */
export type SourceSelection = string | string[];

export function isSourceKind(name: unknown): name is SourceKind {
  return SOURCE_KINDS.some((kind) => kind === name);
}

export function listSourceNames(source: SourceSelection): string[] {
  return [...new Set([source].flat())];
}

/** A single name stays a plain value, as it is in a format 1 report. */
export function toSourceSelection(names: readonly string[]): SourceSelection {
  const [first, ...others] = new Set(names);
  return first !== undefined && others.length === 0 ? first : [...new Set(names)];
}

/** The server's sources for `source`. The client supplies the results of every other source as documents. */
export function listSourceKinds(source: SourceSelection): SourceKind[] {
  return [...new Set(listSourceNames(source).map((name) => (isSourceKind(name) ? name : 'documents')))];
}
