import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import type { SourceProvider, RetrievalResult, RetrievalRequest } from '../sourceProvider.ts';
import type { ChunkedDocument } from '../../retrieval/document.ts';
import { mentionsName } from '../../retrieval/ranking/bm25.ts';
import { isSourceError, ResearchError } from '../../errors.ts';
import { validateLanguage } from '../../text/language.ts';
import { createExpander } from './expansion.ts';
import { WikiHttpClient, type WikiRequestContext } from './httpClient.ts';
import { resolveQuery } from './queryResolution.ts';
import { searchWiki, findSimilarTitles, type WikiSearchResult } from './search.ts';
import { WikiSite } from './site.ts';
import { findArticleUrl, guessTitle, removeQualifier, replaceArticleUrls } from './titles.ts';

const MAX_REQUESTS = 10;
const SCRIPT_VARIANTS: Record<string, string> = { Hans: 'zh-cn', Hant: 'zh-tw', Latn: 'sr-el', Cyrl: 'sr-ec' };
const MAX_ARTICLES = 5;
/** A broad topic relies on its own article, and three articles can be fetched concurrently. */
const MAX_ARTICLES_FOR_SUBJECT = 3;
const MAX_ARTICLES_FOR_SUBQUERY = 3;
const CACHED_CHARACTERS = 20_000_000;
const CACHE_MINUTES = 30;
const WIKIMEDIA_URL =
  /^https?:\/\/[^/]*\.(?:wik(?:ipedia|tionary|ibooks|inews|iquote|isource|iversity|ivoyage|imedia|idata)|mediawiki)\.org(?:\/|$)/i;

/** The `continuation` of an ambiguity: the wiki that has the meanings, and the report's remaining request budget. */
const continuationSchema = z.object({ language: z.string(), requestsLeft: z.number() });

export function createRequestContext(signal: AbortSignal, script = ''): WikiRequestContext {
  return { signal, requestsLeft: MAX_REQUESTS, variant: SCRIPT_VARIANTS[script] };
}

function getCacheKey(site: WikiSite, title: string, { variant = '' }: WikiRequestContext): string {
  return `${site.getArticleUrl(title)} ${variant}`;
}

interface SiteSearch {
  readonly site: WikiSite;
  readonly query: string;
  readonly language: string;
  readonly result: WikiSearchResult;
  /** The language that had no results, if the search fell back to English. */
  readonly requestedLanguage?: string;
}

