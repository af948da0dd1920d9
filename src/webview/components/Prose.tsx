import type { JSX } from 'preact';
import type { HtmlBlock } from '../../report/render/html.ts';

export function getBlockId(prefix: string, index: number): string {
  return `${prefix}-block-${index}`;
}

/** Each block is an element of its own, so a growing draft leaves the selection and focus in earlier ones alone. */
export function Prose({ blocks, id }: { blocks: readonly HtmlBlock[]; id: string }): JSX.Element {
  return (
    <>
      {blocks.map(({ html, direction, heading }, index) => (
        <div
          id={heading && getBlockId(id, index)}
          tabIndex={heading && -1}
          dir={direction}
          dangerouslySetInnerHTML={{ __html: html }}
        />
      ))}
    </>
  );
}
