import { setImmediate } from 'node:timers/promises';
import { foldText } from '../common/foldText.ts';
import type { SavedReport } from '../report/schema.ts';
import type { ReportStore, ReportListItem } from './reportStore.ts';

const READ_BATCH_SIZE = 32;

export interface ReportMatch extends ReportListItem {
  readonly title: string;
  readonly createdAt: string;
  /** The text around the first word of the query. */
  readonly snippet: string;
}

interface SearchEntry {
  readonly revision: number | undefined;
  readonly title: string;
  readonly createdAt: string;
  readonly paragraphs: readonly string[];
  readonly foldedTitle: string;
  readonly foldedText: string;
}

function createSearchEntry(report: SavedReport, revision: number | undefined): SearchEntry {
  const paragraphs = report.sections
    .flatMap(({ heading, markdown }) => [heading ?? '', ...markdown.split('\n')])
    .map((line) => line.replaceAll(/ ?\[\d+\]|[*`\\]|^[#>-]+ /g, '').trim())
    .filter((line) => line !== '');
  return {
    revision,
    title: report.title,
    createdAt: report.createdAt,
    paragraphs,
    foldedTitle: foldText(report.title),
    foldedText: foldText([report.title, report.topic, ...paragraphs].join('\n')),
  };
}

function buildSnippet({ paragraphs }: SearchEntry, word: string): string {
  const paragraph = paragraphs.find((candidate) => foldText(candidate).includes(word)) ?? paragraphs[0] ?? '';
  const start = Math.max(0, foldText(paragraph).indexOf(word) - 30);
  return `${start > 0 ? '…' : ''}${paragraph.slice(start, start + 160)}`.toWellFormed();
}

/** Full-text search of saved reports. It matches substrings, so languages without spaces need no tokenizer. */
export class ReportSearch {
  readonly #store: ReportStore;
  readonly #entries = new Map<string, SearchEntry>();
  #current: { readonly revision: number | undefined; readonly listings: Promise<ReportListItem[]> } | undefined;

  constructor(store: ReportStore) {
    this.#store = store;
    store.onDidChange((id) => {
      this.#entries.delete(id);
      this.#current = undefined;
    });
  }

  /** Finds reports that contain every word of `query`: title matches first, then in the store's order. */
  async find(query: string, limit: number): Promise<ReportMatch[]> {
    const words = foldText(query).match(/[^\s"“”«»]+/g) ?? [];
    const includesAllWords = (text: string): boolean => words.every((word) => text.includes(word));
    const listings = await this.updateIndex();
    const found = new Map<ReportListItem, SearchEntry>();
    for (const field of ['foldedTitle', 'foldedText'] as const) {
      for (const listing of listings) {
        if (found.size === limit) break;
        const entry = this.#entries.get(listing.id);
        if (entry && includesAllWords(entry[field])) found.set(listing, entry);
      }
    }
    return [...found].map(([{ id, isPinned }, entry]) => ({
      id,
      isPinned,
      title: entry.title,
      createdAt: entry.createdAt,
      snippet: buildSnippet(entry, words[0] ?? ''),
    }));
  }

  /** Indexes the reports that changed since the last search. */
  async updateIndex(): Promise<ReportListItem[]> {
    const revision = this.#store.getRevision();
    if (!this.#current || this.#current.revision !== revision) this.#current = { revision, listings: this.#readAll() };
    return this.#current.listings;
  }

  async #readAll(): Promise<ReportListItem[]> {
    const listings = await this.#store.list();
    for (let start = 0; start < listings.length; start += READ_BATCH_SIZE) {
      // An unreadable file is skipped here; the report list shows its error.
      await Promise.allSettled(listings.slice(start, start + READ_BATCH_SIZE).map(({ id }) => this.#read(id)));
      await setImmediate();
    }
    return listings;
  }

  async #read(id: string): Promise<void> {
    const revision = this.#store.getRevision(id);
    if (this.#entries.get(id)?.revision === revision) return;
    this.#entries.delete(id);
    this.#entries.set(id, createSearchEntry(await this.#store.read(id), revision));
  }
}