/** The source provider for Wikipedia or any other MediaWiki. */
export class WikiSource implements SourceProvider {
  readonly #urlTemplate: string;
  readonly #client: WikiHttpClient;
  readonly #sites = new LRUCache<string, WikiSite>({ max: 50 });
  readonly #articles = new LRUCache<string, ChunkedDocument>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ chunks }) =>
      chunks.reduce((sum, chunk) => sum + chunk.text.length + chunk.searchText.length, 500),
    ttl: CACHE_MINUTES * 60_000,
  });

  /** `urlTemplate` may contain `{lang}`. `timeoutMs` applies to each HTTP request. */
  constructor(urlTemplate: string, userAgent: string, timeoutMs?: number) {
    this.#urlTemplate = urlTemplate;
    this.#client = new WikiHttpClient(userAgent, WIKIMEDIA_URL.test(urlTemplate), timeoutMs);
  }

  getSite(language: string): WikiSite {
    // The code becomes part of a host name.
    const base = URL.parse(this.#urlTemplate.replaceAll('{lang}', validateLanguage(language)));
    if (!base || !/^https?:$/.test(base.protocol))
      throw new ResearchError({ code: 'badWikiUrl', url: this.#urlTemplate });
    const site =
      this.#sites.get(base.href) ??
      new WikiSite(this.#client, base, this.#urlTemplate.includes('{lang}') ? language : undefined);
    this.#sites.set(base.href, site);
    return site;
  }

  async readArticle(site: WikiSite, title: string, context: WikiRequestContext): Promise<ChunkedDocument> {
    const key = getCacheKey(site, title, context);
    const cached = this.#articles.get(key);
    if (cached) return cached;
    const document = await site.fetchArticle(title, context);
    this.#articles.set(key, document);
    return document;
  }

  async retrieve(request: RetrievalRequest): Promise<RetrievalResult> {
    const context = createRequestContext(request.signal, request.script);
    const cached = (request.knownSources ?? []).flatMap(
      ({ title, language = request.language }) =>
        this.#articles.get(getCacheKey(this.getSite(language), title, context)) ?? [],
    );
    const cachedResult: RetrievalResult = { documents: cached, notices: [{ code: 'sourceUnavailable' }] };
    if (request.isCacheOnly) return cachedResult;
    try {
      return await this.#retrieve(request, context);
    } catch (error) {
      if (cached.length > 0 && isSourceError(error)) return cachedResult;
      throw error;
    } finally {
      context.prefetched?.controller.abort();
    }
  }

  async #retrieve(request: RetrievalRequest, context: WikiRequestContext): Promise<RetrievalResult> {
    const { choice, knownSources = [] } = request;
    const continuation = choice && continuationSchema.parse(JSON.parse(choice.continuation));
    if (continuation) context.requestsLeft = Math.min(continuation.requestsLeft, MAX_REQUESTS);
    const { site, requestedLanguage, ...first } = await this.#search(request, context, continuation?.language);
    const canRewrite = !request.knownSources && !choice;
    const { query, topic, language, result, entities, notices } = await resolveQuery(site, first, context, canRewrite);
    if (requestedLanguage) notices.push({ code: 'englishSources', language: requestedLanguage });

    const { meanings = [] } = result;
    if (meanings.length > 1 && request.stopIfAmbiguous) {
      const state: z.infer<typeof continuationSchema> = { language, requestsLeft: context.requestsLeft };
      return { documents: [], ambiguity: { meanings, continuation: JSON.stringify(state) }, notices };
    }
    if (meanings.length > 1) notices.push({ code: 'otherMeanings', titles: meanings.slice(1) });
    const subject = choice?.meaning ?? result.subject ?? meanings[0];
    const otherMeanings = choice?.meanings ?? meanings;
    const hits = result.titles.filter((title) => !otherMeanings.includes(title));
    const candidates = new Set([
      ...(subject ? [subject] : []),
      ...knownSources.map(({ title }) => title),
      ...entities.map(({ target }) => target),
      ...hits,
    ]);
    const queryLimit = subject ? MAX_ARTICLES_FOR_SUBJECT : MAX_ARTICLES - Number(entities.length > 0);
    const limit = request.isSubquery ? MAX_ARTICLES_FOR_SUBQUERY : queryLimit;
    const requestBudget = context.requestsLeft + Number(subject !== undefined && site.isPrefetched(subject, context));
    const titles = [...candidates].slice(0, Math.max(1, Math.min(limit, requestBudget)));

    if (titles.length > 0) request.onReading?.(titles);
    const results = await Promise.allSettled(titles.map((title) => this.readArticle(site, title, context)));
    request.signal.throwIfAborted();
    const documents = results.flatMap((settled) =>
      settled.status === 'fulfilled' && settled.value.chunks.length > 0 ? settled.value : [],
    );
    if (documents.length === 0) {
      const rejected = results.find((settled) => settled.status === 'rejected');
      if (rejected) throw rejected.reason;
      const suggestions =
        result.suggestions.length > 0 ? result.suggestions : await findSimilarTitles(site, query, context);
      throw new ResearchError({ code: 'noResults', topic: query, suggestions });
    }
    const unread = titles.filter((_, index) => results[index]?.status === 'rejected');
    if (unread.length > 0) notices.push({ code: 'articlesUnread', titles: unread });
    const main = documents.find(({ source }) => source.title === subject);
    // The search also finds what shares only one word with the topic, such as the "element" of "Mercury (element)".
    const names = main && [removeQualifier(main.source.title), query];
    const isRelated = (document: ChunkedDocument): boolean =>
      names?.some((name) => mentionsName(document, name, language)) ?? true;
    return {
      documents: documents.filter((document) => document === main || isRelated(document)),
      subject: main,
      entities: entities.flatMap(({ span, target }) =>
        documents.filter(({ source }) => source.title === target).map((document) => ({ name: span.text, document })),
      ),
      resolvedTopic: topic,
      rewrittenQuery: query,
      // The model has already written a subquery's keywords.
      expand: request.isSubquery
        ? undefined
        : createExpander({
            site,
            language,
            requestContext: context,
            notices,
            readTitles: titles,
            hits,
            onReading: request.onReading,
            read: (title) => this.readArticle(site, title, context),
          }),
      notices,
    };
  }

  /** The subject's article is usually the longest, so it is fetched concurrently with the search. */
  #prefetch(site: WikiSite, title: string | undefined, context: WikiRequestContext): void {
    if (title && !this.#articles.has(getCacheKey(site, title, context))) site.prefetch(title, context);
  }

  /** Searches in the requested language, and falls back to English if there are no results. */
  async #search(request: RetrievalRequest, context: WikiRequestContext, choiceLanguage?: string): Promise<SiteSearch> {
    const link = findArticleUrl(request.query);
    const query = request.choice?.meaning ?? replaceArticleUrls(request.query);
    const [known] = request.knownSources ?? [];
    const language = link?.language ?? request.language;
    const searchLanguage = async (code: string): Promise<SiteSearch> => {
      const site = this.getSite(code);
      return {
        site,
        query,
        language: code,
        result: await searchWiki(site, { topic: query, language: code }, context, !known && !request.choice),
      };
    };
    const hasLanguages = this.#urlTemplate.includes('{lang}');
    // A report whose sources are in another language continues with that wiki.
    if (known) return searchLanguage((hasLanguages && known.language) || language);
    if (choiceLanguage !== undefined && choiceLanguage !== language) {
      return { ...(await searchLanguage(choiceLanguage)), requestedLanguage: language };
    }
    if (request.choice) return searchLanguage(language);

    const mayTryEnglish = hasLanguages && language !== 'en';
    // The English fallback leaves no request budget for a prefetch.
    if (!mayTryEnglish) this.#prefetch(this.getSite(language), link?.title ?? guessTitle(query), context);
    const own = await searchLanguage(language);
    if (own.result.titles.length > 0 || !mayTryEnglish) return own;
    const english = await searchLanguage('en');
    return english.result.titles.length > 0 ? { ...english, requestedLanguage: language } : own;
  }
}
