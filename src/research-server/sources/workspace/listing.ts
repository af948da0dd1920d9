import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { isInsideAnyDirectory, isInsideDirectory } from '../../../common/reportFolders.ts';
import type { UnreadFile } from '../../../report/schema.ts';
import { ResearchError } from '../../errors.ts';
import { getExtension, getFormat, type Format } from '../../parsers/formats.ts';
import { MAX_TEXT_FILE_BYTES } from '../../parsers/limits.ts';
import { getMaxBytes } from '../../parsers/parseDocument.ts';
import { getPathExclusion } from '../../parsers/privacy/exclusions.ts';
import { listDocuments } from './files.ts';
import type { FileListing } from './index/fileIndex.ts';
import { getDisplayPath, type ListedFile } from './index/readFile.ts';
import { RepositoryCache, tryStat } from './repository.ts';

const MAX_DOCUMENTS = 100_000;
const MAX_MEGABYTES = 750;
/** The share of a PDF, Word or notebook file that is counted as text. */
const CONTAINER_TEXT_SHARE = 0.05;
/** Files that nobody expects to be searched, and that are not counted as unsupported. */
const NON_DOCUMENT_EXTENSION =
  /^(?:|png|jpe?g|gif|webp|avif|svg|ico|bmp|woff2?|[ot]tf|eot|py[co]|class|jar|o|a|so|dll|dylib|exe|node|wasm|bin|tsbuildinfo)$/;

export interface ListingScope {
  /** Only files inside these are listed. */
  readonly directories?: readonly string[] | undefined;
  readonly include?: readonly string[] | undefined;
}

export interface WorkspaceListing extends FileListing {
  readonly files: ListedFile[];
  readonly unreadFiles: UnreadFile[];
  /** The number of files that no parser reads, by extension with its dot. */
  readonly unsupportedCounts: Map<string, number>;
}

/** Matches a path with forward slashes. A pattern also matches all below it, and at any depth if it is like `*.md`. */
function createIncludeMatcher(include: readonly string[]): (relativePath: string) => boolean {
  const patterns = include.map((pattern) => pattern.replaceAll('\\', '/').replace(/^\.(?:\/|$)|\/$/g, ''));
  // `[*]` is an escaped character. Most patterns are plain paths, which need no glob matching.
  const prefixes = patterns.map((pattern) => pattern.replace(/\/?\*\*$/, '').replace(/\[([^\]]|\])\]/g, '$1'));
  const globs = patterns
    .filter((pattern) => /[*?[{]/.test(pattern.replace(/\/\*\*$|\[.\]/g, '')))
    .flatMap((glob) => [glob.includes('/') ? glob : `**/${glob}`, `${glob}/**`]);
  return (relativePath) =>
    prefixes.some((prefix) => !prefix || relativePath === prefix || relativePath.startsWith(`${prefix}/`)) ||
    globs.some((glob) => path.posix.matchesGlob(relativePath, glob));
}

function createTooLargeError(detail: string): ResearchError {
  return new ResearchError({ code: 'workspaceTooLarge', detail });
}

/** Lists the files of the `--folder` directories that may be read. */
export class WorkspaceLister {
  readonly #folders: readonly string[];
  readonly #repositories: RepositoryCache;
  /** By file name, which alone decides it, since hidden directories are not listed. */
  readonly #formats = new LRUCache<string, Format | 'excluded' | 'unsupported'>({
    maxSize: MAX_DOCUMENTS,
    sizeCalculation: () => 1,
    memoMethod: (fileName) => (getPathExclusion(fileName) ? 'excluded' : (getFormat({ fileName }) ?? 'unsupported')),
  });

  constructor(folders: readonly string[]) {
    this.#folders = folders;
    this.#repositories = new RepositoryCache(folders);
  }

  /** @throws `workspaceTooLarge` */
  async listFiles({ directories, include }: ListingScope, signal: AbortSignal): Promise<WorkspaceListing> {
    const isNarrowed = directories && !this.#folders.every((folder) => isInsideAnyDirectory(directories, folder));
    const matchesInclude = include?.length ? createIncludeMatcher(include) : undefined;
    const isIncluded = (file: string, folder: string): boolean =>
      !matchesInclude ||
      [getDisplayPath(file, folder), file.replaceAll(path.sep, '/')].some(matchesInclude) ||
      (this.#folders.length > 1 && matchesInclude(getDisplayPath(file, path.dirname(folder))));
    const isSelected = (file: string): boolean => !isNarrowed || isInsideAnyDirectory(directories, file);
    const containsSelection = (file: string): boolean =>
      directories?.some((each) => isInsideDirectory(file, each)) ?? true;
    const covers = (file: string): boolean =>
      isSelected(file) && this.#folders.some((folder) => isIncluded(file, folder));
    const listing: WorkspaceListing = { files: [], unreadFiles: [], unsupportedCounts: new Map(), covers };
    const seen = new Set<string>();
    let byteCount = 0;
    for (const folder of this.#folders) {
      if (!isSelected(folder) && !containsSelection(folder)) continue;
      // A folder inside `.ssh` holds credentials whatever the names of its files.
      if (getPathExclusion(path.join(folder, 'file'))) continue;
      const base = this.#folders.length > 1 ? path.dirname(folder) : folder;
      for (const { file, name } of listDocuments(folder, this.#repositories)) {
        // An unreadable ignore file above the selection affects it too.
        const isRelevant =
          (isSelected(file) && (!name || isIncluded(file, folder))) ||
          (!name && containsSelection(path.dirname(file)) && path.basename(file) === '.gitignore');
        if (!isRelevant || seen.has(file)) continue;
        if (seen.add(file).size % 5000 === 0) await setImmediate(undefined, { signal });
        byteCount += this.#addFile(listing, file, name, base);
        if (listing.files.length > MAX_DOCUMENTS) throw createTooLargeError(`more than ${MAX_DOCUMENTS} documents`);
        if (byteCount > MAX_MEGABYTES * 1e6) throw createTooLargeError(`more than ${MAX_MEGABYTES} MB of text`);
      }
    }
    return listing;
  }

  /** Returns the estimated bytes of text that `file` adds to the index. */
  #addFile(listing: WorkspaceListing, file: string, name: string | undefined, base: string): number {
    const format = name ? this.#formats.memo(name) : undefined;
    if (format === 'excluded') return 0;
    if (format === 'unsupported') {
      const extension = getExtension(file);
      const counts = listing.unsupportedCounts;
      if (!NON_DOCUMENT_EXTENSION.test(extension)) counts.set(`.${extension}`, (counts.get(`.${extension}`) ?? 0) + 1);
      return 0;
    }
    const stats = format && tryStat(file);
    if (!stats) listing.unreadFiles.push({ path: getDisplayPath(file, base), cause: 'unreadable' });
    else if (stats.size > getMaxBytes(format)) {
      const detail = `more than ${getMaxBytes(format) / 1e6} MB`;
      listing.unreadFiles.push({ path: getDisplayPath(file, base), cause: 'oversized', detail });
    } else {
      listing.files.push({ file, base, stats: { mtimeMs: stats.mtimeMs, ctimeMs: stats.ctimeMs, size: stats.size } });
      return stats.size * (getMaxBytes(format) > MAX_TEXT_FILE_BYTES ? CONTAINER_TEXT_SHARE : 1);
    }
    return 0;
  }
}
