import { CodedError } from '../common/errors.ts';
import { truncateText } from '../common/text.ts';
import { parseTopic } from '../common/topic.ts';
import { toWikiLanguage } from '../common/wikiLanguage.ts';
import type { ResearchDepth, Report } from '../report/schema.ts';
import { toSourceSelection } from '../report/sourceNames.ts';
import type { ResearchClientErrorDetails } from './errors.ts';

export interface LanguageOptions {
  /** Set only if the user chose one. Otherwise the server detects the language of the topic. */
  readonly language?: string;
  /** The editor's display language, for a topic whose language or script is ambiguous. */
  readonly locale?: string;
}

export type ResearchRequest = Pick<Report, 'topic' | 'depth' | 'source' | 'include'> & LanguageOptions;

const DEPTHS: readonly ResearchDepth[] = ['brief', 'deep', 'excerpts'];
const BUILT_IN_SOURCES = ['wikipedia', 'workspace'];

function throwInvalidArgument(name: string): never {
  throw new CodedError<ResearchClientErrorDetails>({ code: 'badResearchArgument', name });
}

/** Accepts one value in place of a list. */
function parseStringList(name: string, value: unknown, isValid: (text: string) => boolean): string[] {
  return [value]
    .flat()
    .map((each: unknown) => (typeof each === 'string' && isValid(each) ? each : throwInvalidArgument(name)));
}

/**
 * Validates `input` from a script, an agent or a restored panel, and applies the defaults.
 * @param configuredSources The names in `precis.research.sources`.
 */
export function parseResearchRequest(
  input: Readonly<Record<string, unknown>>,
  defaults: LanguageOptions,
  configuredSources: readonly string[] = [],
): ResearchRequest {
  const { topic = '', language = '', depth = 'brief' } = input;
  const include = parseStringList('include', input.include ?? [], (pattern) => pattern.trim() !== '');
  const { source = include.length > 0 ? 'workspace' : 'wikipedia' } = input;
  const names = parseStringList('source', source, (name) => [...BUILT_IN_SOURCES, ...configuredSources].includes(name));
  const chosenLanguage = typeof language === 'string' ? language.trim() : throwInvalidArgument('language');
  return {
    topic: typeof topic === 'string' ? parseTopic(topic) : throwInvalidArgument('topic'),
    ...defaults,
    ...(chosenLanguage && { language: chosenLanguage }),
    depth: DEPTHS.find((known) => known === depth) ?? throwInvalidArgument('depth'),
    source: names.length > 0 ? toSourceSelection(names) : throwInvalidArgument('source'),
    ...(include.length > 0 && { include }),
  };
}

/** The request that repeats a report, in the same language and script. */
export function getResearchRequest({ topic, language, script, depth, source, include }: Report): ResearchRequest {
  const isChinese = language === 'zh' && script !== undefined;
  return {
    topic,
    language: isChinese ? `zh-${script.toLowerCase()}` : language,
    depth,
    source,
    ...(include && { include }),
  };
}

/** The wiki code for a tool that does not detect languages. */
export function getFallbackLanguage({ language, locale = 'en' }: LanguageOptions): string {
  return toWikiLanguage(language ?? locale);
}

export function formatReportTitle(topic: string): string {
  return truncateText(topic.replaceAll(/\s+/g, ' '), 100);
}
