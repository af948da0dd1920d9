import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { getFlaggedSentences, getSentenceText } from '../../report/render/annotate.ts';
import type { Report } from '../../report/schema.ts';
import { getCitedTargets, partitionSources, sanitizeWebUrl } from '../../report/citationTargets.ts';
import {
  getAdaptationNote,
  getCheckNote,
  formatFlagReasons,
  formatSearches,
  formatSourceDetails,
  formatUncheckedReason,
} from '../../report/render/labels.ts';
import { translate } from '../locale.ts';
import { Icon } from '../components/Buttons.tsx';
import { Disclosure } from '../components/Disclosure.tsx';
import { openSource, Quotation, SourceLink } from './Quotation.tsx';

export const SOURCES_ID = 'sources';

export function CitationCheck({ report }: { report: Report }): JSX.Element | null {
  const note = getCheckNote(report, translate);
  if (note === undefined) return null;
  const uncheckedItems = report.sections.flatMap((section) =>
    (section.unchecked ?? []).map((sentence) => (
      <li>
        <q dir="auto">{getSentenceText(section, sentence)}</q>
        <div class="muted">{formatUncheckedReason(sentence, translate)}</div>
      </li>
    )),
  );
  return (
    <section class="appendix">
      <h2>{l10n.t('Citation check')}</h2>
      <p class="muted">{note}</p>
      {report.sections.flatMap((section) =>
        getFlaggedSentences(section).map((sentence) => (
          <div class="note flagged-sentence">
            <Icon name="warning" />
            <div>
              <q dir="auto">{getSentenceText(section, sentence)}</q>
              <div class="muted">{formatFlagReasons(sentence, translate)}</div>
            </div>
          </div>
        )),
      )}
      {uncheckedItems.length > 0 && (
        <Disclosure summary={l10n.t('Not fully checked ({0})', uncheckedItems.length)}>
          <ul class="rows">{uncheckedItems}</ul>
        </Disclosure>
      )}
    </section>
  );
}

export function Searches({ report }: { report: Report }): JSX.Element | null {
  const lines = formatSearches(report, translate);
  if (lines.length === 0) return null;
  return (
    <section class="appendix">
      <h2>{l10n.t('Searches by the model')}</h2>
      <ul class="rows">
        {lines.map((line) => (
          <li dir="auto">{line}</li>
        ))}
      </ul>
    </section>
  );
}

export function Sources({ report }: { report: Report }): JSX.Element | null {
  if (report.sources.length === 0) return null;
  const citedBySource = Map.groupBy(getCitedTargets(report).values(), ({ passage }) => passage.source);
  const { cited: citedSources, uncited } = partitionSources(report);
  const adaptation = getAdaptationNote(report, translate);
  const renderSources = (sources: Report['sources']): JSX.Element | false =>
    sources.length > 0 && (
      <ul class="rows">
        {sources.map((source) => {
          const index = report.sources.indexOf(source);
          const cited = citedBySource.get(index);
          return (
            <li class="source">
              <SourceLink text={source.title} url={sanitizeWebUrl(source.url)} onOpen={() => openSource(index)} />{' '}
              <span class="muted">
                {formatSourceDetails(source, translate)}
                {source.licence && ' · '}
                {source.licence && <a href={sanitizeWebUrl(source.licence.url)}>{source.licence.name}</a>}
              </span>
              {cited && (
                <Disclosure summary={l10n.t('Cited passages ({0})', cited.length)}>
                  {cited.map((evidence) => (
                    <Quotation evidence={evidence} />
                  ))}
                </Disclosure>
              )}
            </li>
          );
        })}
      </ul>
    );
  return (
    <section class="appendix" id={SOURCES_ID} tabIndex={-1}>
      <h2>{l10n.t('Sources')}</h2>
      {renderSources(citedSources)}
      {uncited.length > 0 && <h3>{l10n.t('Read but not cited')}</h3>}
      {renderSources(uncited)}
      {adaptation && <p class="muted">{adaptation}</p>}
    </section>
  );
}
