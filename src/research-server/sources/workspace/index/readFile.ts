import { hash } from 'node:crypto';
import { readFileSync, type Stats } from 'node:fs';
import path from 'node:path';
import { ParseError } from '../../../parsers/errors.ts';
import { getFormat } from '../../../parsers/formats.ts';
import { parseDocument } from '../../../parsers/parseDocument.ts';
import { maskSecrets } from '../../../parsers/privacy/maskSecrets.ts';
import { splitIntoChunks } from '../../../retrieval/document.ts';
import { getTitleKeys } from '../../../retrieval/query/entities.ts';
import { extractFileLinks } from '../links.ts';
import type { FileContent, FileRecord } from './segment.ts';

export interface ListedFile {
  readonly file: string;
  /** The directory that the file's title is relative to. */
  readonly base: string;
  readonly stats: Pick<Stats, 'mtimeMs' | 'ctimeMs' | 'size'>;
}

/** FAT has the coarsest timestamps, of two seconds. */
const TIMESTAMP_RESOLUTION_MS = 2100;

export function getDisplayPath(file: string, base: string): string {
  return path.relative(base, file).replaceAll(path.sep, '/') || path.basename(file);
}

function tryReadFile(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

/** Whether a write after `nowMs` could leave the timestamps in `stats` unchanged. */
function isRecent({ mtimeMs, ctimeMs }: ListedFile['stats'], nowMs: number): boolean {
  return Math.min(Math.abs(nowMs - mtimeMs), Math.abs(nowMs - ctimeMs)) < TIMESTAMP_RESOLUTION_MS;
}

/** Whether `record` describes the present content of its file, whose `stats` were just read. */
export function isCurrent(record: FileRecord, stats: ListedFile['stats']): boolean {
  if (record.mtimeMs !== stats.mtimeMs || record.ctimeMs !== stats.ctimeMs || record.size !== stats.size) return false;
  if (record.contentHash === undefined) return true;
  const nowMs = Date.now();
  const bytes = tryReadFile(record.file);
  if (!bytes || hash('sha256', bytes, 'base64') !== record.contentHash) return false;
  if (!isRecent(stats, nowMs)) record.contentHash = undefined;
  return true;
}

/** The names by which other files and queries refer to a file. */
function getAliases(title: string, heading: string | undefined): string[] {
  const name = path.posix.parse(title).name;
  // A number is too common in text to identify the file that it names.
  return [...(/^\d{1,5}$/.test(name) ? [] : [name]), ...(heading ? [heading] : [])];
}

/** Links come from the unparsed text, so they are not yet masked. */
const hasNoSecret = (link: readonly string[]): boolean => maskSecrets(link.join(' ')) === link.join(' ');

/** Reads, parses and masks a file. Returns undefined if it is unreadable, which may be temporary. */
export async function readFileForIndex(
  { file, base, stats }: ListedFile,
  signal: AbortSignal,
): Promise<[FileRecord, FileContent] | undefined> {
  const readAtMs = Date.now();
  const bytes = tryReadFile(file);
  if (!bytes) return undefined;
  const title = getDisplayPath(file, base);
  const contentHash = isRecent(stats, readAtMs) ? hash('sha256', bytes, 'base64') : undefined;
  const { mtimeMs, ctimeMs, size } = stats;
  const record = { file, title, mtimeMs, ctimeMs, size, readAtMs, contentHash };
  try {
    const parsed = await parseDocument(bytes, { fileName: title }, signal);
    const chunks = splitIntoChunks(parsed.blocks, 'en');
    const format = getFormat({ fileName: title });
    // The first section of a source file is a definition, which does not name the file.
    const heading = format === 'code' ? undefined : chunks.find(({ section }) => section.length > 0)?.section[0];
    const aliases = getAliases(title, parsed.title ?? heading);
    const titleKeys = chunks.length > 0 ? [...getTitleKeys([title, ...aliases])] : [];
    const hasLinks = (format === 'markdown' || format === 'mdx' || format === 'text') && bytes.includes('[');
    const links = hasLinks ? [...extractFileLinks(bytes.toString(), title)].filter(hasNoSecret) : [];
    return [
      { ...record, isCode: format === 'code', aliases, titleKeys, pagesWithoutText: parsed.pagesWithoutText },
      { chunks, links },
    ];
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof ParseError)) return undefined;
    return [
      { ...record, error: error.details },
      { chunks: [], links: [] },
    ];
  }
}
