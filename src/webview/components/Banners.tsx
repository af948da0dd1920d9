import type { JSX } from 'preact';
import type { PageBanner } from '../messages.ts';
import { type ActionHandler, Buttons, Icon } from './Buttons.tsx';
import { RevealedText } from './Verbatim.tsx';

const ICONS = { info: 'info', question: 'question', error: 'error' } satisfies Record<PageBanner['tone'], string>;

export function Banners({ banners, onAct }: { banners: readonly PageBanner[]; onAct?: ActionHandler }): JSX.Element {
  return (
    <>
      {banners.map(({ tone, message, quote, actions }, index) => (
        <div key={`${index} ${tone}`} class={`banner ${tone}`}>
          <Icon name={ICONS[tone]} />
          <div>
            {/* Other tones may count down, which a screen reader should not read out each second. */}
            <p role={tone === 'error' ? 'alert' : undefined}>{message}</p>
            {quote && (
              <blockquote dir="auto">
                <RevealedText text={quote} />
              </blockquote>
            )}
            <Buttons actions={actions} onAct={onAct} />
          </div>
        </div>
      ))}
    </>
  );
}

export function Note({ icon, text }: { icon: string; text: string }): JSX.Element {
  return (
    <p class="note">
      <Icon name={icon} />
      <span>{text}</span>
    </p>
  );
}
