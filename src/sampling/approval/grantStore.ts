import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../common/atomicFile.ts';
import { Emitter } from '../../common/emitter.ts';
import type { ServerIdentity } from '../../common/requestContext.ts';
import { hasErrorCode } from '../../common/errors.ts';
import { createStorageError } from '../errors.ts';
import type { SamplingGrant } from '../service.ts';

const grantFileSchema = z.object({
  version: z.literal(1),
  grant: z.object({
    server: z.object({
      name: z.string(),
      identity: z.string(),
      definitionId: z.string().optional(),
      grantId: z.string().optional(),
      directory: z.string().optional(),
    }),
    kind: z.enum(['always', 'blocked']),
    folder: z.string().optional(),
    includesCode: z.boolean().optional(),
  }),
});

function serializeGrant({ server, kind, folder }: SamplingGrant): string {
  const { name, identity, definitionId, grantId, directory } = server;
  const grant = {
    server: { name, identity, definitionId, grantId, directory },
    kind,
    folder,
    ...(folder !== undefined && { includesCode: true }),
  };
  return JSON.stringify(grantFileSchema.parse({ version: 1, grant }));
}

function getGrantKey({ server, kind, folder }: SamplingGrant): string {
  const serverId = (kind === 'blocked' ? server.definitionId : server.grantId) ?? server.identity;
  return JSON.stringify([serverId, kind, folder]);
}

/** A file that is corrupt or has a later format version grants nothing, and is not modified. */
function readGrant(file: string): SamplingGrant | undefined {
  try {
    const { server, kind, folder, includesCode } = grantFileSchema.parse(JSON.parse(readFileSync(file, 'utf8'))).grant;
    const { name, identity, definitionId, grantId, directory } = server;
    const excludesCode = folder !== undefined && !includesCode;
    return {
      server: { name, identity, definitionId, grantId, directory },
      kind,
      folder,
      ...(excludesCode && { excludesCode }),
    };
  } catch {
    return undefined;
  }
}

/**
 * Keeps session grants in memory, and each other grant in a file. Files are read at every check, so a grant,
 * revocation or block in one window applies to the next request in every other.
 */
export class GrantStore {
  readonly #changes = new Emitter();
  readonly onDidChange = this.#changes.listen;
  readonly #sessionGrants = new Map<string, SamplingGrant>();
  readonly #files = new Map<string, string>();
  /** Grants that are being written. They already apply, so that a slow disk causes no second approval request. */
  readonly #pendingWrites = new Map<string, Promise<void>>();
  /** By file name. A file's kind and key never change, so each is parsed once. */
  readonly #parsedFiles = new Map<string, SamplingGrant | undefined>();
  readonly #directory: string;

  constructor(storageDir: string) {
    this.#directory = path.join(storageDir, 'grants');
  }

  has(grant: SamplingGrant): boolean {
    if (grant.kind === 'session') return this.#sessionGrants.has(getGrantKey(grant));
    if (this.#pendingWrites.has(this.#getFilePath(grant))) return true;
    const stored = this.read(grant);
    return stored !== undefined && !stored.excludesCode;
  }

  /** Returns the file's own content for `grant`, which may have fewer ids than `grant.server`. */
  read(grant: SamplingGrant): SamplingGrant | undefined {
    const file = this.#getFilePath(grant);
    return existsSync(file) ? readGrant(file) : undefined;
  }

  /** Whether a block without a `definitionId` has the name of `server`. */
  hasLegacyBlock({ name }: ServerIdentity): boolean {
    if (!existsSync(this.#directory)) return false;
    return readdirSync(this.#directory).some((fileName) => {
      if (!fileName.endsWith('.json')) return false;
      const grant = this.#parsedFiles.get(fileName) ?? readGrant(path.join(this.#directory, fileName));
      this.#parsedFiles.set(fileName, grant);
      return grant?.kind === 'blocked' && grant.server.definitionId === undefined && grant.server.name === name;
    });
  }

  async list(): Promise<SamplingGrant[]> {
    await Promise.allSettled(this.#pendingWrites.values());
    const names = await readdir(this.#directory).catch((error: unknown) => {
      if (hasErrorCode(error, 'ENOENT')) return [];
      throw createStorageError(this.#directory, error);
    });
    const stored = names
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => readGrant(path.join(this.#directory, name)) ?? []);
    return [...this.#sessionGrants.values(), ...stored];
  }

  async add(grant: SamplingGrant): Promise<void> {
    if (grant.kind === 'session') this.#sessionGrants.set(getGrantKey(grant), grant);
    else await this.#saveGrant(grant);
    this.#changes.emit();
  }

  async remove(grant: SamplingGrant): Promise<void> {
    if (grant.kind === 'session') this.#sessionGrants.delete(getGrantKey(grant));
    else await this.#modifyFile(grant, (file) => rm(file, { force: true }));
    this.#changes.emit();
  }

  async #saveGrant(grant: SamplingGrant): Promise<void> {
    const text = serializeGrant(grant);
    const file = this.#getFilePath(grant);
    const write = this.#modifyFile(grant, () => writeAtomically(file, text));
    this.#pendingWrites.set(file, write);
    await write.finally(() => this.#pendingWrites.delete(file));
  }

  async #modifyFile(grant: SamplingGrant, action: (file: string) => Promise<void>): Promise<void> {
    const file = this.#getFilePath(grant);
    await action(file).catch((error: unknown) => {
      throw createStorageError(file, error);
    });
  }

  #getFilePath(grant: SamplingGrant): string {
    const key = getGrantKey(grant);
    const file =
      this.#files.get(key) ??
      path.join(this.#directory, `${createHash('sha256').update(key).digest('hex').slice(0, 32)}.json`);
    this.#files.set(key, file);
    return file;
  }
}
