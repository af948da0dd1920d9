import { readFile, stat } from 'node:fs/promises';
import { hasErrorCode, getErrorMessage } from '../../common/errors.ts';
import { MAX_CONFIG_BYTES, MEGABYTE } from '../limits.ts';
import { ConfigError } from '../errors.ts';

/** Reads `file` as UTF-8. Resolves to undefined if it does not exist, and otherwise rejects with a `ConfigError`. */
export async function readTextFile(file: string, maxBytes = MAX_CONFIG_BYTES): Promise<string | undefined> {
  try {
    const stats = await stat(file);
    // A repository can symlink its config to a pipe or a device, whose read would never end.
    if (!stats.isFile()) throw new Error('It is not a regular file.');
    if (stats.size > maxBytes) throw new ConfigError({ code: 'fileTooLarge', file, megabytes: maxBytes / MEGABYTE });
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    if (hasErrorCode(error, 'ENOENT') || hasErrorCode(error, 'ENOTDIR')) return undefined;
    if (hasErrorCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) throw new ConfigError({ code: 'notUtf8', file });
    throw new ConfigError({ code: 'fileUnreadable', file, detail: getErrorMessage(error) });
  }
}
