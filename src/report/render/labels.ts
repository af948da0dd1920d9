import { type FlaggedSentence, getFlaggedSentences } from './annotate.ts';
import { formatCost, formatIsoDate, getLocale, type Translator } from '../format.ts';
import type {
  CitationFlag,
  ReportNotice,
  Report,
  ReportSection,
  ReportSource,
  ReportUsage,
  UncheckedSentence,
  UnreadFile,
} from '../schema.ts';

// Labels shared by the page and both exports. Every result is plain text.

export function formatNotice(notice: ReportNotice, t: Translator): string {
  switch (notice.code) {
    case 'articlesUnread':
      return t('These articles could not be read, and were left out: {0}.', notice.titles.join(', '));
    case 'otherMeanings':
      return t('This topic has other meanings: {0}.', notice.titles.join('; '));
    case 'spellingCorrected':
      return t('“{0}” was read as “{1}”.', notice.typed, notice.corrected);
    case 'sourceUnavailable':
      return t('The source stopped responding, so this report rests on what had been read by then.');
    case 'englishSources':
      return t('Nothing was found in the language “{0}”, so the sources are in English.', notice.language);
    case 'documentsSkipped':
      return formatSkippedPaths(notice.count, notice.paths, t);
    case 'filesUnread': {
      const names = notice.files.map((file) => formatUnreadFile(file, t));
      return t('These files were not read: {0}.', formatTruncatedList(names, notice.count));
    }
    case 'filesUnsupported':
      return t(
        'Files in formats that Precis does not read were left out: {0}.',
        notice.kinds.map(({ kind, count }) => `${kind || t('no extension')} (${count})`).join(', '),
      );
    case 'sourceFailed':
      return t('The source “{0}” could not be searched: {1}', notice.source, notice.detail);
    case 'cutOff':
      return t('The answer was cut off before its end.');
    case 'refused':
      return t('The model declined to answer, in whole or in part.');
    case 'unfinished':
      return notice.headings.length === 0
        ? t('This report stopped early.')
        : t('This report stopped early. These sections were not written: {0}.', notice.headings.join('; '));
    case 'unchecked':
      return t('Some of this report’s citations have not been checked.');
  }
}

function formatUnreadFile({ path, cause, detail }: UnreadFile, t: Translator): string {
  const causes = {
    scanned: t('scanned, needs OCR'),
    encrypted: t('encrypted'),
    damaged: t('damaged'),
    oversized: t('too large'),
    binary: t('not text'),
    unsupported: t('unsupported format'),
    unreadable: t('could not be opened'),
  };
  return `${path} (${causes[cause]}${detail ? `: ${detail}` : ''})`;
}

/** `names` are the first of `count`. */
function formatTruncatedList(names: readonly string[], count: number): string {
  return [...names, ...(count > names.length ? [`… (+${count - names.length})`] : [])].join(', ');
}

/** `paths` names the first of `count` skipped files and directories. */
function formatSkippedPaths(count: number, paths: readonly string[] | undefined, t: Translator): string {
  const names = paths && formatTruncatedList(paths, count);
  const text = t('Documents left out because they are too large or could not be read: {0}.', names ?? count);
  const hasIgnoreFile = paths?.some((file) => file.endsWith('.gitignore'));
  return hasIgnoreFile ? `${text} ${t('Below an unreadable .gitignore, only files that git tracks are read.')}` : text;
}

/** The note under a section whose text ends early. */
export function getIncompleteNote({ incomplete }: ReportSection, t: Translator): string | undefined {
  if (incomplete === 'cutOff') return formatNotice({ code: 'cutOff' }, t);
  return incomplete && t('Unfinished: the writing stopped here.');
}

/** One line for each search that the model requested, in the order of the sections. */
export function formatSearches({ sections }: Report, t: Translator): string[] {
  return sections
    .flatMap(({ searches = [] }) => searches)
    .map(({ query, passageCount }) =>
      passageCount === undefined
        ? t('“{0}” (the search failed)', query)
        : t('“{0}” (new passages: {1})', query, passageCount),
    );
}

export function formatFlagReasons({ flags }: FlaggedSentence, t: Translator): string {
  return flags.map((flag) => formatFlag(flag, t)).join(' ');
}

