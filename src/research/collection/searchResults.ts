import type { CallToolResult, ReadResourceResult } from '@modelcontextprotocol/client';
import { isObject, type JsonObject } from '../../common/json.ts';
import { parseJson } from '../../mcp/json.ts';
import type { SuppliedDocument } from '../../report/suppliedDocument.ts';

/** Field names in lower case without separators, by precedence. An issue's `html_url` precedes its API `url`. */
const TITLE_FIELDS = ['title', 'fullname', 'name', 'headline', 'subject', 'summary', 'path'];
const URL_FIELDS = ['htmlurl', 'weburl', 'permalink', 'url', 'link', 'contenturl', 'href', 'uri', 'pdfurl', 'source'];
const TEXT_FIELDS = `abstract summary description snippet extrasnippets excerpt highlights context content pagecontent
  rawcontent markdown text body`.split(/\s+/);
const FACT_FIELDS = ['authors', 'author', 'published', 'publisheddate', 'date', 'state', 'status'];
const MAX_JSON_DEPTH = 6;

const URL_LINE = /^[ \t*-]{0,8}(url|link|source)\**:\** {0,4}<?(https?:\/\/[^\s>]+)>?\s*$/i;
const LINK_LINE = /^(?:#{1,6}|\d+\.|[-*]) \**\[(.{1,300}?)\]\((https?:\/\/(?:[^\s()]|\([^\s()]*\))+)\)\**[ :-]*(.*)/;
const TITLE_LINES = [/^[ \t*\d.-]{0,8}title\**:\** (.+)/i, /^(?:#{1,6}|\d+\.|\[\d+\]) (.+)/];
const TEXT_LABEL = /^[ \t]{0,8}(?:description|content|summary|snippet|text|abstract): /gim;
/** Shorter text before the first result is a header, such as "Found 10 results". */
const MIN_PREAMBLE_LENGTH = 120;

type ResourceContents = ReadResourceResult['contents'][number];

/** Returns `value` if it is an HTTP(S) URL without credentials. */
function parseWebUrl(value: unknown): string | undefined {
  const url = typeof value === 'string' ? URL.parse(value) : null;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url.href : undefined;
}

function parseRecord(record: JsonObject): SuppliedDocument | undefined {
  // Jira and vector stores nest a result's fields.
  const entries = [record.metadata, record.fields, record].filter(isObject).flatMap((each) => Object.entries(each));
  const fields = new Map(entries.map(([name, value]) => [name.toLowerCase().replaceAll(/[_-]/g, ''), value]));
  const getStrings = (name: string): string[] =>
    [fields.get(name)].flat().filter((value): value is string => typeof value === 'string' && value.trim() !== '');
  const title = TITLE_FIELDS.flatMap(getStrings)[0];
  const url = URL_FIELDS.flatMap(getStrings).map(parseWebUrl).find(Boolean);
  const paragraphs = [...new Set(TEXT_FIELDS.flatMap(getStrings))];
  if (paragraphs.length === 0 && (title === undefined || url === undefined)) return undefined;
  const facts = FACT_FIELDS.filter((name) => getStrings(name).length > 0).map(
    (name) => `${name}: ${getStrings(name).join(', ')}`,
  );
  const text = [...(paragraphs.length > 0 ? paragraphs : [title]), facts.join('; ')].join('\n\n').trim();
  return { title: title ?? url ?? '', url, text };
}

function findRecords(value: unknown, depth = 0): SuppliedDocument[] {
  if (depth > MAX_JSON_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item) => findRecords(item, depth + 1));
  if (!isObject(value)) return [];
  const record = parseRecord(value);
  if (record && (depth > 0 || record.url)) return [record];
  // The envelope may have a `summary` or a `description` of its own.
  const nested = findRecords(Object.values(value), depth);
  return nested.length > 0 || !record ? nested : [record];
}

/** Splits a list of `Title:` and `URL:` lines, or of Markdown links. Empty if a URL cannot be attributed. */
function splitTextResults(text: string): SuppliedDocument[] {
  const lines = text.split(/\r?\n/);
  // A line with another label than the first is part of a result's text.
  const urlLabel = lines.map((line) => URL_LINE.exec(line)?.[1]).find(Boolean);
  const hasUrlLines = urlLabel !== undefined;
  const getUrl = (line: string): string | undefined => {
    const [, label, url] = URL_LINE.exec(line) ?? [];
    return label === urlLabel ? url : undefined;
  };
  const starts: { index: number; title: string; url?: string; lead?: string }[] = [];
  let searchStart = 0;
  for (const [index, line] of lines.entries()) {
    const link = hasUrlLines ? null : LINK_LINE.exec(line);
    if (link) starts.push({ index, title: link[1] ?? '', url: parseWebUrl(link[2]), lead: link[3] });
    const url = getUrl(line);
    if (url === undefined) continue;
    const candidates = lines.slice(searchStart, index);
    const pattern = TITLE_LINES.find((each) => candidates.some((candidate) => each.test(candidate)));
    if (!pattern) return [];
    const offset = candidates.findLastIndex((candidate) => pattern.test(candidate));
    const title = pattern.exec(candidates[offset] ?? '')?.[1] ?? '';
    starts.push({ index: searchStart + offset, title: title.replaceAll('**', ''), url: parseWebUrl(url) });
    searchStart = index + 1;
  }
  const preamble = lines.slice(0, starts[0]?.index).join('\n').trim();
  const hasPreamble = preamble.length >= MIN_PREAMBLE_LENGTH;
  // Links after a long text are that text's references.
  if (starts.length === 0 || (hasPreamble && !hasUrlLines)) return [];
  const results = starts.map(({ index, title, url, lead = '' }, position): SuppliedDocument => {
    const body = lines.slice(index + 1, starts[position + 1]?.index).filter((line) => !getUrl(line));
    return { title, url, text: [lead, ...body].join('\n').replaceAll(TEXT_LABEL, '').trim() || title };
  });
  return hasPreamble ? [...results, { title: '', text: preamble }] : results;
}

function parseText(text: string): SuppliedDocument[] {
  const json = parseJson(text);
  const documents = json === undefined ? splitTextResults(text) : findRecords(json);
  if (documents.length > 0) return documents;
  const isEmptyList = isObject(json) || Array.isArray(json) ? isEmptyResultList(json) : false;
  return isEmptyList || text.trim() === '' ? [] : [{ title: '', text }];
}

function isEmptyResultList(json: object): boolean {
  const lists = Array.isArray(json) ? [json] : Object.values(json).filter((value) => Array.isArray(value));
  return lists.length > 0 && lists.every((list) => list.length === 0);
}

function convertResource(contents: ResourceContents, title = contents.uri): SuppliedDocument {
  const content = 'text' in contents ? { text: contents.text } : { blob: contents.blob };
  return { title, url: parseWebUrl(contents.uri), mimeType: contents.mimeType, ...content };
}

/**
 * Converts the `result` of a search tool to documents, in the server's order. A `title` is empty if there is none.
 * @param readResource Reads a resource link from the same server. If it returns nothing, the link's description is used.
 */
export async function parseSearchResult(
  { content, structuredContent }: Pick<CallToolResult, 'content' | 'structuredContent'>,
  readResource: (uri: string) => Promise<readonly ResourceContents[]>,
): Promise<SuppliedDocument[]> {
  const records = findRecords(structuredContent);
  const converted = content.map(async (block): Promise<SuppliedDocument[]> => {
    // Text blocks repeat the structured content.
    if (block.type === 'text') return records.length > 0 ? [] : parseText(block.text);
    if (block.type === 'resource') return [convertResource(block.resource)];
    if (block.type !== 'resource_link') return [];
    const title = block.title ?? block.name;
    const contents = await readResource(block.uri);
    if (contents.length > 0) return contents.map((each) => convertResource(each, title));
    return [{ title, url: parseWebUrl(block.uri), text: block.description ?? title }];
  });
  const documents = [...records, ...(await Promise.all(converted)).flat()];
  if (documents.length > 0 || content.length > 0 || !structuredContent) return documents;
  return parseText(JSON.stringify(structuredContent));
}
