import type { JSX } from 'preact';
import { postToHost } from '../host.ts';
import type { PageAction } from '../messages.ts';

export function Icon({ name }: { name: string }): JSX.Element {
  return <span class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export type ActionHandler = (action: string) => void;

export const postAction: ActionHandler = (action) => postToHost({ type: 'act', action });

interface ButtonsProps {
  readonly actions: readonly PageAction[];
  readonly onAct?: ActionHandler;
}

export function Buttons({ actions, onAct = postAction }: ButtonsProps): JSX.Element | null {
  if (actions.length === 0) return null;
  return (
    <div class="buttons">
      {actions.map(({ id, label, icon, isPrimary }) => (
        <button key={id} type="button" class={isPrimary ? 'button primary' : 'button'} onClick={() => onAct(id)}>
          {icon && <Icon name={icon} />}
          {label}
        </button>
      ))}
    </div>
  );
}

/** Icon buttons. An action without an icon shows its label. */
export function Toolbar({ actions }: ButtonsProps): JSX.Element {
  return (
    <div class="toolbar">
      {actions.map(({ id, label, icon }) => (
        <button key={id} type="button" class="tool" title={label} aria-label={label} onClick={() => postAction(id)}>
          {icon ? <Icon name={icon} /> : label}
        </button>
      ))}
    </div>
  );
}
