import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { highlightCode } from '../../report/render/highlight.ts';
import { INVISIBLE_SEPARATOR, formatCodePoint, countInvisible, escapeInvisible } from '../invisible.ts';
import { splitIntoChunks } from '../chunks.ts';

const CHUNK_LENGTH = 8000;
/** Above this count, a chunk's invisible characters are escaped as text, since an element for each is too slow. */
const MAX_MARK_COUNT = 200;
/** These are common in French and Windows text, so they get a symbol instead of their code point. */
const SYMBOLS: Record<string, string> = { '\r': '␍', '\u00A0': '°', '\u202F': '°' };

/** Text with each invisible character shown. */
export function RevealedText({ text }: { text: string }): JSX.Element {
  if (countInvisible(text) > MAX_MARK_COUNT) return <>{escapeInvisible(text)}</>;
  return (
    <>
      {text.split(INVISIBLE_SEPARATOR).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <span class={part in SYMBOLS ? 'invisible common' : 'invisible'} dir="ltr" title={formatCodePoint(part)}>
            {SYMBOLS[part] ?? formatCodePoint(part)}
          </span>
        ),
      )}
    </>
  );
}

/** Renders `text` of any length verbatim. The browser lays out only the visible chunks. */
export function Verbatim({ text }: { text: string }): JSX.Element {
  return useMemo(() => {
    const chunks = splitIntoChunks(text, CHUNK_LENGTH);
    return (
      <div class="verbatim">
        {chunks.map((chunk) => (
          <div class={chunks.length > 1 ? 'piece' : undefined}>
            <RevealedText text={chunk} />
          </div>
        ))}
      </div>
    );
  }, [text]);
}

export function Json({ json }: { json: string }): JSX.Element {
  const html = useMemo(() => (countInvisible(json) > 0 ? undefined : highlightCode(json, 'json')), [json]);
  if (html === undefined) return <Verbatim text={json} />;
  return <div class="verbatim" dangerouslySetInnerHTML={{ __html: html }} />;
}
