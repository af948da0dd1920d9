import { env, l10n } from 'vscode';
import { getLocale } from '../../report/format.ts';
import type { StepName } from '../../report/steps.ts';
import type { RunOffer } from '../../sampling/service.ts';
import { formatDollars } from '../format.ts';

function describeStep({ name, maxCount, maxSearches }: RunOffer['steps'][number]): string {
  const labels: Record<string, string> = {
    brief: l10n.t('write a brief'),
    plan: l10n.t('plan the report'),
    section: l10n.t('write up to {0} sections', maxCount),
    lead: l10n.t('write the opening'),
    followUp: l10n.t('answer the follow-up'),
  } satisfies Record<StepName, string>;
  const label = labels[name] ?? name;
  if (maxSearches === 0) return label;
  return maxCount === 1
    ? l10n.t('{0} (up to {1} further searches)', label, maxSearches)
    : l10n.t('{0} (up to {1} further searches each)', label, maxSearches);
}

/** The models, the cost ceiling and, the first time, the steps that Allow covers. */
export function describeRunOffer({ steps, maxCost, spentCost }: RunOffer, modelNames: readonly string[]): string {
  const models = new Intl.ListFormat(getLocale(env.language)).format(modelNames);
  if (spentCost !== undefined) {
    return l10n.t(
      'Research needs more than you allowed, and has cost {0} so far. It wants to continue with {1}, for at most {2} more.',
      formatDollars(spentCost),
      models,
      formatDollars(maxCost),
    );
  }
  return l10n.t(
    'Research wants to send prompts to {0}, for at most {1} in all. Steps: {2}.',
    models,
    formatDollars(maxCost),
    steps.map(describeStep).join(', '),
  );
}
