import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { ReportPage, ProgressStep } from '../messages.ts';
import { Buttons, Icon } from '../components/Buttons.tsx';

const ICONS: Record<ProgressStep['state'], string> = {
  done: 'check',
  active: 'loading codicon-modifier-spin',
  todo: 'circle-small',
};

export function Progress({ steps }: { steps: readonly ProgressStep[] }): JSX.Element {
  return (
    <div class="progress">
      <ol aria-label={l10n.t('Progress')}>
        {steps.map(({ label, detail, state }) => (
          <li class={state} aria-current={state === 'active' ? 'step' : undefined}>
            <Icon name={ICONS[state]} />
            <span>
              {label} {detail && <bdi class="muted">{detail}</bdi>}
              {state === 'done' && <span class="unseen"> {l10n.t('(done)')}</span>}
            </span>
          </li>
        ))}
      </ol>
      <Buttons actions={[{ id: 'cancel', label: l10n.t('Cancel') }]} />
    </div>
  );
}

/** The live region for screen readers: it announces each stage once, and completion. */
export function Announcer({ state: { running, report, banners } }: { state: ReportPage }): JSX.Element {
  const hasRun = useRef(false);
  hasRun.current ||= running !== undefined;
  const isReady = hasRun.current && report && !running && banners.length === 0;
  return (
    <div class="unseen" role="status">
      {isReady ? l10n.t('The report is ready.') : running?.steps.findLast((step) => step.state === 'active')?.label}
    </div>
  );
}