function formatFlag({ reason, missing, passage }: CitationFlag, t: Translator): string {
  const items = missing.join('; ');
  switch (reason) {
    case 'uncited':
      return t('This sentence cites no passage.');
    case 'unknownMarker':
      return t('This sentence cited a passage that does not exist.');
    case 'number':
      return t('Number or date not found in the cited passages: {0}.', items);
    case 'name':
      return t('Name not found in the cited passages: {0}.', items);
    case 'quotation':
      return t('Quotation not found in the cited passages: {0}.', items);
    case 'unit':
      return t('The cited passages give this number in another unit: {0}.', items);
    case 'sign':
      return t('The cited passages give this number with the opposite sign: {0}.', items);
    case 'negation':
      return t('The cited passages may say the opposite: {0}.', items);
    case 'unsupported':
      return t('Much of this sentence was not found in the cited passages: {0}.', items);
    case 'wrongPassage':
      return t('This sentence matches passage {0}, which it does not cite.', passage ?? '?');
  }
}

export function formatUncheckedReason({ reason }: UncheckedSentence, t: Translator): string {
  switch (reason) {
    case 'language':
      return t('Its passages are in another language, so only its numbers and dates were checked.');
    case 'paraphrase':
      return t('It rewords its passages too freely for a comparison of wording.');
    case 'commentary':
      return t('It seems to introduce other text, or to comment on the sources.');
  }
}

export function getExcerptsLabel(t: Translator): string {
  return t('These are excerpts, not a summary. No model was used.');
}

export function getCheckCaveat(t: Translator): string {
  return t('This is a check of wording, not of truth.');
}

/** What the citation check found, for a report that had one. */
export function getCheckNote(report: Report, t: Translator): string | undefined {
  if (report.kind !== 'summary' || report.sections.every(({ markdown }) => markdown.trim() === '')) return undefined;
  const flagged = report.sections.reduce((sum, section) => sum + getFlaggedSentences(section).length, 0);
  if (flagged === 0 && report.notices.some((notice) => notice.code === 'unchecked')) return undefined;
  const uncheckedCount = report.sections.reduce((sum, { unchecked }) => sum + (unchecked?.length ?? 0), 0);
  return [
    t('Each sentence’s numbers, dates, names and quotations were looked for in the passages that it cites.'),
    flagged === 0 ? t('No sentence was flagged.') : t('Sentences flagged: {0}.', flagged),
    ...(uncheckedCount > 0 ? [t('Sentences that could not be fully checked: {0}.', uncheckedCount)] : []),
    getCheckCaveat(t),
  ].join(' ');
}

/** A third-party tool's text has no known author, even if the tool used sampling. */
export function getAuthorNote(
  { kind, model, usage }: Report & { usage?: ReportUsage },
  t: Translator,
): string | undefined {
  const models = usage?.models.join(', ') || model;
  return kind === 'summary' && models ? t('Written by {0}.', models) : undefined;
}

/** The statement of changes that a share-alike licence asks for. */
export function getAdaptationNote(report: Report, t: Translator): string | undefined {
  if (!report.sources.some((source) => source.licence)) return undefined;
  if (!report.sources.every((source) => source.licence))
    return t('This text was adapted from the sources above. Each licence applies only to the source that names it.');
  return report.kind === 'excerpts'
    ? t('This text was adapted from the sources above by selecting and reformatting passages. Their licence applies.')
    : t('This text was adapted from the sources above by a language model. Their licence applies.');
}

export function formatSourceDetails({ file, revision, readAt, suppliedBy }: ReportSource, t: Translator): string {
  const read = formatIsoDate(readAt);
  if (suppliedBy !== undefined && suppliedBy !== 'documents') return t('from {0}, read {1}', suppliedBy, read);
  if (revision === undefined) return t('read {0}', read);
  return file === undefined
    ? t('revision {0}, read {1}', revision, read)
    : t('modified {0}, read {1}', revision.replace(/T[\d:.]+Z$/, ''), read);
}

/** The models, the tokens and the cost. */
export function formatUsageFacts(usage: ReportUsage, language: string, t: Translator): string[] {
  const count = new Intl.NumberFormat(getLocale(language));
  const cost = formatCost(usage.cost, language);
  return [
    ...usage.models,
    t('{0} tokens in, {1} out', count.format(usage.inputTokens), count.format(usage.outputTokens)),
    usage.isEstimate ? t('{0} (estimate)', cost) : cost,
  ];
}
