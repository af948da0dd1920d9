import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { getEditorLanguage } from '../locale.ts';
import { Note } from './Banners.tsx';

interface MediaProps {
  readonly type: 'image' | 'audio';
  readonly mimeType: string;
  /** Base64. */
  readonly data: string;
}

export function Media({ type, mimeType, data }: MediaProps): JSX.Element {
  const [unreadable, setUnreadable] = useState<string>();
  const source = `data:${/^[\w.+-]+\/[\w.+-]+/.exec(mimeType)?.[0] ?? ''};base64,${data}`;
  const kilobytes = Math.ceil((data.length * 0.75) / 1000).toLocaleString(getEditorLanguage());
  const onError = (): void => setUnreadable(data);
  return (
    <figure class="media">
      {unreadable === data ? (
        <Note icon="warning" text={l10n.t('The editor cannot show or play this content.')} />
      ) : type === 'image' ? (
        <img src={source} alt={l10n.t('Image from the server')} onError={onError} />
      ) : (
        <audio src={source} controls aria-label={l10n.t('Audio from the server')} onError={onError} />
      )}
      <figcaption>{l10n.t('{0}, {1} kB', mimeType, kilobytes)}</figcaption>
    </figure>
  );
}
