import * as l10n from '@vscode/l10n';
import { useRef } from 'preact/hooks';
import { getFlaggedSentences } from '../../report/render/annotate.ts';
import { escapeHtml, type HtmlBlock, type MarkRenderer, renderSection } from '../../report/render/html.ts';
import type { Report, ReportSection } from '../../report/schema.ts';
import {
  type CitationTarget,
  getCitationTargets,
  formatPassageLocation,
  getPassageUrl,
} from '../../report/citationTargets.ts';
import { formatFlagReasons } from '../../report/render/labels.ts';
import { translate } from '../locale.ts';

export interface RenderedSection {
  readonly id: string;
  readonly section: ReportSection;
  readonly blocks: readonly HtmlBlock[];
}

interface SectionCacheEntry {
  readonly input: string;
  /** The target key of each cited number, since a later state may add its passage. */
  readonly cited: Map<number, string>;
  readonly blocks: readonly HtmlBlock[];
}

/** Every state contains the whole report, so a section is parsed again only if it changed. */
export function useSections(report: Report | undefined, isDraft: boolean): RenderedSection[] {
  const cache = useRef<SectionCacheEntry[]>([]);
  if (!report) return [];
  const evidence = getCitationTargets(report);
  return report.sections.map((whole, index) => {
    // A marker that is still being written would flash as text.
    const section = isDraft ? { ...whole, markdown: whole.markdown.replace(/ ?\[[\d, ]{0,20}$/, '') } : whole;
    const input = report.kind + JSON.stringify(section);
    let rendered = cache.current[index];
    if (
      rendered?.input !== input ||
      [...rendered.cited].some(([number, was]) => getTargetKey(evidence.get(number)) !== was)
    ) {
      const cited = new Map<number, string>();
      const marks = report.kind === 'text' ? undefined : createMarkRenderer(section, evidence, cited);
      rendered = { input, cited, blocks: renderSection(section, marks) };
      cache.current[index] = rendered;
    }
    return { id: `section-${index}`, section, blocks: rendered.blocks };
  });
}

function getTargetKey(found: CitationTarget | undefined): string {
  return found
    ? `${found.source.url} ${found.passage.anchor} ${formatPassageLocation(found.source, found.passage, translate)}`
    : '';
}

function createMarkRenderer(
  section: ReportSection,
  evidence: Map<number, CitationTarget>,
  cited: Map<number, string>,
): MarkRenderer {
  const flagged = getFlaggedSentences(section);
  return {
    citation(number) {
      const found = evidence.get(number);
      cited.set(number, getTargetKey(found));
      if (!found) return undefined;
      const label = escapeHtml(`[${number}] ${formatPassageLocation(found.source, found.passage, translate)}`);
      const attributes = `class="citation" data-citation="${number}" aria-label="${label}"`;
      const url = getPassageUrl(found.source, found.passage);
      return url === undefined
        ? `<button type="button" ${attributes}>[${number}]</button>`
        : `<a href="${escapeHtml(url)}" ${attributes}>[${number}]</a>`;
    },
    flag(index) {
      const sentence = flagged[index];
      const reasons = sentence ? formatFlagReasons(sentence, translate) : '';
      const label = escapeHtml(l10n.t('Flagged: {0}', reasons));
      return `<button type="button" class="flag codicon codicon-warning" data-reasons="${escapeHtml(reasons)}" aria-label="${label}"></button>`;
    },
  };
}
