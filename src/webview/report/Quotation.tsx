import type { JSX } from 'preact';
import { detectTextDirection } from '../../report/render/textDirection.ts';
import { getLocale } from '../../report/format.ts';
import { type CitationTarget, formatPassageLocation, getPassageUrl } from '../../report/citationTargets.ts';
import { findSupportingRanges } from '../../report/supportingRanges.ts';
import { postToHost } from '../host.ts';
import { translate } from '../locale.ts';

export function openSource(source: number, passage?: number): void {
  postToHost({ type: 'openSource', source, passage });
}

interface SourceLinkProps {
  readonly text: string;
  readonly url: string | undefined;
  /** Opens a source that has no URL. */
  readonly onOpen: () => void;
}

export function SourceLink({ text, url, onOpen }: SourceLinkProps): JSX.Element {
  return url === undefined ? (
    <button type="button" class="link" dir="auto" onClick={onOpen}>
      {text}
    </button>
  ) : (
    <a href={url} dir="auto">
      {text}
    </a>
  );
}

function highlightMatches(text: string, sentence: string): (string | JSX.Element)[] {
  const ranges = findSupportingRanges(sentence, text);
  const parts = ranges.flatMap(({ start, end }, index) => [
    text.slice(ranges[index - 1]?.end ?? 0, start),
    <mark>{text.slice(start, end)}</mark>,
  ]);
  return [...parts, text.slice(ranges.at(-1)?.end ?? 0)];
}

interface QuotationProps {
  readonly evidence: CitationTarget;
  /** The citing sentence. The words of the passage that match it are highlighted. */
  readonly sentence?: string;
}

/** A verbatim passage, under a link to its location. */
export function Quotation({ evidence: { passage, source }, sentence }: QuotationProps): JSX.Element {
  return (
    <div class="quotation" dir={detectTextDirection(passage.text)}>
      <p>
        <span class="muted">[{passage.number}] </span>
        <SourceLink
          text={formatPassageLocation(source, passage, translate)}
          url={getPassageUrl(source, passage)}
          onOpen={() => openSource(passage.source, passage.number)}
        />
      </p>
      <blockquote lang={source.language && getLocale(source.language).baseName}>
        {sentence ? highlightMatches(passage.text, sentence) : passage.text}
      </blockquote>
    </div>
  );
}
