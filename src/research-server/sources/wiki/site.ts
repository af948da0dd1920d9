import * as z from 'zod';
import { getErrorMessage } from '../../../common/errors.ts';
import type { ReportSource } from '../../../report/schema.ts';
import { createDocument, type ChunkedDocument } from '../../retrieval/document.ts';
import { parseArticle } from '../../parsers/mediawiki/article.ts';
import { deferLinkExtraction } from '../../parsers/mediawiki/links.ts';
import { createWikiError, type WikiRequestContext, type WikiHttpClient } from './httpClient.ts';

const pageSchema = z.object({
  title: z.string(),
  index: z.number().default(0),
  missing: z.boolean().optional(),
  invalid: z.boolean().optional(),
  pageprops: z.object({ disambiguation: z.string().optional() }).optional(),
});
const querySchema = z.object({
  pages: z.array(pageSchema).default([]),
  search: z.array(z.object({ title: z.string(), snippet: z.string().default('') })).default([]),
  redirects: z.array(z.object({ from: z.string(), to: z.string(), tofragment: z.string().optional() })).default([]),
  searchinfo: z.object({ suggestion: z.string().optional() }).optional(),
  general: z.object({ articlepath: z.string(), scriptpath: z.string(), lang: z.string() }).optional(),
  rightsinfo: z.object({ text: z.string(), url: z.string() }).optional(),
});
const apiResponseSchema = z.object({
  error: z.object({ code: z.string(), info: z.string().optional() }).optional(),
  query: querySchema.prefault({}),
});

type WikiPage = z.infer<typeof pageSchema> & {
  /** It was reached by a redirect to one of its sections. */
  readonly isSectionRedirect?: boolean;
  /** The titles that redirected to it. */
  readonly aliases: string[];
};
type ApiQueryResult = Omit<z.infer<typeof querySchema>, 'pages'> & { pages: WikiPage[] };

