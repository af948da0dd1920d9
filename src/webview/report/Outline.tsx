import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { getBlockId } from '../components/Prose.tsx';
import { SOURCES_ID } from './Appendix.tsx';
import type { RenderedSection } from './sections.ts';

interface OutlineEntry {
  readonly id: string;
  readonly text: string;
  readonly level: number;
}

const MIN_HEADING_COUNT = 4;
const MAX_HEADING_LEVEL = 3;
/** A heading within this many pixels of the viewport's top is the current one. */
const CURRENT_HEADING_OFFSET = 120;

/** Returns no entries for a report with fewer than `MIN_HEADING_COUNT` headings. */
export function buildOutline(sections: readonly RenderedSection[], hasSources: boolean): OutlineEntry[] {
  const entries = sections.flatMap(({ id, blocks }) =>
    blocks.flatMap(({ heading }, index) =>
      heading && heading.level <= MAX_HEADING_LEVEL ? [{ id: getBlockId(id, index), ...heading }] : [],
    ),
  );
  if (entries.length < MIN_HEADING_COUNT) return [];
  return hasSources ? [...entries, { id: SOURCES_ID, text: l10n.t('Sources'), level: 2 }] : entries;
}

export function Outline({ entries }: { entries: readonly OutlineEntry[] }): JSX.Element {
  const [current, setCurrent] = useState<string>();
  useLayoutEffect(() => {
    const isPassed = ({ id }: OutlineEntry): boolean =>
      (document.getElementById(id)?.getBoundingClientRect().top ?? Infinity) < CURRENT_HEADING_OFFSET;
    const update = (): void => setCurrent(entries.findLast(isPassed)?.id);
    addEventListener('scroll', update);
    return () => removeEventListener('scroll', update);
  }, [entries]);

  return (
    <nav class="outline" aria-labelledby="outline-label">
      <div>
        <p class="label" id="outline-label">
          {l10n.t('Outline')}
        </p>
        <ul>
          {entries.map(({ id, text, level }) => (
            <li key={id} class={`level-${level}`}>
              {/* The editor scrolls to a fragment itself, but leaves the focus behind. */}
              <a
                href={`#${id}`}
                dir="auto"
                aria-current={id === current ? 'location' : undefined}
                onClick={() => document.getElementById(id)?.focus({ preventScroll: true })}
              >
                {text}
              </a>
            </li>
          ))}
        </ul>
      </div>
    </nav>
  );
}
