import path from 'node:path';

/** The fields of a report that locate its workspace documents. */
export interface ReportLocation {
  readonly folders?: readonly string[] | undefined;
  readonly sources: readonly { readonly file?: string | undefined; readonly title?: string | undefined }[];
}

/** True as well if `file` is `directory` itself. */
export function isInsideDirectory(directory: string, file: string): boolean {
  const relative = path.relative(directory, file);
  return !path.isAbsolute(relative) && relative.split(path.sep)[0] !== '..';
}

export function isInsideAnyDirectory(directories: readonly string[], file: string): boolean {
  return directories.some((directory) => isInsideDirectory(directory, file));
}

/**
 * Infers the workspace folders of a report that has no `folders`. A source's title is relative to its folder or, in a
 * multi-root workspace, to that folder's parent. If both are possible, this takes the narrower directory.
 */
function inferFolders({ sources }: ReportLocation, openFolders: readonly string[]): string[] {
  const folders = sources.flatMap(({ file, title }) => {
    if (file === undefined) return [];
    if (!title || !file.replaceAll(path.sep, '/').endsWith(`/${title}`)) {
      return openFolders.find((folder) => isInsideDirectory(folder, file)) ?? path.dirname(file);
    }
    const base = path.resolve(file.slice(0, -title.length));
    const [firstSegment = '', ...otherSegments] = title.split('/');
    const isBaseOpen = openFolders.some((folder) => path.relative(folder, base) === '');
    return otherSegments.length === 0 || isBaseOpen ? base : path.join(base, firstSegment);
  });
  const distinct = [...new Set(folders)];
  return distinct.filter((folder) => !distinct.some((other) => other !== folder && isInsideDirectory(other, folder)));
}

/** The workspace folders that `report` was researched in, split by whether they lie within `openFolders`. */
export function getReportFolders(
  report: ReportLocation,
  openFolders: readonly string[],
): { open: string[]; closed: string[] } {
  const folders = report.folders ?? inferFolders(report, openFolders);
  const open = folders.filter((folder) => isInsideAnyDirectory(openFolders, folder));
  return { open, closed: folders.filter((folder) => !open.includes(folder)) };
}

/** The folders of those files of `report` that lie outside `excludedFolders`. */
export function getQuotedFoldersOutside(report: ReportLocation, excludedFolders: readonly string[]): string[] {
  const { closed } = getReportFolders(report, excludedFolders);
  const folders = report.sources.flatMap(({ file }) => {
    if (file === undefined || isInsideAnyDirectory(excludedFolders, file)) return [];
    return closed.find((folder) => isInsideDirectory(folder, file)) ?? path.dirname(file);
  });
  return [...new Set(folders)];
}