function parseApiResponse(body: string): z.infer<typeof apiResponseSchema> | undefined {
  try {
    return apiResponseSchema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

const getScriptPath = (path: string): string | undefined => /^(.*)\/(?:api|index)\.php/.exec(path)?.[1];
const encodeTitle = (title: string): string => encodeURIComponent(title.toWellFormed().replaceAll(' ', '_'));

/** One MediaWiki, in one language. */
export class WikiSite {
  readonly #client: WikiHttpClient;
  #baseUrl: URL;
  /** The candidate paths of `api.php`, until one of them responds. */
  #scriptPaths: string[];
  #siteInfo: Pick<ApiQueryResult, 'general' | 'rightsinfo'> | undefined;
  readonly #language: string | undefined;

  /** `language` is the value of `{lang}`, if the URL template has that placeholder. */
  constructor(client: WikiHttpClient, base: URL, language: string | undefined) {
    this.#client = client;
    this.#baseUrl = base;
    this.#language = language;
    const path = base.pathname.replace(/\/(?:wiki\/[^/]+)?$/, '');
    const script = getScriptPath(path);
    this.#scriptPaths = script === undefined ? [`${path.replace(/\/w$/, '')}/w`, path] : [script];
  }

  /** Sends an Action API query. The first one also fetches the licence and article path from `siteinfo`. */
  async query(
    parameters: Record<string, string>,
    context: WikiRequestContext,
    canRetry = true,
  ): Promise<ApiQueryResult> {
    const search = new URLSearchParams({
      action: 'query',
      format: 'json',
      formatversion: '2',
      prop: 'pageprops',
      ppprop: 'disambiguation',
      redirects: '1',
      ...(!this.#siteInfo && { meta: 'siteinfo', siprop: 'general|rightsinfo' }),
      ...parameters,
    });
    for (const scriptPath of this.#scriptPaths) {
      const url = this.#resolvePath(`${scriptPath}/api.php?${search}`);
      const response = await this.#client.get(url, context);
      const apiResponse = parseApiResponse(response.body);
      if (!apiResponse) continue;
      // Stores the redirect target, since each redirect counts against the request budget.
      this.#baseUrl = new URL(response.url.origin);
      this.#scriptPaths = [getScriptPath(response.url.pathname) ?? scriptPath];
      if (apiResponse.error?.code === 'cirrussearch-too-busy-error' && canRetry)
        return this.query(parameters, context, false);
      if (apiResponse.error)
        throw createWikiError(url, (apiResponse.error.info ?? apiResponse.error.code).slice(0, 200));
      const { general, rightsinfo, pages, redirects } = apiResponse.query;
      if (general) this.#siteInfo = { general, rightsinfo };
      const found = pages
        .filter(({ missing, invalid }) => !missing && !invalid)
        .map((page) => ({
          ...page,
          isSectionRedirect: redirects.some(({ to, tofragment }) => to === page.title && tofragment),
          aliases: redirects.filter(({ to }) => to === page.title).map(({ from }) => from),
        }));
      return { ...apiResponse.query, pages: found.sort((a, b) => a.index - b.index) };
    }
    throw createWikiError(this.#baseUrl, 'there is no MediaWiki API at this URL');
  }

  /** The pages of these exact titles, after redirects. */
  async lookUpTitles(titles: readonly string[], context: WikiRequestContext): Promise<WikiPage[]> {
    // MediaWiki would take "C#" for "C", and a bar separates titles.
    const valid = [...new Set(titles)].filter((title) => !/[#|]/.test(title) && title.length <= 255);
    return valid.length === 0 ? [] : (await this.query({ titles: valid.join('|'), converttitles: '1' }, context)).pages;
  }

  /** Uses only the path from `siteinfo`, so that the URL stays on the configured origin. */
  getArticleUrl(title: string): string {
    const { articlepath = '/wiki/$1', scriptpath = '/w' } = this.#siteInfo?.general ?? {};
    const [actual = ''] = this.#scriptPaths;
    const prefix = actual.endsWith(scriptpath) ? actual.slice(0, actual.length - scriptpath.length) : '';
    const name = encodeTitle(title).replace(/%2F|%3A|%2C/g, decodeURIComponent);
    return this.#resolvePath(prefix + articlepath.replace('$1', () => name)).href;
  }

  prefetch(title: string, context: WikiRequestContext): void {
    this.#client.prefetch(this.#getHtmlUrl(title), context);
  }

  isPrefetched(title: string, context: WikiRequestContext): boolean {
    return context.prefetched?.href === this.#getHtmlUrl(title).href;
  }

  async fetchArticle(title: string, context: WikiRequestContext): Promise<ChunkedDocument> {
    const url = this.#getHtmlUrl(title);
    const { status, headers, body } = await this.#client.get(url, context);
    if (status === 404) throw createWikiError(url, `HTTP 404 for "${title}"`);
    const revision = /"(\d+)\//.exec(headers.get('etag') ?? '') ?? /\/revision\/(\d+)"/.exec(body.slice(0, 2000));
    const source: ReportSource = {
      title,
      url: this.getArticleUrl(title),
      language: this.#language ?? this.#siteInfo?.general?.lang,
      revision: revision?.[1],
      readAt: new Date().toISOString(),
      licence: this.#getLicence(),
    };
    try {
      return { ...createDocument(source, await parseArticle(body)), getLinks: deferLinkExtraction(body) };
    } catch (error) {
      throw createWikiError(url, getErrorMessage(error));
    }
  }

  #getHtmlUrl(title: string): URL {
    return this.#resolvePath(
      this.#client.isWikimedia
        ? `/api/rest_v1/page/html/${encodeTitle(title)}`
        : `${this.#scriptPaths[0]}/rest.php/v1/page/${encodeTitle(title)}/html`,
    );
  }

  #getLicence(): ReportSource['licence'] {
    const { text, url } = this.#siteInfo?.rightsinfo ?? {};
    const licenceUrl = url ? URL.parse(url, this.#baseUrl.href) : null;
    if (!text || !licenceUrl || !/^https?:$/.test(licenceUrl.protocol)) return undefined;
    const [, kind, version] = /creativecommons\.org\/licenses\/([a-z-]+)\/([\d.]+)/.exec(licenceUrl.href) ?? [];
    return { name: kind ? `CC ${kind.toUpperCase()} ${version}` : text, url: licenceUrl.href };
  }

  #resolvePath(path: string): URL {
    return new URL(`${this.#baseUrl.origin}/${path.replace(/^\//, '')}`);
  }
}
