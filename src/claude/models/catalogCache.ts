import { CodedError } from '../../common/errors.ts';
import { buildCatalog, type ClaudeCatalog } from './catalog.ts';
import type { ClaudeClient } from '../client.ts';
import { toAttemptError } from '../errors.ts';
import { fetchSnapshot, readSnapshot, getSnapshotPath, writeSnapshot, type CatalogSnapshot } from './listings.ts';

const CACHE_TTL_MS = 24 * 60 * 60_000;
/** The minimum interval between requests to the Models API. */
const MIN_REFRESH_INTERVAL_MS = 60_000;

/** Caches the Models API's catalog for one base URL, in memory and on disk. */
export class CatalogCache {
  readonly #client: ClaudeClient;
  readonly #file: string;
  readonly #loading: Promise<void>;
  #catalog = buildCatalog();
  #fetchedAt: number | undefined;
  #triedAt = 0;
  #refreshing: Promise<void> | undefined;

  constructor(client: ClaudeClient, storageDir: string) {
    this.#client = client;
    this.#file = getSnapshotPath(storageDir, client);
    this.#loading = readSnapshot(this.#file).then((snapshot) => snapshot && this.#applySnapshot(snapshot));
  }

  /** Stale-while-revalidate: awaits the API only without a cached catalog that has `requestedId`. May throw `wrongKey`. */
  async getCatalog(requestedId?: string): Promise<ClaudeCatalog> {
    await this.#loading;
    const mustWait =
      this.#fetchedAt === undefined || (requestedId !== undefined && !this.#catalog.findModel(requestedId));
    const isStale = Date.now() - (this.#fetchedAt ?? 0) > CACHE_TTL_MS;
    if ((mustWait || isStale) && !this.#refreshing && Date.now() - this.#triedAt > MIN_REFRESH_INTERVAL_MS) {
      this.#refreshing = this.#refresh().finally(() => (this.#refreshing = undefined));
      // If the refresh is not awaited, the Messages API reports the invalid key instead.
      this.#refreshing.catch(() => undefined);
    }
    if (mustWait) await this.#refreshing;
    return this.#catalog;
  }

  async #refresh(): Promise<void> {
    try {
      const snapshot = await fetchSnapshot(this.#client);
      this.#applySnapshot(snapshot);
      await writeSnapshot(this.#file, snapshot);
    } catch (error) {
      const { details } = toAttemptError(error, this.#client.claudeCredentials);
      if (details.code === 'wrongKey') throw new CodedError(details);
    }
    this.#triedAt = Date.now();
  }

  #applySnapshot({ listings, fetchedAt }: CatalogSnapshot): void {
    this.#catalog = buildCatalog(listings);
    this.#fetchedAt = fetchedAt;
  }
}
