import { ConfigError } from '../errors.ts';
import { readTextFile } from './textFile.ts';

export async function readEnvFile(file: string): Promise<Record<string, string>> {
  const text = await readTextFile(file);
  if (text === undefined) throw new ConfigError({ code: 'fileUnreadable', file, detail: 'ENOENT' });
  // UTF-16 without a byte order mark is valid UTF-8, and would parse as no variables at all.
  if (text.includes('\0')) throw new ConfigError({ code: 'notUtf8', file });
  const { parse } = await import('dotenv');
  return parse(text);
}
