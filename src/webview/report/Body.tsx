import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { getLocale } from '../../report/format.ts';
import type { Report } from '../../report/schema.ts';
import { getExcerptsLabel, getIncompleteNote, formatNotice } from '../../report/render/labels.ts';
import { translate } from '../locale.ts';
import { Note } from '../components/Banners.tsx';
import { Prose } from '../components/Prose.tsx';
import { HoverCards } from './HoverCards.tsx';
import type { RenderedSection } from './sections.ts';

interface BodyProps {
  readonly report: Report;
  readonly sections: readonly RenderedSection[];
  readonly isDraft: boolean;
}

/** The report's notices, followed by its sections. */
export function Body({ report, sections, isDraft }: BodyProps): JSX.Element {
  return (
    <>
      {report.kind === 'excerpts' && <Note icon="quote" text={getExcerptsLabel(translate)} />}
      {report.notices.map((notice) => (
        <Note
          icon={['otherMeanings', 'englishSources', 'spellingCorrected'].includes(notice.code) ? 'info' : 'warning'}
          text={formatNotice(notice, translate)}
        />
      ))}
      <HoverCards report={report}>
        <article class="prose" lang={getLocale(report.language).baseName} aria-busy={isDraft}>
          {sections.map((rendered) => (
            <SectionText key={rendered.id} rendered={rendered} isDraft={isDraft} />
          ))}
        </article>
      </HoverCards>
    </>
  );
}

function SectionText({ rendered, isDraft }: { rendered: RenderedSection; isDraft: boolean }): JSX.Element | null {
  const { id, section, blocks } = rendered;
  const prose = useMemo(() => <Prose blocks={blocks} id={id} />, [blocks, id]);
  const isUnwritten = section.markdown.trim() === '';
  if (isUnwritten && !isDraft) return null;
  const incompleteNote = getIncompleteNote(section, translate);
  return (
    <section class={section.role === 'followUp' ? 'follow-up-answer' : undefined}>
      {prose}
      {incompleteNote && <Note icon="warning" text={incompleteNote} />}
      {isUnwritten && <div class="unwritten" role="img" aria-label={l10n.t('Not written yet')} />}
    </section>
  );
}
