import type { Chunk, ChunkedDocument } from '../document.ts';
import { normalizeForSearch, isUnspaced } from '../../text/normalize.ts';
import type { AnalyzedQuery } from '../query/analyzedQuery.ts';
import { getTitleKeys, toTitleKey } from '../query/entities.ts';
import { findMentions, type Mention } from './mentions.ts';
import { getMaxScore, raiseScore, sortByScore, type ChunkScores, type KeywordScores } from './keywordScores.ts';
import type { Postings, TermIndex } from '../termIndex.ts';

/** Passages that are connected by names, and that together match more of the query than each does. */
interface PassageChain {
  readonly chunks: readonly Chunk[];
  /** From 0 to 1, on the scale of the first-hop scores. */
  readonly score: number;
}

export interface HopResult {
  readonly scores: ChunkScores;
  /** The mentions that were followed, the most promising first, for a source that can fetch more documents. */
  readonly mentions: Mention[];
}

/** How many chains are extended at each hop. */
const BEAM_WIDTHS = [5, 4, 2];
const MAX_EXTENSIONS_PER_CHAIN = 8;
const HOP_DECAY = 0.95;
/** The strength of a shared name, where a link or a title has 1. */
const SHARED_NAME_STRENGTH = 0.8;
/** The share of a hop's score that it gets without matching any further keyword. */
const BASE_SHARE = { lead: 0.6, other: 0.35 };
/** The weight of a name that has no keyword within `PROXIMITY_CHARACTERS`. */
const DISTANT_WEIGHT = 0.8;
/** A name in more passages than this connects none of them. */
const MAX_NAME_FREQUENCY = 300;
/** The strength of a name in a document's title or first `SUBJECT_CHARACTERS`. */
const SUBJECT_STRENGTH = 0.95;
const SUBJECT_CHARACTERS = 45;
const SAME_DOCUMENT_STRENGTH = 0.8;
const MAX_HOMONYMS = 3;
/** The first hop has already searched for a name that is in the query. */
const QUERY_NAME_WEIGHT = 0.5;
/** A title is a strong connection even if its name is frequent. */
const TITLE_SPECIFICITY_EXPONENT = 0.4;
const PROXIMITY_CHARACTERS = 40;
const MATCHED_KEYWORD_WEIGHT = 0.15;
const SPECIFICITY_EXPONENT = 1.4;

/** Takes the second hop and later ones: follows names from the best passages, as term queries on `index`. */
export class HopSearch {
  readonly #index: TermIndex;
  readonly #keywords: readonly KeywordScores[];
  readonly #query: AnalyzedQuery;
  readonly #postingsByName = new Map<string, Postings>();
  readonly #mentionScores = new Map<Mention, number>();

  constructor(index: TermIndex, keywords: readonly KeywordScores[], query: AnalyzedQuery) {
    this.#index = index;
    this.#keywords = keywords;
    this.#query = query;
  }

  /** Runs a beam search from the best of `seeds`, whose scores are from 0 to 1. */
  run(seeds: ChunkScores): HopResult {
    const scores: ChunkScores = new Map();
    const extended = new Set<Chunk | undefined>();
    let chains: PassageChain[] = sortByScore(seeds)
      .slice(0, BEAM_WIDTHS[0])
      .map(([chunk, score]) => ({ chunks: [chunk], score }));
    for (const [depth, width] of BEAM_WIDTHS.entries()) {
      const beam: PassageChain[] = [];
      for (const chain of chains) {
        if (beam.length === width || extended.has(chain.chunks.at(-1))) continue;
        if (depth > 0) extended.add(chain.chunks.at(-1));
        beam.push(chain);
      }
      chains = beam.flatMap((chain) => this.#extendChain(chain)).sort((a, b) => b.score - a.score);
      for (const { chunks, score } of chains) for (const chunk of chunks) raiseScore(scores, chunk, score);
    }
    return { scores, mentions: sortByScore(this.#mentionScores).map(([mention]) => mention) };
  }

  #extendChain(chain: PassageChain): PassageChain[] {
    const last = chain.chunks.at(-1);
    // The names in code are mostly those of common types and libraries, which connect unrelated functions.
    if (!last || last.kind === 'code') return [];
    const { strengths, leads } = this.#findConnections(last, chain);
    const weights = this.#keywords.map(({ stem }) =>
      chain.chunks.some(({ searchText }) => searchText.includes(stem)) ? MATCHED_KEYWORD_WEIGHT : 1,
    );
    const gains: ChunkScores = new Map();
    for (const [chunk, strength] of strengths) {
      const gain = this.#keywords.reduce(
        (sum, { scores }, position) => sum + (weights[position] ?? 0) * (scores.get(chunk) ?? 0),
        0,
      );
      if (!chain.chunks.includes(chunk)) gains.set(chunk, gain * strength);
    }
    const maxGain = getMaxScore(gains) || 1;
    const scores: ChunkScores = new Map();
    for (const [chunk, gain] of gains) {
      const base = leads.has(chunk) ? BASE_SHARE.lead : BASE_SHARE.other;
      scores.set(chunk, base * (strengths.get(chunk) ?? 0) + (1 - base) * (gain / maxGain));
    }
    return sortByScore(scores)
      .slice(0, MAX_EXTENSIONS_PER_CHAIN)
      .map(([chunk, score]) => ({ chunks: [...chain.chunks, chunk], score: chain.score * score * HOP_DECAY }));
  }

