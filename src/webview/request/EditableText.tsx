import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { countInvisible, fromEditable, escapeInvisible, toEditable } from '../invisible.ts';
import { splitIntoChunks } from '../chunks.ts';
import type { EditBuffer } from './editBuffer.ts';

/** A textarea lays out all of its text on each keystroke, so longer text is split over several. */
const PART_LENGTH = 50_000;

interface EditableTextProps {
  readonly text: string;
  readonly textKey: string;
  readonly label: string;
  readonly revision: EditBuffer;
}

export function EditableText({ text, textKey, label, revision }: EditableTextProps): JSX.Element {
  // After the first keystroke the local copy is shown, since the state from the extension host lags behind it.
  const [typed, setTyped] = useState<string[]>();
  const remembered = revision.edits.texts?.[textKey];
  const parts = useMemo(
    () => typed ?? splitIntoChunks(remembered ?? text, PART_LENGTH),
    [typed, remembered, typed ? '' : text],
  );
  const onChange = (index: number, part: string): void => {
    const next = parts.with(index, part);
    setTyped(next);
    revision.changeText(textKey, next.join(''));
  };
  return (
    <>
      {parts.map((part, index) => (
        <TextPart
          text={part}
          label={parts.length === 1 ? label : l10n.t('{0}, part {1} of {2}', label, index + 1, parts.length)}
          isOneOfMany={parts.length > 1}
          onChange={(changed) => onChange(index, changed)}
        />
      ))}
      {remembered !== undefined && <p class="hint">{l10n.t('Edited by you.')}</p>}
    </>
  );
}

interface TextPartProps {
  readonly text: string;
  readonly label: string;
  readonly isOneOfMany: boolean;
  readonly onChange: (text: string) => void;
}

function TextPart({ text, label, isOneOfMany, onChange }: TextPartProps): JSX.Element {
  const [typed, setTyped] = useState<{ text: string; shown: string }>();
  const shown = useMemo(() => (typed?.text === text ? typed.shown : toEditable(text)), [typed, text]);
  const invisible = useMemo(() => countInvisible(text), [text]);
  const onInput = (box: HTMLTextAreaElement, isComposing: boolean): void => {
    // What was just pasted may hold invisible characters too.
    const spelled = isComposing ? box.value : escapeInvisible(box.value);
    if (spelled !== box.value) {
      const caret = escapeInvisible(box.value.slice(0, box.selectionEnd)).length;
      box.value = spelled;
      box.setSelectionRange(caret, caret);
    }
    const changed = fromEditable(spelled);
    setTyped({ text: changed, shown: spelled });
    onChange(changed);
  };
  return (
    <div class={isOneOfMany ? 'part piece' : 'part'}>
      {isOneOfMany && <p class="hint">{label}</p>}
      <textarea
        class="verbatim"
        aria-label={label}
        spellcheck={false}
        rows={8}
        value={shown}
        onInput={(event) => onInput(event.currentTarget, event.isComposing)}
        onCompositionEnd={(event) => onInput(event.currentTarget, false)}
      />
      {invisible > 0 && (
        <p class="hint caution">
          {l10n.t('Invisible characters: {0}. Each is shown as its code, and sent unless you delete that.', invisible)}
        </p>
      )}
    </div>
  );
}
