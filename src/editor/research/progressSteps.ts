import { l10n } from 'vscode';
import { findPageUrls } from '../../common/topicUrls.ts';
import type { RunProgress } from '../../research/runProgress.ts';
import type { ProgressStep } from '../../webview/messages.ts';

function assignStepStates(stages: readonly Omit<ProgressStep, 'state'>[], activeIndex: number): ProgressStep[] {
  return stages.map((stage, index) => {
    if (index === activeIndex) return { ...stage, state: 'active' };
    return { ...stage, state: index < activeIndex ? 'done' : 'todo' };
  });
}

function formatSearchLabel({ topic, source }: RunProgress['request']): string {
  if (source === 'workspace') return l10n.t('Searching the workspace');
  const isWikiOnly = source === 'wikipedia' && findPageUrls(topic).length === 0;
  return isWikiOnly ? l10n.t('Searching Wikipedia') : l10n.t('Searching the sources');
}

export function buildProgressSteps({
  request,
  stage,
  titles,
  indexing,
  queries,
  isModelSearching,
  message,
  records,
  isThirdPartyTool,
}: RunProgress): ProgressStep[] {
  const isWaiting = records.some(({ status }) => status === 'preparing' || status === 'waiting');
  const hasSent = records.some(({ times }) => times.sent !== undefined);
  const samplingSteps = [{ label: l10n.t('Waiting for approval') }, { label: l10n.t('Writing') }];
  const samplingStepIndex = isWaiting || !hasSent ? 0 : 1;
  if (isThirdPartyTool && stage === 'starting') {
    return assignStepStates(
      [{ label: l10n.t('Running the tool'), detail: message }, ...samplingSteps],
      records.length > 0 ? 1 + samplingStepIndex : 0,
    );
  }
  const retrievalSteps = [
    stage === 'indexing' && indexing
      ? { label: l10n.t('Indexing the workspace'), detail: l10n.t('{0} of {1} files', indexing.done, indexing.total) }
      : { label: formatSearchLabel(request) },
    { label: l10n.t('Reading'), detail: titles.join(', ') },
  ];
  const retrievalStepIndex = stage === 'reading' ? 1 : 0;
  if (request.depth === 'excerpts') return assignStepStates(retrievalSteps, retrievalStepIndex);
  const isPlanning = stage !== 'writing' && records.some(({ times }) => times.ended === undefined);
  if (isPlanning && !isWaiting) {
    return assignStepStates(
      [...retrievalSteps, { label: l10n.t('Planning the outline') }, ...samplingSteps.slice(1)],
      retrievalSteps.length,
    );
  }
  const searchSteps = [...retrievalSteps, ...queries.map((detail) => ({ label: l10n.t('Searching again'), detail }))];
  const steps = [...searchSteps, ...samplingSteps];
  if (isModelSearching) return assignStepStates(steps, searchSteps.length - 1);
  return assignStepStates(
    steps,
    stage === 'writing' || isPlanning ? searchSteps.length + samplingStepIndex : retrievalStepIndex,
  );
}
