import type { ChunkedDocument } from '../document.ts';

/** A document that the request is about, and the words by which the request calls it. */
export interface Entity {
  readonly name: string;
  readonly document: ChunkedDocument;
}

export interface AnalyzedQuery {
  readonly keywords: readonly string[];
  /** The `keywords` that name no entity. */
  readonly aspectKeywords: readonly string[];
  readonly entities: readonly Entity[];
  /** The names of `entities`, and the other proper names in the query. */
  readonly names: readonly string[];
  /** Only passages of the entities, or that mention one, are on topic. */
  readonly isEntityScoped?: boolean;
  /** The index holds only the few documents that a remote search returned, so its frequencies are unreliable. */
  readonly isIndexPartial: boolean;
  readonly language: string;
}
