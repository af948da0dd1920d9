import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './Buttons.tsx';

interface DisclosureProps {
  readonly summary: ComponentChildren;
  /** Opens or closes it whenever this changes. */
  readonly open?: boolean;
  readonly children: ComponentChildren;
}

/** A disclosure whose content is not rendered until it is first opened. */
export function Disclosure({ summary, open = false, children }: DisclosureProps): JSX.Element {
  const [wasOpened, setWasOpened] = useState(open);
  return (
    <details class="fold" open={open} onToggle={() => setWasOpened(true)}>
      <summary>
        <Icon name="chevron-right" />
        {summary}
      </summary>
      {(open || wasOpened) && children}
    </details>
  );
}
