import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { SavedReport } from '../../report/schema.ts';
import { Facts, Header } from '../components/Header.tsx';
import { Body } from './Body.tsx';
import { getReportFacts } from './facts.ts';
import { useSections } from './sections.ts';

/** The sidebar's view: a report's first written section, which is its lead if it has one. */
export function Summary({ report }: { report: SavedReport | undefined }): JSX.Element {
  const first = report?.sections.find((section) => section.markdown.trim() !== '');
  const sections = useSections(report && first && { ...report, sections: [first] }, false);
  useLayoutEffect(() => scrollTo(0, 0), []);
  return (
    <main class="page summary">
      {report ? (
        <>
          <Header
            title={report.title}
            facts={[]}
            toolbar={[{ id: 'open', label: l10n.t('Open Report'), icon: 'open-preview' }]}
          />
          <Body report={report} sections={sections} isDraft={false} />
          <Facts facts={getReportFacts(report, report.usage)} />
        </>
      ) : (
        <>
          <h1 class="unseen">{l10n.t('Summary')}</h1>
          <p>{l10n.t('Select a report to see its summary here.')}</p>
        </>
      )}
    </main>
  );
}
