import type { CitationFlag, Report, ReportSection, UncheckedSentence } from '../../report/schema.ts';
import { getLocale } from '../../report/format.ts';
import type { CitedEvidence, EvidenceIndex } from './evidence.ts';
import { normalizeMarkers } from './markers.ts';
import { estimateTolerance, measureOverlap } from './overlap.ts';
import { SentenceChecker } from './sentenceChecker.ts';
import { parseSentences, type ParsedSentence } from './sentences.ts';

/** The sections that are written before `section`, so that a later section never changes its flags. */
function getEarlierSections(section: ReportSection, { sections }: Report): ReportSection[] {
  if (section.role === 'body') return [];
  return sections.filter((other) => other !== section && other.role !== 'followUp');
}

/** For each sentence, the evidence of the next sentence in its paragraph that cites any. */
function findNextCitations(sentences: readonly ParsedSentence[]): (readonly CitedEvidence[])[] {
  let next: ParsedSentence | undefined;
  return sentences
    .toReversed()
    .map((sentence) => {
      const evidence = next?.paragraphIndex === sentence.paragraphIndex ? next.cited : [];
      if (sentence.cited.length > 0) next = sentence;
      return evidence;
    })
    .toReversed();
}

/** Normalizes the markers of `section`, and replaces its `flags` and `unchecked`. */
export function checkSection(section: ReportSection, report: Report, evidenceIndex: EvidenceIndex): ReportSection {
  const isKnown = (number: number): boolean => evidenceIndex.has(number);
  const { markdown, removedOffsets } = normalizeMarkers(section.markdown, isKnown);
  // A marker that an earlier check removed is recorded only in its flag.
  const earlierFlags =
    markdown === section.markdown ? section.flags.filter(({ reason }) => reason === 'unknownMarker') : [];
  const pendingOffsets = [...removedOffsets, ...earlierFlags.map(({ end }) => end)].toSorted((a, b) => b - a);

  const question = section.role === 'followUp' ? `${report.topic}\n${section.heading ?? ''}` : report.topic;
  const context = { evidenceIndex, locale: getLocale(report.language).language, question };
  const sentences = parseSentences(markdown, context);
  const missingShares = getEarlierSections(section, report)
    .flatMap((other) => parseSentences(normalizeMarkers(other.markdown, isKnown).markdown, context))
    .concat(sentences)
    .filter(({ cited, isCrossLanguage }) => cited.length > 0 && !isCrossLanguage)
    .map(({ tokens, cited }) => measureOverlap(tokens, cited).missingShare);
  const checker = new SentenceChecker({ ...context, tolerance: estimateTolerance(missingShares, context.locale) });
  const nextCitations = findNextCitations(sentences);

  const flags: CitationFlag[] = [];
  const unchecked: UncheckedSentence[] = [];
  for (const [index, sentence] of sentences.entries()) {
    const { start, end } = sentence;
    const pendingCount = pendingOffsets.length;
    const nextStart = sentences[index + 1]?.start ?? Infinity;
    while (pendingOffsets.length > 0 && (pendingOffsets.at(-1) ?? 0) <= nextStart) pendingOffsets.pop();
    if (pendingOffsets.length < pendingCount) {
      flags.push({ start, end, reason: 'unknownMarker', missing: [] });
      continue;
    }
    const result = checker.check(sentence, nextCitations[index] ?? []);
    if (result && 'unchecked' in result) unchecked.push({ start, end, reason: result.unchecked });
    else if (result) flags.push({ start, end, ...result });
  }
  const checked: ReportSection = { ...section, markdown, flags, unchecked };
  if (unchecked.length === 0) delete checked.unchecked;
  return checked;
}