  /** The passages that `chunk` links to, names, or shares a name with, each with a strength from 0 to 1. */
  #findConnections(chunk: Chunk, chain: PassageChain): { strengths: ChunkScores; leads: Set<Chunk | undefined> } {
    const strengths: ChunkScores = new Map();
    const leads = new Set<Chunk | undefined>();
    const document = this.#index.getDocument(chunk);
    const connectHomonyms = (homonyms: readonly ChunkedDocument[], strength: number): void => {
      // Among many documents of one name, only the keywords can choose.
      const isAmbiguous = homonyms.length > MAX_HOMONYMS;
      for (const { chunks } of homonyms) {
        if (!isAmbiguous) leads.add(chunks[0]);
        for (const target of chunks) raiseScore(strengths, target, strength);
      }
    };
    const connectName = (name: string, weight: number): void => {
      const postings = this.#getNamePostings(name);
      if (postings.size > MAX_NAME_FREQUENCY) return;
      const strength = weight * SHARED_NAME_STRENGTH * this.#getSpecificity(postings.size);
      for (const target of postings.keys()) if (target.source !== chunk.source) raiseScore(strengths, target, strength);
    };

    // The rest of the document is about the same subject, which it calls "he" or "it".
    connectHomonyms([document], SAME_DOCUMENT_STRENGTH);
    const ownKeys = getTitleKeys([document.source.title, ...(document.aliases ?? [])]);
    for (const key of ownKeys) connectName(key, this.#isInQuery(key) ? QUERY_NAME_WEIGHT : 1);
    const text = ` ${normalizeForSearch(chunk.text)}`;
    for (const mention of findMentions(chunk, document, this.#query.language)) {
      const name = normalizeForSearch(mention.text);
      const weight = this.#isInQuery(name) ? QUERY_NAME_WEIGHT : this.#isNearKeyword(name, text) ? 1 : DISTANT_WEIGHT;
      const targets = this.#index.findByTitle(toTitleKey(mention.linkTarget ?? name));
      const specificity = mention.linkTarget
        ? 1
        : this.#getSpecificity(this.#getNamePostings(name).size) ** TITLE_SPECIFICITY_EXPONENT;
      const isOther = (target: ChunkedDocument): boolean => target !== document;
      if (targets.length > 0) connectHomonyms(targets.filter(isOther), weight * specificity);
      else connectHomonyms(this.#findBySubject(name).filter(isOther), weight * specificity * SUBJECT_STRENGTH);
      // Among a few fetched articles even "London" is rare, so a shared name connects nothing.
      if (!this.#query.isIndexPartial) connectName(name, weight);
      if (targets.length === 0) this.#mentionScores.set(mention, chain.score * weight * (mention.linkTarget ? 1 : 0.6));
    }
    return { strengths, leads };
  }

  /** The documents whose opening words hold every word of `name`, as "David Ryan Adams is" does for "Ryan Adams". */
  #findBySubject(name: string): ChunkedDocument[] {
    const words = name.split(' ');
    const [rarest] = words
      .filter((word) => (this.#index.countOccurrences?.(` ${word} `) ?? 0) <= MAX_NAME_FREQUENCY * 5)
      .map((word) => this.#getNamePostings(word))
      .sort((a, b) => a.size - b.size);
    if (!rarest || rarest.size > MAX_NAME_FREQUENCY) return [];
    return [...(rarest.getFirstChunks?.() ?? rarest.keys())].flatMap((chunk) => {
      const document = this.#index.getDocument(chunk);
      if (document.chunks[0] !== chunk) return [];
      const opening = `${chunk.searchText.slice(0, document.source.title.length + SUBJECT_CHARACTERS)} `;
      // One word is weak evidence, so it must be in a title.
      const text =
        words.length > 1
          ? opening
          : ` ${normalizeForSearch([document.source.title, ...(document.aliases ?? [])].join(' '))} `;
      return words.every((word) => text.includes(` ${word} `)) ? document : [];
    });
  }

  #getNamePostings(name: string): Postings {
    const postings = this.#postingsByName.get(name) ?? this.#index.getPostings(isUnspaced(name) ? name : ` ${name} `);
    this.#postingsByName.set(name, postings);
    return postings;
  }

  /** 1 for a name that two passages share, and 0 for one that all of them hold. */
  #getSpecificity(chunkFrequency: number): number {
    const total = this.#index.chunkCount + 2;
    return (Math.log(total / Math.max(2, chunkFrequency)) / Math.log(total / 2)) ** SPECIFICITY_EXPONENT;
  }

  #isInQuery(name: string): boolean {
    const words = name.split(' ').filter((word) => word.length > 3 || word === name);
    return words.length > 0 && words.every((word) => this.#keywords.some(({ stem }) => ` ${word} `.includes(stem)));
  }

  /** "directed by NAME" is a better candidate for a question about a director than "starring NAME". */
  #isNearKeyword(name: string, normalized: string): boolean {
    const offset = normalized.indexOf(name);
    const context = normalized.slice(Math.max(0, offset - PROXIMITY_CHARACTERS), offset);
    return this.#keywords.some(({ stem }) => context.includes(stem));
  }
}
