import type { JSX } from 'preact';
import { detectTextDirection } from '../../report/render/textDirection.ts';
import type { PageAction } from '../messages.ts';
import { Toolbar } from './Buttons.tsx';

/** A topic can be a pasted paragraph. A longer title gets a smaller font and a line clamp. */
const LONG_TITLE_LENGTH = 80;

interface HeaderProps {
  readonly title: string;
  readonly facts: readonly string[];
  readonly toolbar?: readonly PageAction[];
}

export function Header({ title, facts, toolbar = [] }: HeaderProps): JSX.Element {
  const isLong = title.length > LONG_TITLE_LENGTH;
  return (
    <header class="header">
      <h1 dir={detectTextDirection(title)} class={isLong ? 'long' : undefined} title={isLong ? title : undefined}>
        {title}
      </h1>
      {toolbar.length > 0 && <Toolbar actions={toolbar} />}
      <Facts facts={facts} />
    </header>
  );
}

export function Facts({ facts }: Pick<HeaderProps, 'facts'>): JSX.Element | null {
  const shown = facts.filter(Boolean);
  if (shown.length === 0) return null;
  return (
    <ul class="facts">
      {shown.map((fact) => (
        <li>{fact}</li>
      ))}
    </ul>
  );
}
