import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Report } from '../../report/schema.ts';
import { getCitationTargets } from '../../report/citationTargets.ts';
import { getCheckCaveat } from '../../report/render/labels.ts';
import { translate } from '../locale.ts';
import { openSource, Quotation } from './Quotation.tsx';

const CARD_ID = 'card';
const SHOW_DELAY_MS = 150;
/** Long enough for the pointer to cross from the marker into the card. */
const HIDE_DELAY_MS = 250;
const GAP = 6;
const SCROLL_KEYS: Record<string, number> = { ArrowDown: 40, ArrowUp: -40 };

function findMarker(target: EventTarget | null): HTMLElement | undefined {
  return (target instanceof Element && target.closest<HTMLElement>('.citation, .flag')) || undefined;
}

/** The last sentence before `marker` in its block, which is the one that it ends or interrupts. */
function getCitingSentence(marker: HTMLElement): string | undefined {
  const range = new Range();
  range.setStart(marker.closest('p, li, td, th, h2, h3, h4, h5, h6') ?? marker, 0);
  range.setEndBefore(marker);
  const text = range
    .toString()
    .replace(/\[\d+\]/g, '')
    .replaceAll('\n', ' ');
  return [...new Intl.Segmenter('und', { granularity: 'sentence' }).segment(text)].at(-1)?.segment;
}

function isInCard(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest('.card') !== null;
}

/** Shows a card for the citation or flag inside it that has the pointer or the focus. */
export function HoverCards({ report, children }: { report: Report; children: ComponentChildren }): JSX.Element {
  const [marker, setMarker] = useState<HTMLElement>();
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const card = useRef<HTMLDivElement | null>(null);
  const findCitationTarget = (element: HTMLElement | undefined) =>
    element && getCitationTargets(report).get(Number(element.dataset.citation));

  const show = (next: HTMLElement | undefined, delay?: number): void => {
    clearTimeout(timer.current);
    if (delay === undefined) setMarker(next);
    else timer.current = setTimeout(() => setMarker(next), delay);
  };
  const onPointerAt = (target: EventTarget | null): void => {
    const hovered = findMarker(target);
    if (isInCard(target)) clearTimeout(timer.current);
    else if (hovered) show(hovered, SHOW_DELAY_MS);
    else if (marker?.matches(':focus-visible')) clearTimeout(timer.current);
    else show(undefined, HIDE_DELAY_MS);
  };

  useLayoutEffect(() => {
    // A growing draft replaces its last paragraph, markers and all.
    if (marker && !marker.isConnected) setMarker(undefined);
    else if (marker && card.current) positionCard(card.current, marker);
  });

  useLayoutEffect(() => {
    if (!marker) return undefined;
    const controller = new AbortController();
    const repositionCard = (): void => {
      if (card.current) positionCard(card.current, marker);
    };
    const onKey = (event: KeyboardEvent): void => {
      const distance = SCROLL_KEYS[event.key];
      if (event.key === 'Escape') show(undefined);
      if (!distance || !card.current || card.current.scrollHeight <= card.current.clientHeight) return;
      event.preventDefault();
      card.current.scrollBy(0, distance);
    };
    addEventListener('keydown', onKey, controller);
    addEventListener('scroll', repositionCard, controller);
    addEventListener('resize', repositionCard, controller);
    return () => controller.abort();
  }, [marker]);

  useLayoutEffect(() => {
    marker?.setAttribute('aria-describedby', CARD_ID);
    return () => marker?.removeAttribute('aria-describedby');
  }, [marker]);

  const evidence = findCitationTarget(marker);
  return (
    <div
      onMouseOver={(event) => onPointerAt(event.target)}
      onMouseLeave={() => onPointerAt(null)}
      onFocusIn={(event) => isInCard(event.target) || show(findMarker(event.target))}
      onFocusOut={(event) => isInCard(event.relatedTarget) || card.current?.matches(':hover') || show(undefined)}
      onClick={(event) => {
        const clicked = findMarker(event.target);
        const found = findCitationTarget(clicked);
        if (clicked) show(clicked);
        if (found && clicked instanceof HTMLButtonElement) openSource(found.passage.source, found.passage.number);
      }}
    >
      {children}
      {marker && (
        <div ref={card} id={CARD_ID} class="card" role="tooltip">
          {evidence ? (
            <Quotation evidence={evidence} sentence={getCitingSentence(marker)} />
          ) : (
            <>
              <p>{marker.dataset.reasons}</p>
              <p class="muted">{getCheckCaveat(translate)}</p>
            </>
          )}
        </div>
      )}
    </div>
  );
}

/** Positions `card` below `marker` if it fits, otherwise on the side with more space, and never over it. */
function positionCard(card: HTMLElement, marker: HTMLElement): void {
  const { top, bottom, left } = marker.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const spaceBelow = clientHeight - bottom - 2 * GAP;
  const spaceAbove = top - 2 * GAP;
  const isBelow = card.scrollHeight <= spaceBelow || spaceBelow >= spaceAbove;
  card.style.maxHeight = `${isBelow ? spaceBelow : spaceAbove}px`;
  card.style.top = `${isBelow ? bottom + GAP : top - GAP - card.offsetHeight}px`;
  card.style.left = `${Math.max(GAP, Math.min(left - 24, clientWidth - card.offsetWidth - GAP))}px`;
}
