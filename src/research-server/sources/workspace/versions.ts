import { getFormat } from '../../parsers/formats.ts';

/** `v2`, `version-1.4` or `v3.x`. */
const LABELLED_VERSION = /^(?:v|version[-_]?)(\d+(?:\.\d+)*)(?:\.x)?$/i;
/** `1.4`, `3.x` or `2025-06-18`. Elsewhere than in a `VERSIONS_DIRECTORY`, these are chapters or meetings. */
const BARE_VERSION = /^(\d{1,3}(?:\.\d+)+|\d{1,3}(?=\.x)|\d{4}-\d\d-\d\d)(?:\.x)?$/;
const VERSIONS_DIRECTORY =
  /^(?:docs?|documentation|spec|specifications?|versions|versioned[-_]docs|reference|manual)$/i;
const NAMED_VERSION_RANKS: Record<string, number> = { latest: Infinity, stable: Infinity, current: Infinity };
const UNRELEASED_VERSION = /^(?:draft|next|nightly)$/;
const MAYBE_VERSIONED = /(?:^|\/)(?:v(?:ersion[-_]?)?\d|\d+[.-]|(?:latest|stable|current|draft|next|nightly)\/)/i;

interface Version {
  /** The path without the version's directory, which is the same in every version of a page. */
  readonly pageKey: string;
  readonly name: string;
  readonly parts: readonly number[];
}

const splitNumbers = (version: string): number[] => version.split(/[.-]/).map(Number);

function parseVersion(title: string): Version | undefined {
  if (!MAYBE_VERSIONED.test(title)) return undefined;
  const segments = title.split('/');
  for (const [index, segment] of segments.slice(0, -1).entries()) {
    const isInVersions = VERSIONS_DIRECTORY.test(segments[index - 1] ?? '');
    const number = (LABELLED_VERSION.exec(segment) ?? (isInVersions ? BARE_VERSION.exec(segment) : null))?.[1];
    const rank = UNRELEASED_VERSION.test(segment) ? -1 : NAMED_VERSION_RANKS[segment];
    if (!number && !(isInVersions && typeof rank === 'number')) continue;
    // `api/v1/users.ts` is in use beside `api/v2/users.ts`.
    if (getFormat({ fileName: title }) === 'code') return undefined;
    const parts = number ? splitNumbers(number) : [rank ?? 0];
    return { pageKey: segments.with(index, '').join('/'), name: number ?? segment, parts };
  }
  return undefined;
}

function compareVersions(a: Version, b: Version): number {
  const index = a.parts.findIndex((part, position) => part !== b.parts[position]);
  return index < 0 ? a.parts.length - b.parts.length : (a.parts[index] ?? 0) - (b.parts[index] ?? -1);
}

/** Whether `query` names `version`: "v2" names 2.1 too, and "2.1.3" names 2.1. A bare "2" names none. */
function isNamedIn(query: string, { name, parts }: Version): boolean {
  if (!/^\d/.test(name)) return new RegExp(String.raw`\b${name} (?:version|spec|docs|release)`, 'i').test(query);
  const mentions = query.match(/(?<=\bv|\b(?:version|release) )\d+(?:\.\d+)*|\b\d+(?:[.-]\d+)+|\b\d+(?=\.x\b)/gi);
  return (mentions ?? []).some((mention) =>
    splitNumbers(mention).every((part, index) => index >= parts.length || part === parts[index]),
  );
}

/** Of the copies of a page in several version directories, keeps those that `query` names, or else the newest. */
export function removeOtherVersions<File extends { record: { title: string } }>(
  files: readonly File[],
  query: string,
): File[] {
  const versioned = files.flatMap((file) => {
    const version = parseVersion(file.record.title);
    return version ? { file, version } : [];
  });
  const removed = new Set<File>();
  for (const copies of Map.groupBy(versioned, ({ version }) => version.pageKey).values()) {
    const named = copies.filter(({ version }) => isNamedIn(query, version));
    const kept = named.length > 0 ? named : copies.toSorted((a, b) => compareVersions(a.version, b.version)).slice(-1);
    for (const copy of copies) if (!kept.includes(copy)) removed.add(copy.file);
  }
  return files.filter((file) => !removed.has(file));
}
