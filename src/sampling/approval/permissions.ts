import type { RequestContext, ServerIdentity, ToolCall } from '../../common/requestContext.ts';
import type { GrantStore } from './grantStore.ts';
import type { SamplingGrant, GrantDuration } from '../service.ts';

type PermissionSubject = Pick<RequestContext, 'server' | 'calls'>;

/** The state of a request under the user's existing grants, blocks and denials. */
export type PermissionState = 'blocked' | 'denied' | 'granted' | 'undecided';

/** The scopes that `calls` need grants for: each workspace folder, and `undefined` for a call without folders. */
function getGrantScopes(calls: readonly ToolCall[]): (string | undefined)[] {
  if (calls.length === 0) return [undefined];
  return [...new Set(calls.flatMap<string | undefined>(({ folders }) => (folders.length > 0 ? folders : [undefined])))];
}

/** A legacy grant or block was stored with `identity` alone, which includes the folder that was open. */
function toLegacyServer({ name, identity }: ServerIdentity): ServerIdentity {
  return { name, identity };
}

/** Whether a block of `a` also applies to `b`. */
export function isSameServer(a: ServerIdentity, b: ServerIdentity): boolean {
  return a.identity === b.identity || (a.definitionId !== undefined && a.definitionId === b.definitionId);
}

/** The folder of a legacy grant is unknown, so the name is all that links it to `server` in another folder. */
function matchesLegacyGrantByName({ server: stored }: SamplingGrant, server: ServerIdentity): boolean {
  return server.hasGlobalName === true && stored.definitionId === undefined && stored.name === server.name;
}

export class PermissionPolicy {
  readonly #store: GrantStore;
  readonly #grantedRuns = new WeakSet<ToolCall>();
  readonly #deniedRuns = new WeakSet<ToolCall>();

  constructor(store: GrantStore) {
    this.#store = store;
  }

  getPermissionState({ server, calls }: PermissionSubject): PermissionState {
    if (this.#isBlocked(server)) return 'blocked';
    const denied = calls.filter((call) => this.#deniedRuns.has(call));
    // If a denied call and a new one are both open, the request may belong to either, so it needs approval.
    if (denied.length > 0) return denied.length === calls.length ? 'denied' : 'undecided';
    const uncovered = calls.filter((call) => !this.#grantedRuns.has(call));
    if (calls.length > 0 && uncovered.length === 0) return 'granted';
    return getGrantScopes(uncovered).every((folder) => this.#isGranted(server, folder)) ? 'granted' : 'undecided';
  }

  deny(calls: readonly ToolCall[]): void {
    for (const call of calls) this.#deniedRuns.add(call);
  }

  async grant({ server, calls }: PermissionSubject, duration: GrantDuration): Promise<void> {
    if (duration === 'run') for (const call of calls) this.#grantedRuns.add(call);
    else await Promise.all(getGrantScopes(calls).map((folder) => this.#store.add({ server, kind: duration, folder })));
  }

  /** Also revokes the server's grants in every workspace folder, so that removing the block does not restore them. */
  async block(server: ServerIdentity): Promise<void> {
    const replaced = (await this.#store.list()).filter(
      (grant) => isSameServer(grant.server, server) || matchesLegacyGrantByName(grant, server),
    );
    const revokeAll = (grants: SamplingGrant[]): Promise<unknown> =>
      Promise.all(grants.map((grant) => this.#store.remove(grant)));
    await revokeAll(replaced.filter(({ kind }) => kind !== 'blocked'));
    await this.#store.add({ server, kind: 'blocked' });
    // A legacy block would otherwise remain after this one is removed.
    const blockId = server.definitionId ?? server.identity;
    await revokeAll(
      replaced.filter(
        ({ kind, server: stored }) => kind === 'blocked' && (stored.definitionId ?? stored.identity) !== blockId,
      ),
    );
  }

  /** The block or the grants that apply to `server` in this window. */
  async listForServer(server: ServerIdentity): Promise<SamplingGrant[]> {
    await this.migrateLegacyGrants(server);
    if (this.#isBlocked(server)) return [{ server, kind: 'blocked' }];
    const grantId = server.grantId ?? server.identity;
    return (await this.#store.list()).filter(
      ({ kind, server: stored }) =>
        kind !== 'blocked' && (stored.identity === server.identity || stored.grantId === grantId),
    );
  }

  /** Stores the legacy block or grant of `server` under its current ids. If that fails, the legacy file still holds. */
  async migrateLegacyGrants(server: ServerIdentity): Promise<void> {
    if (server.definitionId === undefined) return;
    const findLegacy = (kind: SamplingGrant['kind']): SamplingGrant | undefined => {
      const stored = this.#store.read({ server: toLegacyServer(server), kind });
      return stored?.server.definitionId === undefined ? stored : undefined;
    };
    try {
      if (findLegacy('blocked')) await this.block(server);
      const legacyGrant = findLegacy('always');
      if (!legacyGrant || this.#isBlocked(server)) return;
      await this.#store.add({ server, kind: 'always' });
      if ((server.grantId ?? server.identity) !== server.identity) await this.#store.remove(legacyGrant);
    } catch {
      // The next request tries again.
    }
  }

  #isStored(grant: SamplingGrant): boolean {
    if (this.#store.has(grant)) return true;
    return (
      grant.server.definitionId !== undefined && this.#store.has({ ...grant, server: toLegacyServer(grant.server) })
    );
  }

  #isBlocked(server: ServerIdentity): boolean {
    return (
      this.#isStored({ server, kind: 'blocked' }) ||
      (server.hasGlobalName === true && this.#store.hasLegacyBlock(server))
    );
  }

  #isGranted(server: ServerIdentity, folder: string | undefined): boolean {
    return this.#store.has({ server, kind: 'session', folder }) || this.#isStored({ server, kind: 'always', folder });
  }
}
