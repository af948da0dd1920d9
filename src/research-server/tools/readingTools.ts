import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { parseTopic } from '../../common/topic.ts';
import { escapeMarkdown } from '../../report/markers.ts';
import { reportSchema } from '../../report/schema.ts';
import type { Chunk } from '../retrieval/document.ts';
import { ResearchError } from '../errors.ts';
import { resolveRequestLanguage } from '../retrieval/query/requestLanguage.ts';
import { startResearch } from '../workflow/workflow.ts';
import { normalizeForSearch } from '../text/normalize.ts';
import { validateLanguage } from '../text/language.ts';
import { searchWiki } from '../sources/wiki/search.ts';
import { parseArticleUrl } from '../sources/wiki/titles.ts';
import { createRequestContext, type WikiSource } from '../sources/wiki/wikiSource.ts';
import { languageInput, READ_ONLY_ANNOTATIONS, requestLanguageInputs, sourceInputs } from './inputs.ts';
import { catchToolErrors, createToolResult } from './results.ts';
import { runWorkflow, type ToolSession } from './runWorkflow.ts';

const formatSectionPath = ({ section }: Chunk): string => section.join(' > ');

function registerSearchArticles(server: McpServer, wiki: WikiSource): void {
  const articleSchema = z.object({ title: z.string(), url: z.string(), snippet: z.string() });
  server.registerTool(
    'search_articles',
    {
      title: 'Search articles',
      description: 'Lists the wiki articles that best match some words or a question.',
      inputSchema: z.object({ query: z.string(), language: languageInput }),
      outputSchema: z.object({ articles: z.array(articleSchema), suggestions: z.array(z.string()) }),
      annotations: READ_ONLY_ANNOTATIONS,
    },
    (input, { mcpReq }) =>
      catchToolErrors(async () => {
        const query = { topic: parseTopic(input.query), language: validateLanguage(input.language) };
        const site = wiki.getSite(query.language);
        const { titles, snippets, suggestions } = await searchWiki(
          site,
          query,
          createRequestContext(mcpReq.signal),
          true,
        );
        const articles = titles.map((title) => ({
          title,
          url: site.getArticleUrl(title),
          snippet: snippets.get(title) ?? '',
        }));
        const lines = articles.map(({ title, url, snippet }) => `- ${escapeMarkdown(`${title}: ${snippet}`)} <${url}>`);
        const noResultsMessage = new ResearchError({ code: 'noResults', topic: query.topic, suggestions }).message;
        return createToolResult(lines.join('\n') || noResultsMessage, { articles, suggestions });
      }),
  );
}

function registerReadArticle(server: McpServer, wiki: WikiSource): void {
  server.registerTool(
    'read_article',
    {
      title: 'Read an article',
      description: 'Returns the text of a wiki article, or of one section, without references and navigation.',
      inputSchema: z.object({
        title: z.string().describe("The article's exact title, or its URL."),
        section: z.string().optional().describe('A heading. Its subsections are included.'),
        language: languageInput,
      }),
      outputSchema: z.object({
        source: reportSchema.shape.sources.element,
        outline: z.array(z.string()),
        text: z.string(),
      }),
      annotations: READ_ONLY_ANNOTATIONS,
    },
    (input, { mcpReq }) =>
      catchToolErrors(async () => {
        const { title, language = input.language } = parseArticleUrl(input.title) ?? { title: input.title };
        const site = wiki.getSite(validateLanguage(language));
        const requestContext = createRequestContext(mcpReq.signal);
        const [page] = await site.lookUpTitles([parseTopic(title)], requestContext);
        if (!page) throw new ResearchError({ code: 'noResults', topic: title, suggestions: [] });
        const { source, chunks } = await wiki.readArticle(site, page.title, requestContext);

        const outline = [...new Set(chunks.map(formatSectionPath))].filter(Boolean);
        const requestedSection = normalizeForSearch(input.section ?? '');
        const selected = chunks.filter(
          (chunk) =>
            !requestedSection ||
            [formatSectionPath(chunk), ...chunk.section].some(
              (heading) => normalizeForSearch(heading) === requestedSection,
            ),
        );
        if (requestedSection && selected.length === 0) {
          throw new Error(`"${source.title}" has no such section. Its sections are: ${outline.join('; ')}.`);
        }
        const text = selected
          .map((chunk, index) => {
            const opensSection = chunk.section.length > 0 && chunk.section !== selected[index - 1]?.section;
            return opensSection ? `## ${formatSectionPath(chunk)}\n\n${chunk.text}` : chunk.text;
          })
          .join('\n\n');
        const attribution = [source.url, source.licence?.name].filter(Boolean).join(', ');
        return createToolResult(`# ${source.title}\n\n${text}\n\nSource: ${attribution}`, { source, outline, text });
      }),
  );
}

function registerFindPassages(server: McpServer, session: ToolSession): void {
  server.registerTool(
    'find_passages',
    {
      title: 'Find passages',
      description:
        'Returns the numbered passages that best answer a question or survey a topic. It does not use sampling.',
      inputSchema: z.object({
        query: z.string(),
        ...requestLanguageInputs,
        ...sourceInputs,
        maxTokens: z
          .number()
          .int()
          .min(500)
          .max(20_000)
          .default(3000)
          .describe('The approximate token count to return.'),
      }),
      outputSchema: reportSchema,
      annotations: READ_ONLY_ANNOTATIONS,
    },
    ({ query, language, locale, maxTokens, ...sources }, context) =>
      catchToolErrors(() => {
        const topic = parseTopic(query);
        const researchInput = { topic, ...resolveRequestLanguage(topic, language, locale) };
        const budget = { question: maxTokens, survey: maxTokens };
        return runWorkflow(session, context, { topic, ...sources }, (workflow) =>
          startResearch({ ...workflow, canElicit: false }, { ...researchInput, depth: 'excerpts', budget }),
        );
      }),
  );
}

/** Registers the tools that return source text and never use sampling. */
export function registerReadingTools(server: McpServer, wiki: WikiSource, session: ToolSession): void {
  registerSearchArticles(server, wiki);
  registerReadArticle(server, wiki);
  registerFindPassages(server, session);
}
